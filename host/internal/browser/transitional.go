package browser

import "context"

// Call sends a command by name and decodes its result into reply, which may be nil.
//
// Deprecated: use Typed or Send.
func (ch *Channel) Call(ctx context.Context, method string, params, reply any) error {
	return ch.SendRaw(method, params, nil).Wait(ctx, reply)
}

// SendNamed sends a command by name.
//
// Deprecated: use Send.
func (ch *Channel) SendNamed(method string, params any) *Pending {
	return ch.SendRaw(method, params, nil)
}
