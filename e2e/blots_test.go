package e2e

import (
	"net/http"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// Secrets belong to a home, and are blotted out of all its sessions, so these tests share one of their own.
func TestBlots(t *testing.T) {
	t.Parallel()
	files := rig.WithQueries(pages{
		"/": `<input id=user><input id=pass type=password><textarea id=key></textarea><div id=shown style="white-space: pre-wrap"></div>
<a href=/admin/users>Users</a> <a href=/u/ada@corp.example>Profile</a> <a id=get href=/file>Get</a>`,
		"/admin/users": "All users", "/u/ada@corp.example": "Her page", "/file": "rows",
		"/wiki":   "<textarea id=text>Questions go to ada@corp.example</textarea>",
		"/framed": `<style>*{caret-color:transparent}</style><input id=user value=ada@corp.example><input id=plain><iframe src=OTHER/field></iframe>`,
		"/field":  `<style>*{caret-color:transparent}</style><input id=inner>`,
	})
	site := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/file" {
			w.Header().Set("Content-Disposition", `attachment; filename="invoices-ada@corp.example.csv"`)
		}
		files.ServeHTTP(w, r)
	}))
	h := rig.NewHome(t, rig.Headless)
	for name, value := range map[string]string{
		"user": "ada@corp.example", "pass": "admin", "key": "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nQ==\n-----END KEY-----",
	} {
		setSecret(t, h, value, name, "--for", "127.0.0.1", "--for", "localhost")
	}
	s := h.Start(site)
	s.Exec(`for name in ['user', 'pass', 'key']: fill_secret('#' + name, name)`)

	// A secret goes before the text is converted or cut.
	s.Expect(`js('shown.textContent = key.value'); get_markdown('#shown')`, "***")
	s.Expect(`js('shown.textContent = "x".repeat(50) + user.value + "y".repeat(99)')
get_markdown('#shown', start=48)[:8], 'ada' in ''.join(get_markdown('#shown', max_chars=size) for size in range(92, 102, 3))`, `["xx***yyy",false]`)

	// Paths and links still lead where they did.
	s.Expect(`import os, re
click('#get'); file = wait_for_download()
links = dict(re.findall(r'\[(\w+)]\((.*?)\)', get_markdown()))
print(os.path.exists(file['path']), os.path.basename(file['path']), links['Users'][-12:], links['Profile'][-6:])
[goto_url(links[name]) and get_text() for name in ['Users', 'Profile']]`, "True invoices-_.csv /admin/users /u/***\n"+`["All users","Her page"]`)

	// Stars are not written back, though an agent's own can be typed.
	h.Start(site+"/wiki").Expect(prelude+`print(code(fill_input, '#text', get_text('#text') + ' today'), js('text.value.length'))
fill_input('#text', ' ***today***', clear_first=False); js('text.value.length')`, "not_allowed 32\n44")

	// Pictures differ by what a plain field holds, and not by a secret.
	s.Expect(`goto_url('`+site+`/framed'); wait_for_element('#inner')
def picture(name, plain):
    fill_secret('#inner', name); fill_input('#plain', plain)
    js(f'user.value = "ada@corp.example {name}"')
    return open(capture_screenshot(), 'rb').read()
first = picture('user', 'a')
first == picture('pass', 'a'), first == picture('user', 'b'), js('document.getAnimations().length')`, "[true,false,0]")
}
