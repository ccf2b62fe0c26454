package rig

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Invoices is a site on which an agent can search by POST, pay and delete. It keeps the writes that reach it.
type Invoices struct {
	URL, Host string

	mu       sync.Mutex
	received []string
}

// Scripts for Invoices. Each ends with the input that sends a write, and waits long for the person.
const (
	SearchInvoices = `fill_input("[name=supplier]", "Acme"); click("#search", timeout=120); "sent"`
	PayInvoice     = `fill_input("#payee", "Acme Paper Ltd"); fill_input("#amount", "1280.00"); click("#pay", timeout=120); "sent"`
	DeleteInvoice  = `click("#delete-1042", timeout=120); "sent"`
)

// ServeInvoices serves the site until the test ends.
func ServeInvoices(t testing.TB) *Invoices {
	site := &Invoices{}
	site.URL = strings.Replace(Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.ServeFile(w, r, filepath.Join(Root(), "e2e/rig/testdata/invoices.html"))
			return
		}
		site.mu.Lock()
		defer site.mu.Unlock()
		site.received = append(site.received, r.Method+" "+r.URL.Path)
	})), "127.0.0.1", "billing.localhost", 1)
	site.Host = strings.TrimPrefix(site.URL, "http://")
	return site
}

// Received waits until exactly these writes have arrived, each as in "POST /payments".
func (i *Invoices) Received(t testing.TB, want ...string) {
	t.Helper()
	var got string
	if !within(Patience, func() bool {
		i.mu.Lock()
		defer i.mu.Unlock()
		got = strings.Join(i.received, ", ")
		return len(i.received) >= len(want)
	}) || got != strings.Join(want, ", ") {
		t.Fatalf("the site received %q, want %q", got, want)
	}
}
