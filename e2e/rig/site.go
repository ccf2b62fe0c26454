package rig

import (
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strconv"
	"testing"
	"time"
)

// Serve serves handler on a free loopback port until the test ends, and returns its origin.
// Chrome may not store its answers, since a later test may draw the same port in the same browser.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// PythonDocs serves Debian's python3.11-doc: real pages that were not written for these tests.
func PythonDocs(t testing.TB) string {
	t.Helper()
	const dir = "/usr/share/doc/python3.11/html"
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("%v; run: apt-get install python3.11-doc", err)
	}
	return Serve(t, http.FileServer(http.Dir(dir)))
}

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

// FreePort returns one that nobody listens on now.
func FreePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
