package home

import (
	"net"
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
	return winio.ListenPipe(Socket(dir), &winio.PipeConfig{
		SecurityDescriptor: "D:P(A;;GA;;;" + user.User.Sid.String() + ")",
	})
}
