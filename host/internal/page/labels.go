package page

import (
	"context"
	"regexp"
	"strconv"
)

// label is a text to draw on a screenshot, at a box.
type label struct {
	box
	Text string `json:"text"`
}

// currentRefs gives the controls their refs as a snapshot does, without becoming the last snapshot.
func (r Reader) currentRefs(ctx context.Context) (refs []int, err error) {
	var listed outline
	_, err = r.walk(ctx, "", "", func(ctx context.Context, w *walk, start element, found inventory) (err error) {
		listed, err = w.snapshot(ctx, start, found, args{"withText": false})
		return err
	})
	for _, match := range regexp.MustCompile(`\[ref=e(\d{1,9})\]`).FindAllStringSubmatch(listed.text, -1) {
		number, _ := strconv.Atoi(match[1]) // it is all digits
		refs = append(refs, number)
	}
	return refs, err
}

// labels returns what to draw on a picture of area, in the picture's coordinates.
func (s *shot) labels(ctx context.Context, area box, refs []int) (labels []label, err error) {
	if len(refs) > 0 {
		labels, err = placeRefs(ctx, s.tab.frames.top(), refs, area)
	}
	for i := range labels {
		labels[i].box = labels[i].moved(-area.X, -area.Y)
	}
	if s.cut {
		labels = append(labels, label{box{Y: area.Height}, "cut: the pane goes on; read it with get_table() or get_markdown()"})
	}
	return labels, err
}

// placeRefs returns the labels of a document and its frames that lie in a part of its window.
func placeRefs(ctx context.Context, doc *document, refs []int, area box) (labels []label, err error) {
	var placed struct {
		Labels []label
		Frames []struct {
			box
			ID string
		}
	}
	if err := doc.call(ctx, "placeRefs", args{"refs": refs}, &placed); err != nil {
		return nil, err
	}
	for _, frame := range placed.Frames {
		inner, err := inFrames(ctx, doc.frames, []string{frame.ID}, func(ctx context.Context, child *document) ([]label, error) {
			return placeRefs(ctx, child, refs, box{Width: frame.Width, Height: frame.Height})
		})
		if err != nil {
			return nil, err
		}
		for _, found := range inner[0] {
			placed.Labels = append(placed.Labels, label{found.moved(frame.X, frame.Y), found.Text})
		}
	}
	for _, found := range placed.Labels {
		if part, shown := found.clipped(area); shown {
			labels = append(labels, label{part, found.Text})
		}
	}
	return labels, nil
}
