package read

import (
	"context"

	"github.com/webhelm/webhelm/host/internal/page/world"
)

// label is a text to draw on a screenshot, at a box.
type label struct {
	world.Box
	Text string `json:"text"`
}

type refsArgs struct {
	Refs []int `json:"refs"`
}

type placedRefs struct {
	Labels []label
	Frames []struct {
		world.Box
		ID string
	}
}

type drawArgs struct {
	Picture []byte  `json:"picture"`
	Format  string  `json:"format"`
	Width   float64 `json:"width"`
	Labels  []label `json:"labels"`
}

var (
	findRefs   = world.Define[refsArgs, placedRefs]("placeRefs")
	drawLabels = world.Define[drawArgs, []byte]("drawLabels")
)

// labels returns what to draw on a picture of area, in the picture's coordinates.
func (s *shot) labels(ctx context.Context, area world.Box, refs []int) (labels []label, err error) {
	if len(refs) > 0 {
		labels, err = placeRefs(ctx, s.tab.Docs, s.tab.Docs.Top(), refs, area)
	}
	for i := range labels {
		labels[i].Box = labels[i].Moved(-area.X, -area.Y)
	}
	if s.cut {
		labels = append(labels, label{world.Box{Y: area.Height}, "cut: the pane goes on; read it with get_table() or get_markdown()"})
	}
	return labels, err
}

// placeRefs returns the labels of a document and its frames that lie in a part of its window.
func placeRefs(ctx context.Context, all *world.Documents, doc *world.Document, refs []int, area world.Box) (labels []label, err error) {
	placed, err := findRefs.Call(ctx, doc, refsArgs{refs})
	if err != nil {
		return nil, err
	}
	for _, frame := range placed.Frames {
		inner, err := world.InFrames(ctx, all, []string{frame.ID}, func(ctx context.Context, child *world.Document) ([]label, error) {
			return placeRefs(ctx, all, child, refs, world.Box{Width: frame.Width, Height: frame.Height})
		})
		if err != nil {
			return nil, err
		}
		for _, found := range inner[0] {
			placed.Labels = append(placed.Labels, label{found.Moved(frame.X, frame.Y), found.Text})
		}
	}
	for _, found := range placed.Labels {
		if part, shown := found.Clipped(area); shown {
			labels = append(labels, label{part, found.Text})
		}
	}
	return labels, nil
}
