package store

import (
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestHistoryIsPruned(t *testing.T) {
	ctx, now := t.Context(), time.Now()
	db, err := Open(ctx, filepath.Join(t.TempDir(), "odd ?#% name.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	long := now.Add(-HistoryAge - time.Hour)
	steps := []Step{{SessionID: "old", Time: long}}
	for i := range MaxStepsPerSession + 5 {
		steps = append(steps, Step{SessionID: "busy", Time: now, Duration: time.Duration(i) * time.Microsecond})
	}
	writes := []Write{{SessionID: "old", Time: now, Description: []byte("{}")}}
	for i := range MaxWritesPerSession + 5 {
		writes = append(writes, Write{SessionID: "busy", Key: strconv.Itoa(i), Time: now, Description: []byte("{}")})
	}
	writes = append(writes, Write{SessionID: "busy", Key: "stale", Time: long, Description: []byte("{}")})
	for _, err := range []error{
		db.PutSession(ctx, Session{ID: "old", State: SessionStopped, LastUsedAt: long}),
		db.PutSession(ctx, Session{ID: "busy", State: SessionActive, LastUsedAt: long}),
		db.AddActivity(ctx, steps),
		db.MergeWrites(ctx, writes),
		db.PruneHistory(ctx, now),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if kept, _ := db.Activity(ctx, "busy"); len(kept) != MaxStepsPerSession || kept[0].Duration != 5*time.Microsecond {
		t.Errorf("kept %d steps, from %+v", len(kept), kept[0])
	}
	if kept, _ := db.WritesSince(ctx, "busy", time.Time{}); len(kept) != MaxWritesPerSession || kept[0].Key != "5" {
		t.Errorf("kept %d writes, from %+v", len(kept), kept[0])
	}
	if kept, _ := db.WritesSince(ctx, "old", time.Time{}); len(kept) != 0 {
		t.Error("a write outlasted its session")
	}
	if _, known, _ := db.SessionReason(ctx, "old"); known {
		t.Error("a session that ended long ago was kept")
	}
}
