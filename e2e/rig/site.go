package rig

import (
	"io"
	"mime"
	"net/http"
	"os"
	"path"
	"strconv"
	"time"
)

// WithQueries lets any URL ask for a late answer (?delay=MS), a download
// (?attachment), a status (?status=N) or a redirect (?to=URL).
func WithQueries(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		delay, _ := strconv.Atoi(query.Get("delay"))
		select {
		case <-time.After(time.Duration(delay) * time.Millisecond):
		case <-r.Context().Done():
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		if query.Has("attachment") {
			w.Header().Set("Content-Disposition", "attachment")
		}
		if query.Has("to") {
			http.Redirect(w, r, query.Get("to"), http.StatusFound)
			return
		}
		if status, _ := strconv.Atoi(query.Get("status")); status != 0 {
			w.WriteHeader(status)
		}
		next.ServeHTTP(w, r)
	})
}

// Files serves a folder WithQueries. Unlike http.FileServer it leaves index.html in the address.
func Files(dir string) http.Handler {
	return WithQueries(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, err := os.OpenInRoot(dir, "."+r.URL.Path)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer file.Close()
		w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(r.URL.Path)))
		_, _ = io.Copy(w, file)
	}))
}
