package activity

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/host/internal/browser"
	"github.com/webhelm/webhelm/host/internal/redact"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
)

type scene struct {
	*Recorder
	t        *testing.T
	byPerson bool
}

func newScene(t *testing.T) *scene {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	log := NewLog(db)
	t.Cleanup(func() {
		log.Close()
		db.Close()
	})
	return &scene{Recorder: log.Recorder("a", new(redact.Typed), func() {}), t: t}
}

func (s *scene) step(name, tab string) (end func()) {
	began := s.NoteStep(time.Now().Add(-time.Microsecond), tab)
	return func() { s.Record(Entry{Began: began, Name: name}) }
}

func (s *scene) hear(method, format string, args ...any) {
	s.Hear("tab", browser.Event{Method: "Network." + method, Params: fmt.Appendf(nil, format, args...)}, func() bool { return s.byPerson })
}

func (s *scene) post(id, body string) {
	s.hear("requestWillBeSent", `{"request":{"headers":{"requestId":"decoy"},"method":"POST","url":"http://a.test/%s","postDataEntries":[{"bytes":%q}]},"requestId":%[1]q,"type":"Ping"}`,
		id, base64.StdEncoding.EncodeToString([]byte(body)))
}

func (s *scene) answer(id string, status int) {
	s.hear("responseReceived", `{"requestId":%q,"response":{"status":%d}}`, id, status)
}

func (s *scene) decide(id string, began time.Time, verdict Verdict) {
	s.Decide(Decision{Key: id, Began: began, Tab: "tab", Verdict: verdict, Write: write.Description{Method: "POST", Host: "a.test", Path: "/" + id}})
}

func (s *scene) expect(want ...string) Story {
	s.t.Helper()
	story, err := s.log.Story(s.t.Context(), "a")
	var got []string
	for _, step := range append(story.Steps, Step{Step: store.Step{Helper: "unfinished"}, Writes: story.Unfinished}) {
		for _, w := range step.Writes {
			got = append(got, fmt.Sprintf("%s %s: %s", step.Helper, w.Path, w.Result()))
		}
	}
	if err != nil || strings.Join(got, "\n") != strings.Join(want, "\n") {
		s.t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
	return story
}

func TestVerdictsAndAnswersMergeInAnyOrder(t *testing.T) {
	s := newScene(t)
	end, began := s.step("click", "tab"), time.Now()
	s.post("1", "")
	s.decide("1", began, Held)
	s.decide("2", began, Denied)
	s.post("2", "")
	s.hear("loadingFailed", `{"requestId":"2","errorText":"net::ERR_ABORTED"}`)
	s.decide("worker", began, Held)
	s.expect("unfinished /1: held, not sent", "unfinished /2: denied, not sent", "unfinished /worker: held, not sent")
	end()
	for range maxRecentSteps + 1 {
		s.step("look", "tab")()
	}
	s.decide("1", began, Approved)
	s.hear("requestWillBeSent", `{"requestId":"1","request":{"method":"POST","url":"http://a.test/next"},"redirectResponse":{"status":307},"type":"XHR"}`)
	s.decide("1", time.Now(), Granted)
	s.answer("1", 500)
	s.decide("1", began, Dropped)
	s.decide("late", time.Now(), Approved)
	s.decide("late", time.Now(), Dropped)
	s.log.flush()
	if err := s.log.db.DropHeldWrites(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.expect("click /1: approved, 307 Temporary Redirect", "click /2: denied, not sent", "click /worker: dropped while held, not sent",
		"look /late: dropped while held, not sent")
}

func TestAWriteBelongsToTheStepOnItsTabOrElseTheLast(t *testing.T) {
	s := newScene(t)
	end := s.step("click", "tab")
	s.step("reload", "other")()
	s.post("during", "")
	end()
	s.step("look", "tab")()
	s.post("late", "")
	s.answer("late", 204)
	s.hear("requestWillBeSent", `{"requestId":"read","request":{"method":"GET","url":"http://a.test/"},"type":"Document"}`)
	s.answer("read", 200)
	s.expect("click /during: no answer seen", "look /late: 204 No Content")
}

func TestAStoredWriteIsBoundedAndHasNothingOfThePersons(t *testing.T) {
	s := newScene(t)
	s.step("click", "tab")()
	s.post("large", strings.Repeat("text="+strings.Repeat("word+", 200)+"&", 50))
	s.byPerson = true
	s.post("own", "cmd=ls&note=private")
	writes := s.expect("click /large: no answer seen", "click /own: sent by the person, no answer seen").Steps[0].Writes
	if large := writes[0]; len(large.Fields) != 16 || large.More != 34 {
		t.Errorf("kept %d fields, and counted %d more", len(large.Fields), large.More)
	}
	if own := writes[1]; own.Fields != nil || own.Operation != "" || own.More != 2 {
		t.Errorf("kept %+v", own)
	}
}

func TestPicturesKeepToTheirBounds(t *testing.T) {
	album, now := &Album{Dir: t.TempDir()}, time.Now()
	first := now.UnixMicro()
	for i := range int64(MaxPicturesPerSession + 2) {
		album.Add("many", first+i, Picture{JPEG: []byte("x")})
	}
	if kept := album.Pictures("many"); len(kept) != MaxPicturesPerSession || kept[first+1].JPEG != nil || kept[first+2].JPEG == nil {
		t.Errorf("kept %d pictures, or not the newest", len(kept))
	}
	for i := range int64(3) {
		album.Add("large", first+i, Picture{JPEG: make([]byte, MaxPictureBytesPerSession/2)})
	}
	if kept := album.Pictures("large"); len(kept) != 2 {
		t.Errorf("kept %d large pictures", len(kept))
	}
	album.Prune(now.Add(PictureAge + time.Minute))
	if left, _ := os.ReadDir(album.Dir); len(left) != 0 {
		t.Errorf("%v outlasted their age", left)
	}
}
