package wechat

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/platforms/internal/shape"
	"github.com/webhelm/webhelm/platforms/internal/site"
)

const (
	maxVideoBytes = 20 << 30
	stepTimeout   = 10 * time.Second
	uploadTimeout = 10 * time.Minute
	// submitGrace is the time that the editor gets to finish its request and
	// move on by itself, before the manager is loaded over it.
	submitGrace = 5 * time.Second
)

// video is a post whose fields the manifest's rules have passed.
type video struct {
	path, operation string
	query           query
}

func post(request site.Request) (site.Step, error) {
	config := shape.Lenient("", request.Config())
	v := video{operation: "draft", query: query{title: config.String("title"), desc: config.String("desc")}}
	v.query.tags = site.Hashtags(config.Strings("tags"))
	if config.Bool("publish", false) {
		v.operation = "publish"
	}
	var err error
	v.path, err = request.Path(config.String("video"))
	if err != nil {
		return nil, err
	}
	switch info, err := os.Stat(v.path); {
	case err != nil || !info.Mode().IsRegular():
		config.Fail("video", "%s is not a file", v.path)
	case !strings.EqualFold(filepath.Ext(v.path), ".mp4"):
		config.Fail("video", "must be an mp4 file")
	case info.Size() == 0 || info.Size() > maxVideoBytes:
		config.Fail("video", "must not be empty or over %d GB", maxVideoBytes>>30)
	}
	if err := site.Invalid(config.Issues()); err != nil {
		return nil, err
	}
	origin, err := originOf(request)
	return func(ctx context.Context, visit site.Visit) (site.Outcome, error) {
		t := newTab(visit, origin)
		button, err := t.fillIn(ctx, v)
		if err == nil {
			err = t.BeforeSend(ctx)
		}
		if err != nil {
			return site.Outcome{}, visit.WithScreenshot(ctx, err)
		}
		// Whatever happens to the click, only the manager can say what came of it.
		t.submit(ctx, button, v.operation)
		found, _ := t.lookUp(ctx, v.query)
		return t.report(ctx, v.operation, v.query, found), nil
	}, err
}

type editorState struct {
	URL                           string
	Mounted, UploadArea, Uploaded bool
}

func (t tab) awaitEditor(ctx context.Context, limit time.Duration, ready func(editorState) bool, otherwise error) error {
	done, err := site.Poll(ctx, limit, func() (bool, error) {
		var state editorState
		if err := t.Eval(ctx, &state, "readEditor"); err != nil {
			return false, err
		}
		return ready(state), checkLogin(state.URL)
	})
	if err == nil && !done {
		return otherwise
	}
	return err
}

// fillIn uploads the video and writes its texts. It returns the button that submits them.
func (t tab) fillIn(ctx context.Context, v video) (string, error) {
	if err := t.Goto(ctx, t.origin+editorPath); err != nil {
		return "", err
	}
	if err := t.awaitEditor(ctx, stepTimeout, func(s editorState) bool { return s.Mounted }, site.Unrecognised("the editor did not load")); err != nil {
		return "", err
	}
	if err := t.awaitEditor(ctx, stepTimeout, func(s editorState) bool { return s.UploadArea }, site.Unrecognised("the editor has no upload area")); err != nil {
		return "", err
	}
	if err := t.use(ctx, "video input", "upload_file", map[string]any{"path": v.path}, "findVideoInput"); err != nil {
		return "", err
	}
	uploadBy := site.Now(ctx).Add(uploadTimeout)
	slow := fault.New(fault.Timeout, "the upload did not finish within %s", uploadTimeout).Then("nothing was posted")
	if err := t.awaitEditor(ctx, uploadTimeout, func(s editorState) bool { return s.Uploaded }, slow); err != nil {
		return "", err
	}
	if err := t.use(ctx, "description", "fill_input", map[string]any{"text": v.query.desc + v.query.tags}, "findField", "description"); err != nil {
		return "", err
	}
	if v.query.title != "" {
		if err := t.use(ctx, "title", "fill_input", map[string]any{"text": v.query.title}, "findField", "title"); err != nil {
			return "", err
		}
	}

	// A preview can appear while the upload still keeps the button disabled.
	var button struct {
		Selector string
		Disabled bool
	}
	var disabled site.Streak[bool]
	_, err := site.Poll(ctx, max(uploadBy.Sub(site.Now(ctx)), stepTimeout), func() (bool, error) {
		err := t.Eval(ctx, &button, "findButton", v.operation)
		return button.Selector != "" || disabled.Of(button.Disabled) > stepTimeout && !button.Disabled, err
	})
	switch {
	case err != nil || button.Selector != "":
		return button.Selector, err
	case button.Disabled:
		return "", slow
	}
	return "", site.Unrecognised("the editor has no %s button that can be clicked", v.operation)
}

// use calls a helper on the element that an in-page function finds.
func (t tab) use(ctx context.Context, what, helper string, args map[string]any, finder string, finderArgs ...any) error {
	selector, err := t.Find(ctx, stepTimeout, finder, finderArgs...)
	if err != nil {
		return err
	}
	if selector == "" {
		return site.Unrecognised("the editor has no %s", what)
	}
	args["selector"] = selector
	return t.Do(ctx, helper, args)
}

// submit clicks the button once, and for a publication the confirmation that
// may follow. A draft confirms nothing, since that could publish it.
func (t tab) submit(ctx context.Context, button, operation string) {
	_ = t.Click(ctx, button)
	mayConfirm := operation == "publish"
	var waiting site.Streak[bool]
	_, _ = site.Poll(ctx, 2*submitGrace, func() (bool, error) {
		var confirmation string
		if mayConfirm && t.Eval(ctx, &confirmation, "findConfirmation") == nil && confirmation != "" {
			mayConfirm = false
			_ = t.Click(ctx, confirmation)
		}
		var state editorState
		err := t.Eval(ctx, &state, "readEditor")
		return isManager(state.URL) || waiting.Of(mayConfirm) > submitGrace, err
	})
}
