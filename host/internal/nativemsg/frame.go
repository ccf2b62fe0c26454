// Package nativemsg speaks Chrome's native messaging: frames that start with
// their length, and chunks for messages that one frame cannot hold.
package nativemsg

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

const (
	// MaxFromChrome is the largest frame that Chrome sends.
	MaxFromChrome = 64 << 20
	// MaxToChrome is the largest frame that Chrome takes. A larger one kills the port.
	MaxToChrome = 1 << 20
	// MaxMessage is the largest message, however many frames carry it.
	MaxMessage = 256 << 20

	// firstAllocation bounds the memory that a length alone, with no data behind it, can claim.
	firstAllocation = 1 << 20
)

// ErrTooLarge reports a frame or a message over its limit.
var ErrTooLarge = errors.New("over the size limit")

// ReadFrame returns the next frame's payload. It returns io.EOF only between
// frames. After any error the stream is out of step and must be closed.
func ReadFrame(r io.Reader, limit int) ([]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = fmt.Errorf("a frame was cut short in its length: %w", err)
		}
		return nil, err
	}
	size := int64(binary.NativeEndian.Uint32(header[:]))
	if size > int64(limit) {
		return nil, fmt.Errorf("a frame of %d bytes is %w of %d", size, ErrTooLarge, limit)
	}
	payload := bytes.NewBuffer(make([]byte, 0, min(size, firstAllocation)+bytes.MinRead))
	if got, err := io.CopyN(payload, r, size); err != nil {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, fmt.Errorf("a frame of %d bytes was cut short at %d: %w", size, got, err)
	}
	return payload.Bytes(), nil
}

// WriteFrame writes one frame in one call to w.
func WriteFrame(w io.Writer, payload []byte) error {
	frame := binary.NativeEndian.AppendUint32(make([]byte, 0, 4+len(payload)), uint32(len(payload)))
	_, err := w.Write(append(frame, payload...))
	return err
}
