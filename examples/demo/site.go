package main

import (
	_ "embed"
	"fmt"
	"html/template"
	"net/http"
	"sync"
)

//go:embed site.html
var siteTemplate string

// site is an expense form behind a login. It keeps what it really received.
type site struct {
	mu       sync.Mutex
	logins   int
	expenses []string
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var view struct{ User, Filed string }
	if cookie, err := r.Cookie("user"); err == nil {
		view.User = cookie.Value
	}
	switch {
	case r.URL.Path == "/login":
		s.logins++
		view.User = r.FormValue("user")
		http.SetCookie(w, &http.Cookie{Name: "user", Value: view.User, HttpOnly: true})
	case r.URL.Path == "/file" && view.User != "":
		view.Filed = r.FormValue("what")
		s.expenses = append(s.expenses, fmt.Sprintf("%s: %s, %s (%s)", view.User, view.Filed, r.FormValue("amount"), r.FormValue("category")))
	}
	_ = template.Must(template.New("site").Parse(siteTemplate)).Execute(w, view) // a browser that left needs no page
}
