package nativemsg

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// chunkBytes leaves room for the worst that JSON's escaping does, six bytes for one.
const chunkBytes = MaxToChrome/6 - 64

// chunk is a piece of a message's JSON text. Its first key tells it from a whole message.
type chunk struct {
	Text string `json:"chunk"`
	More bool   `json:"more"`
}

const chunkPrefix = `{"chunk":`

// Port is the host's end of the connection to the extension. One goroutine may
// receive while another sends.
type Port struct {
	in  *bufio.Reader
	out io.Writer
}

// NewPort returns a port over Chrome's pipes.
func NewPort(in io.Reader, out io.Writer) *Port {
	return &Port{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

// Receive returns the next whole message, or io.EOF once Chrome has closed the port.
func (p *Port) Receive() ([]byte, error) {
	var message []byte
	for midway := false; ; midway = true {
		frame, err := ReadFrame(p.in, MaxFromChrome)
		if midway && errors.Is(err, io.EOF) {
			err = fmt.Errorf("a chunked message was cut short: %w", io.ErrUnexpectedEOF)
		}
		if err != nil {
			return nil, err
		}
		if !bytes.HasPrefix(frame, []byte(chunkPrefix)) {
			if midway {
				return nil, errors.New("a chunked message was interrupted by another")
			}
			return frame, nil
		}
		var piece chunk
		if err := json.Unmarshal(frame, &piece); err != nil {
			return nil, fmt.Errorf("a chunk is malformed: %w", err)
		}
		if len(message)+len(piece.Text) > MaxMessage {
			return nil, fmt.Errorf("a chunked message is %w of %d bytes", ErrTooLarge, MaxMessage)
		}
		message = append(message, piece.Text...)
		if !piece.More {
			return message, nil
		}
	}
}

// Send writes a JSON message, in chunks if it needs them.
func (p *Port) Send(message []byte) error {
	if len(message) <= MaxToChrome {
		return WriteFrame(p.out, message)
	}
	for len(message) > 0 {
		size := min(chunkBytes, len(message))
		for size < len(message) && size > chunkBytes-utf8.UTFMax && !utf8.RuneStart(message[size]) {
			size--
		}
		frame, err := json.Marshal(chunk{Text: string(message[:size]), More: size < len(message)})
		if err == nil {
			err = WriteFrame(p.out, frame)
		}
		if err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}
