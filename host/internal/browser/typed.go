package browser

import (
	"context"
	"encoding/json"
	"io"

	"github.com/mafredri/cdp"
	"github.com/mafredri/cdp/rpcc"
)

// Typed returns mafredri/cdp's client for this channel. It is for calls that stand alone:
// calls from several goroutines may be reordered, so pipelined ones use Send. It carries no events; see On.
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
	call := c.channel.SendRaw(request.Method, request.Args, func(result json.RawMessage, refused *CDPError) {
		reply := rpcc.Response{ID: id, Result: result}
		if refused != nil {
			// Data carries the method to AsCDPError.
			reply.Error = &rpcc.ResponseError{Code: int64(refused.Code), Message: refused.Message, Data: refused.Method}
		}
		select {
		case c.replies <- reply:
		case <-c.channel.ctx.Done():
		}
	})
	if call.id == 0 { // it was never queued
		return call.err
	}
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
