package platforms_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

type post struct{ ID, Title, Desc, Label, Video, Operation string }

// channelsSite stands in for WeChat Channels, and records what it really received.
type channelsSite struct {
	Posts               []post
	Table, Unrecognised bool
	// label is what a new post is listed with: "" for the usual one, "none" for no label, "unlisted" for no row.
	label                  string
	loggedOut, managerDown bool

	mu       sync.Mutex
	received []post
}

func (s *channelsSite) serve(t *testing.T, h *rig.Home) user {
	s.Posts = append(s.Posts, post{ID: "7", Title: "An older video", Desc: "older words", Label: "未通过"})
	return as(t, h, "WEBHELM_WECHAT_URL="+rig.Serve(t, s))
}

func (s *channelsSite) posts() []post {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

func (s *channelsSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch path := r.URL.Path; {
	case path == "/app.js":
		http.ServeFile(w, r, "testdata/wechat/app.js")
	case path == "/api/post":
		var p post
		_ = json.NewDecoder(r.Body).Decode(&p)
		s.received = append(s.received, p)
		p.ID, p.Label = "42", cmp.Or(s.label, map[string]string{"draft": "草稿", "publish": "审核中"}[p.Operation])
		if s.label != "unlisted" {
			s.Posts = append(s.Posts, p)
		}
	case s.loggedOut && path != "/login.html":
		http.Redirect(w, r, "/login.html", http.StatusFound)
	case s.loggedOut, s.managerDown && !strings.HasSuffix(path, "/create"):
		fmt.Fprint(w, "<!doctype html><body>")
	default:
		page, _ := os.ReadFile("testdata/wechat/index.html")
		state, _ := json.Marshal(s)
		_, _ = w.Write(bytes.Replace(page, []byte("STATE"), state, 1))
	}
}

func TestWeChat(t *testing.T) {
	t.Parallel()
	h := newHome(t, rig.Headless)
	video := write(t, filepath.Join(t.TempDir(), "clip.mp4"), "frames")

	for name, tc := range map[string]struct {
		site           *channelsSite
		status, reason string
	}{
		"unlisted":   {&channelsSite{label: "unlisted"}, "not_found", "no_matching_manager_row"},
		"unlabelled": {&channelsSite{label: "none"}, "unknown", "status_label_not_found"},
		"no manager": {&channelsSite{managerDown: true}, "unknown", "manager_did_not_load"},
	} {
		rig.Beside(t, "an unverified post is not repeated/"+name, func(t *testing.T) {
			tc.site.serve(t, h).platform("wechat-channels", "post", object{"video": video, "desc": "新的视频", "publish": true}).fails("outcome_unknown").
				has(object{"result.ok": false, "result.verified": false, "result.status": tc.status, "result.reason": tc.reason, "result.retry_safe": false})
			equal(t, "posts", len(tc.site.posts()), 1)
		})
	}
	rig.Beside(t, "a draft by default", func(t *testing.T) {
		site := &channelsSite{}
		site.serve(t, h).platform("wechat", "post", object{"video": video, "desc": "两行\n文字", "title": "审核中的六个字", "tags": "旅行，#food", "draft": false}).ok().
			has(object{"platform": "wechat-channels", "result": object{
				"ok": true, "platform": "wechat-channels", "operation": "draft", "status": "draft", "status_label": "草稿", "post_id": "42",
				"title": "审核中的六个字", "desc": "两行\n文字 #旅行 #food", "verified": true, "reason": nil,
				"row": "审核中的六个字 两行 文字 #旅行 #food 草稿", "retry_safe": false, "cleanup": object{"closed_tabs": 1},
			}})
		equal(t, "received", site.posts(), []post{{Title: "审核中的六个字", Desc: "两行\n文字 #旅行 #food", Video: "frames", Operation: "draft"}})
	})
	rig.Beside(t, "publish, then look it up", func(t *testing.T) {
		site := &channelsSite{Table: true, Posts: []post{{ID: "9", Desc: "新的视频, and a longer one", Label: "已发表"}}}
		u := site.serve(t, h)
		u.platform("channels", "post", object{"video": video, "desc": "新的视频", "publish": true}).ok().
			has(object{"result.operation": "publish", "result.status": "reviewing", "result.post_id": "42"})
		equal(t, "received", site.posts(), []post{{Desc: "新的视频", Video: "frames", Operation: "publish"}})
		u.platform("wechat", "manage", object{"operation": "status", "post_id": "9"}).ok().has(object{"result.status": "published", "result.status_label": "已发表"})
		u.platform("wechat", "manage", object{"operation": "status", "title": "An older video"}).ok().has(object{"result.status": "rejected", "result.post_id": "7"})
	})
	rig.Beside(t, "a rejected post is no success", func(t *testing.T) {
		(&channelsSite{label: "未通过"}).serve(t, h).platform("wechat", "post", object{"video": video, "desc": "新的视频", "publish": true}).
			fails("input_rejected").has(object{"result.ok": false, "result.verified": true, "result.status": "rejected"})
	})
	rig.Beside(t, "logged out", func(t *testing.T) {
		(&channelsSite{loggedOut: true}).serve(t, h).platform("wechat", "post", object{"video": video, "desc": "x"}).fails("authentication_required", "QR")
	})
	rig.Beside(t, "unrecognised", func(t *testing.T) {
		(&channelsSite{Unrecognised: true}).serve(t, h).platform("wechat", "post", object{"video": video, "desc": "x"}).fails("unrecognised_markup").showsScreenshot()
	})
}
