package sharing

import (
	"context"

	"github.com/mafredri/cdp/protocol/target"

	"github.com/webhelm/webhelm/host/internal/store"
)

// OpenJar makes an empty browser context, which outlasts the connection. It returns the run of the browser too, which it may launch.
func (b *Browser) OpenJar(ctx context.Context) (contextID, run string, err error) {
	conn, err := b.connectOrLaunch(ctx)
	if err != nil {
		return "", "", err
	}
	connection, _ := b.latest()
	// A caller who leaves must still learn the id, to dispose of it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), browserTimeout)
	defer cancel()
	var created target.CreateBrowserContextReply
	err = conn.Browser().Send(target.NewCreateBrowserContextArgs()).Wait(ctx, &created)
	return string(created.BrowserContextID), connection.Run, err
}

// DisposeJarLater has the next sweep end a disposable jar that no session uses.
func (b *Browser) DisposeJarLater(jar store.Jar) {
	b.update(func() { b.closer.addJarLocked(jar) })
}

// DisposeJar ends a disposable jar that no session uses, and waits for that.
func (b *Browser) DisposeJar(ctx context.Context, jar store.Jar) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	b.DisposeJarLater(jar)
	b.closer.finish(ctx, "", jar, 0)
}
