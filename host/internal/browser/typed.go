package browser

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/mafredri/cdp"
	"github.com/mafredri/cdp/rpcc"
)

// Typed returns mafredri/cdp's client for this channel. Its calls from several
// goroutines may be reordered and it carries no events, so pipelined input uses
// Send and events use Handle.
func (ch *Channel) Typed() *cdp.Client { return ch.typed() }

func (ch *Channel) newTypedClient() *cdp.Client {
	codec := &channelCodec{channel: ch, replies: make(chan rpcc.Response)}
	// This dialer cannot fail.
	conn, _ := rpcc.Dial("",
		rpcc.WithDialer(func(context.Context, string) (io.ReadWriteCloser, error) { return codec, nil }),
		rpcc.WithCodec(func(io.ReadWriter) rpcc.Codec { return codec }))
	return cdp.NewClient(conn)
}

// channelCodec puts an rpcc.Conn on top of the multiplexer. It ends with its channel.
type channelCodec struct {
	io.ReadWriter // rpcc asks for a stream and, given a codec, never uses it
	channel       *Channel
	replies       chan rpcc.Response
}

func (c *channelCodec) Close() error { return nil }

func (c *channelCodec) WriteRequest(request *rpcc.Request) error {
	id := request.ID
	c.channel.SendThen(request.Method, request.Args, func(result json.RawMessage, refusal *Refusal) {
		reply := rpcc.Response{ID: id, Result: result}
		if refusal != nil {
			reply.Error = &rpcc.ResponseError{Code: int64(refusal.Code), Message: refusal.Error()}
		}
		select {
		case c.replies <- reply:
		case <-c.channel.ctx.Done():
		}
	})
	return nil
}

func (c *channelCodec) ReadResponse(reply *rpcc.Response) error {
	select {
	case *reply = <-c.replies:
		return nil
	case <-c.channel.ctx.Done():
		return context.Cause(c.channel.ctx)
	}
}

// AsRefusal returns Chrome's refusal in err's chain, from a plain or a typed call, or nil.
func AsRefusal(err error) *Refusal {
	var plain *Refusal
	var typed *rpcc.ResponseError
	switch {
	case errors.As(err, &plain):
		return plain
	case errors.As(err, &typed):
		return &Refusal{Method: "Chrome refused", Code: int(typed.Code), Message: typed.Message}
	}
	return nil
}
