package nativemsg

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func frames(payloads ...string) []byte {
	var stream bytes.Buffer
	for _, payload := range payloads {
		_ = WriteFrame(&stream, []byte(payload))
	}
	return stream.Bytes()
}

func TestLargeMessagesCrossInFramesThatChromeTakes(t *testing.T) {
	for name, text := range map[string]string{
		"exactly one frame": strings.Repeat("a", MaxToChrome-2),
		"one byte more":     strings.Repeat("a", MaxToChrome-1),
		"escapes":           strings.Repeat(`<\"\\`, MaxToChrome/2),
		"worst escapes":     strings.Repeat("<", 2*MaxToChrome),
		"wide characters":   strings.Repeat("é😀語", MaxToChrome/3),
	} {
		t.Run(name, func(t *testing.T) {
			message := []byte(`"` + text + `"`)
			var wire bytes.Buffer
			if err := NewPort(nil, &wire).Send(message); err != nil {
				t.Fatal(err)
			}
			for r := bytes.NewReader(wire.Bytes()); r.Len() > 0; {
				if frame, err := ReadFrame(r, MaxToChrome); err != nil || !json.Valid(frame) {
					t.Fatalf("Chrome would refuse a frame: %v", err)
				}
			}
			if got, err := NewPort(&wire, nil).Receive(); err != nil || !bytes.Equal(got, message) {
				t.Errorf("got %d bytes and %v, want the %d sent", len(got), err, len(message))
			}
		})
	}
}

func TestBrokenStreamsAreErrors(t *testing.T) {
	const first = `{"chunk":"[1,","more":true}`
	for name, tc := range map[string]struct {
		stream []byte
		want   string
	}{
		"cut in the length":  {[]byte{9, 0}, "cut short in its length"},
		"cut in the payload": {frames(`{"a":1}`)[:7], "7 bytes was cut short at 3"},
		"only a length":      {frames(`{}`)[:4], "cut short at 0"},
		"oversized":          {binary.NativeEndian.AppendUint32(nil, MaxFromChrome+1), "over the size limit"},
		"largest length":     {[]byte{255, 255, 255, 255}, "4294967295 bytes"},
		"last chunk missing": {frames(first), "chunked message was cut short"},
		"chunks interrupted": {frames(first, `{}`), "interrupted"},
		"malformed chunk":    {frames(`{"chunk":1}`), "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := NewPort(bytes.NewReader(tc.stream), nil).Receive()
			if err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}

func TestMessagesSurviveShortReads(t *testing.T) {
	stream := frames(`{"a":1}`, `{"chunk":"[1,","more":true}`, `{"chunk":"2]","more":false}`)
	port := NewPort(iotest.OneByteReader(bytes.NewReader(stream)), nil)
	for _, want := range []string{`{"a":1}`, `[1,2]`} {
		if got, err := port.Receive(); string(got) != want || err != nil {
			t.Fatalf("got %s and %v, want %s", got, err, want)
		}
	}
	if _, err := port.Receive(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end, want EOF", err)
	}
}

// Whatever the bytes, the frames read are exactly a prefix of them, and only a whole stream ends in EOF.
func FuzzReadFrame(f *testing.F) {
	f.Add(frames(`{"type":"hello"}`, ``))
	f.Add(frames(`{"chunk":"[1,","more":true}`, `{"chunk":"2]","more":false}`))
	f.Add([]byte{255, 255, 255, 255, 0})
	f.Add([]byte{5, 0, 0, 0, '{'})
	f.Fuzz(func(t *testing.T, stream []byte) {
		const limit = 64
		var again bytes.Buffer
		r := bytes.NewReader(stream)
		frame, err := ReadFrame(r, limit)
		for ; err == nil; frame, err = ReadFrame(r, limit) {
			if len(frame) > limit {
				t.Fatalf("a frame of %d bytes passed the limit", len(frame))
			}
			_ = WriteFrame(&again, frame)
		}
		if !bytes.HasPrefix(stream, again.Bytes()) || errors.Is(err, io.EOF) != (again.Len() == len(stream)) {
			t.Fatalf("read %q of %q, then %v", again.Bytes(), stream, err)
		}

		port := NewPort(bytes.NewReader(stream), nil)
		for count := 0; count <= len(stream)/4; count++ {
			if _, err := port.Receive(); err != nil {
				return
			}
		}
		t.Fatal("more messages than the stream has room for")
	})
}
