package home

import (
	"errors"
	"net"
	"os"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"

	"github.com/webhelm/webhelm/host/fault"
)

const errDiskFull = windows.ERROR_DISK_FULL

// Socket returns the address of dir's daemon.
func Socket(dir string) string {
	return `\\.\pipe\webhelm-` + digest(strings.ToLower(dir))
}

// Dial connects to dir's daemon. Any user can make a pipe of any name, and a
// request holds the caller's environment, so the pipe's owner is checked first.
func Dial(dir string) (net.Conn, error) {
	conn, err := winio.DialPipe(Socket(dir), nil)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) {
		return nil, foreignPipe(dir, "does not admit this user")
	}
	if err != nil {
		return nil, err
	}
	owner, err := ownerOf(conn)
	switch {
	case err != nil:
		err = foreignPipe(dir, "has an owner that cannot be read: "+err.Error())
	case !isTrusted(owner):
		err = foreignPipe(dir, "belongs to another user, "+accountName(owner))
	default:
		return conn, nil
	}
	conn.Close()
	return nil, err
}

func ownerOf(pipe net.Conn) (*windows.SID, error) {
	file, ok := pipe.(interface{ Fd() uintptr })
	if !ok {
		return nil, errors.ErrUnsupported
	}
	security, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return nil, err
	}
	owner, _, err := security.Owner()
	if err == nil && owner == nil {
		err = windows.ERROR_INVALID_OWNER
	}
	return owner, err
}

// isTrusted also admits the Administrators group, which owns what an elevated
// program makes. Its members can read the state folder in any case.
func isTrusted(owner *windows.SID) bool {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	return err == nil && owner.Equals(user.User.Sid) || owner.IsWellKnown(windows.WinBuiltinAdministratorsSid)
}

func accountName(sid *windows.SID) string {
	name, domain, _, err := sid.LookupAccount("")
	if err != nil {
		return sid.String()
	}
	return domain + `\` + name
}

func foreignPipe(dir, finding string) error {
	return fault.New(fault.NotAllowed, "nothing was sent, because the daemon's pipe %s %s", Socket(dir), finding).
		Then("have an administrator end the program that holds it, or set WEBHELM_HOME to another folder")
}

// Listen opens dir's pipe for this user alone.
func Listen(dir string) (net.Listener, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	sid := user.User.Sid.String()
	listener, err := winio.ListenPipe(Socket(dir), &winio.PipeConfig{SecurityDescriptor: "O:" + sid + "D:P(A;;GA;;;" + sid + ")"})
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
