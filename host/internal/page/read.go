package page

import (
	"context"

	"github.com/webhelm/webhelm/host/fault"
)

// Reader reads a tab without giving it input.
type Reader struct{ tab *Tab }

// Reader returns the ways to read the tab.
func (t *Tab) Reader() Reader { return Reader{t} }

// Info is the page's address, title, window, scroll position and size.
type Info struct {
	URL   string  `json:"url"`
	Title string  `json:"title"`
	W     float64 `json:"w"`
	H     float64 `json:"h"`
	SX    float64 `json:"sx"`
	SY    float64 `json:"sy"`
	PW    float64 `json:"pw"`
	PH    float64 `json:"ph"`
}

// Info returns an Info, or {dialog} while one is open.
func (r Reader) Info(ctx context.Context) (any, error) {
	var info Info
	err := r.tab.poll(ctx, readTimeout, func(ctx context.Context) error { return r.tab.frames.top().call(ctx, "pageInfo", nil, &info) })
	if dialog := r.tab.dialogs.open(); fault.CodeOf(err) == fault.DialogOpen && dialog != nil {
		return map[string]*Dialog{"dialog": dialog}, nil
	}
	return info, err
}

// FrameByURL returns the id of a child frame whose address holds part, or "".
func (r Reader) FrameByURL(ctx context.Context, part string) (id string, err error) {
	err = r.tab.read(ctx, readTimeout, func(context.Context) error {
		if found := r.tab.frames.withURL(part); len(found) > 0 {
			id = found[0]
		}
		return nil
	})
	return id, err
}
