package early

import (
	"syscall"
	"unsafe"

	"github.com/webhelm/webhelm/internal/express"
	"github.com/webhelm/webhelm/internal/version"
)

const (
	// handOverMicroseconds is how long the daemon may be silent before the ordinary
	// program takes the call over. Only that can catch Ctrl-C or notice a suspended daemon.
	handOverMicroseconds = 150_000
	// maxBytes bounds the script and the output that are handled here.
	maxBytes = 1 << 20
)

func init() {
	args := arguments()
	if !express.IsPlain(args) || isTerminal(syscall.Stdout) || isTerminal(syscall.Stderr) {
		return
	}
	socket, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	limit := &syscall.Timeval{Usec: handOverMicroseconds}
	_ = syscall.SetsockoptTimeval(socket, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, limit)
	call := &call{socket: socket}
	if syscall.Connect(socket, &syscall.SockaddrUnix{Name: stateFolder() + "/daemon.sock"}) != nil || !call.send(args) {
		_ = syscall.Close(socket)
		return
	}
	// Nothing is printed before the answer or the hand-over, so whoever sees output can also interrupt the call.
	_ = syscall.SetsockoptTimeval(socket, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, limit)
	for reads := 0; reads < 64 && len(call.received) < maxBytes && !call.answered() && call.receive(); reads++ {
	}
	_ = syscall.SetsockoptTimeval(socket, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &syscall.Timeval{})
	Pending = call
	if call.answered() {
		if status, ok, _ := call.Finish(); ok {
			syscall.Exit(status)
		}
		Pending = nil
	}
}

func arguments() (args []string) {
	file, err := syscall.Open("/proc/self/cmdline", syscall.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	line, whole := readAll(file)
	_ = syscall.Close(file)
	for start, at := 0, 0; whole && at < len(line); at++ {
		if line[at] == 0 {
			args, start = append(args, string(line[start:at])), at+1
		}
	}
	return args
}

func isTerminal(file int) bool {
	var settings syscall.Termios
	_, _, failure := syscall.RawSyscall(syscall.SYS_IOCTL, uintptr(file), syscall.TCGETS, uintptr(unsafe.Pointer(&settings)))
	return failure == 0
}

// stateFolder agrees with home.Resolve, or else names no socket.
func stateFolder() string {
	if dir, _ := syscall.Getenv("WEBHELM_HOME"); dir != "" {
		return dir
	}
	if dir, _ := syscall.Getenv("XDG_STATE_HOME"); dir != "" && dir[0] == '/' {
		return dir + "/webhelm"
	}
	user, _ := syscall.Getenv("HOME")
	return user + "/.local/state/webhelm"
}

func readAll(file int) (data []byte, whole bool) {
	for len(data) < maxBytes {
		var count int
		data, count = readMore(file, data)
		if count <= 0 {
			return data, count == 0
		}
	}
	return data, false
}

// readMore appends one read to data. The count is negative after an error.
func readMore(file int, data []byte) ([]byte, int) {
	if cap(data)-len(data) < 512 {
		data = append(make([]byte, 0, 4*len(data)+4096), data...)
	}
	for {
		count, err := syscall.Read(file, data[len(data):cap(data)])
		if err != syscall.EINTR {
			return data[:len(data)+max(count, 0)], count
		}
	}
}

func writeAll(file int, data []byte) {
	for len(data) > 0 {
		count, err := syscall.Write(file, data)
		if err == syscall.EAGAIN { // someone else made the pipe non-blocking
			var writable syscall.FdSet
			writable.Bits[0] = 1 << file
			_, _ = syscall.Select(file+1, nil, &writable, nil, nil)
		} else if err != nil && err != syscall.EINTR {
			return
		}
		data = data[max(count, 0):]
	}
}

type call struct {
	socket   int
	received []byte
	// greeted is true once the RPC reply that precedes the frames has been dropped.
	greeted bool
}

func (c *call) send(args []string) bool {
	whole := true
	if args[2] == "exec" {
		Input, whole = readAll(syscall.Stdin)
	}
	dir, err := syscall.Getwd()
	if !whole || err != nil {
		return false
	}
	request := append(make([]byte, 0, 8192), `{"jsonrpc":"2.0","id":1,"method":"`+express.Method+"\"}\n"...)
	request = express.AppendFrame(express.AppendFrame(request, express.Version, version.Build()), express.Directory, dir)
	for _, entry := range syscall.Environ() {
		request = express.AppendFrame(request, express.Variable, entry)
	}
	for _, arg := range args {
		request = express.AppendFrame(request, express.Argument, arg)
	}
	// The daemon ignores half a request, so after a failure the ordinary program may send it afresh.
	request = express.AppendFrame(request, express.Input, Input)
	count, err := syscall.SendmsgN(c.socket, request, nil, nil, syscall.MSG_NOSIGNAL)
	return err == nil && count == len(request)
}

func (c *call) receive() bool {
	var count int
	c.received, count = readMore(c.socket, c.received)
	for at := 0; !c.greeted && at < len(c.received); at++ {
		if c.received[at] == '\n' {
			c.greeted = true
			c.received = c.received[at+1:]
		}
	}
	return count > 0
}

// cut returns the first whole frame in data, or the kind 0.
func (c *call) cut(data []byte) (kind byte, content, rest []byte) {
	if !c.greeted || len(data) < express.HeaderSize || len(data) < express.HeaderSize+express.DataSize(data) {
		return 0, nil, data
	}
	end := express.HeaderSize + express.DataSize(data)
	return data[0], data[express.HeaderSize:end], data[end:]
}

func (c *call) answered() bool {
	kind, _, rest := c.cut(c.received)
	for kind == express.Stdout || kind == express.Stderr {
		kind, _, rest = c.cut(rest)
	}
	return kind != 0
}

func (c *call) Finish() (status int, ok, lost bool) {
	for {
		var kind byte
		var content []byte
		kind, content, c.received = c.cut(c.received)
		switch kind {
		case express.Stdout:
			writeAll(syscall.Stdout, content) // a closed pipe must not end the script half-way
		case express.Stderr:
			writeAll(syscall.Stderr, content)
		case express.Exit:
			return int(content[0]), true, false
		case express.Declined:
			return 0, false, false
		default:
			if !c.receive() {
				return 0, false, true
			}
		}
	}
}

func (c *call) Interrupt() { _ = syscall.Shutdown(c.socket, syscall.SHUT_WR) }
