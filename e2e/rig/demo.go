package rig

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"text/template"
)

// ServeDemo serves the sites of the docs' pictures, and returns each one's address by its name.
func ServeDemo(t testing.TB) func(name string) string {
	pages := map[string]struct{ Site, Color, Title, Field, ID, Button string }{
		"shop":    {"Shop", "seagreen", "Open orders", "Order", "order", "Export CSV"},
		"billing": {"Billing", "darkslateblue", "Two-step sign-in", "Six-digit code", "code", "Verify"},
		"wiki":    {"Wiki", "steelblue", "Shipping rates", "Search", "search", "Search"},
	}
	demo := template.Must(template.ParseFiles(filepath.Join(Root(), "e2e/rig/testdata/demo.html")))
	site := Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, _, _ := strings.Cut(r.Host, ".")
		_ = demo.Execute(w, pages[name])
	}))
	return func(name string) string { return strings.Replace(site, "127.0.0.1", name+".localhost", 1) }
}
