package home

import (
	"net"
	"os"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

const errDiskFull = windows.ERROR_DISK_FULL

// Socket returns the address of dir's daemon.
func Socket(dir string) string {
	return `\\.\pipe\webhelm-` + digest(strings.ToLower(dir))
}

// Dial connects to dir's daemon.
func Dial(dir string) (net.Conn, error) {
	return winio.DialPipe(Socket(dir), nil)
}

// Listen opens dir's pipe for this user alone.
func Listen(dir string) (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	listener, err := winio.ListenPipe(Socket(dir), &winio.PipeConfig{
		SecurityDescriptor: "D:P(A;;GA;;;" + user.User.Sid.String() + ")",
	})
	if err != nil {
		return nil, err
	}
	// winio holds the name with an instance that it never reads. Windows lets nobody
	// open that one, but Wine would give it to the first client, so it is used up here.
	if unread, err := os.OpenFile(Socket(dir), os.O_RDWR, 0); err == nil {
		unread.Close()
	}
	return listener, nil
}
