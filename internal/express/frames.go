// Package express defines the fast start: which commands are handed to the daemon
// whole, and the frames that carry them. Its two ends are cmd/webhelm/internal/early,
// which says why it exists, and host/express.go. It may import nothing.
package express

// Method is the RPC method after which a connection carries frames.
const Method = "cli.express"

// A frame is its kind, four bytes of length, and its data. The client sends
// these, ending with Input, and closes its sending half to interrupt.
const (
	Version   = 'v'
	Directory = 'd'
	Variable  = 'e'
	Argument  = 'a'
	Input     = 'i'
)

// The daemon sends these, ending with Exit or Declined.
const (
	Stdout = '1'
	Stderr = '2'
	// Exit holds the status in one byte.
	Exit = 'x'
	// Declined means that nothing was done.
	Declined = 'n'
)

// HeaderSize is that of a frame's kind and length.
const HeaderSize = 5

// AppendFrame encodes one frame.
func AppendFrame[Data string | []byte](to []byte, kind byte, data Data) []byte {
	size := len(data)
	return append(append(to, kind, byte(size), byte(size>>8), byte(size>>16), byte(size>>24)), data...)
}

// DataSize reads the length in a frame's header.
func DataSize(header []byte) int {
	return int(header[1]) | int(header[2])<<8 | int(header[3])<<16 | int(header[4])<<24
}
