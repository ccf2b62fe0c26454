package routines

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

const (
	loginPage = `<form method=post action=/session><label>User <input name=user></label>
		<label>Password <input name=password type=password></label><button>Sign in</button></form>`
	orderPage = `<form method=post action=/order><label>Note <input name=note></label>
		<label>Speed <select name=speed><option>Slow post<option>Fast post</select></label>
		<table><tr><th>Item<th>Price<th>
		<tr><td>Blue kettle<td>30<td><button name=item value=1>%[1]s</button>
		<tr><td>Radio "X" &gt;&gt; e1<td>45<td><button name=item value=2>%[1]s</button></table></form>`
	order = `fill_input('label=Note', 'For Ada'); select_option('label=Speed', 'Fast')
try: click('#absent', timeout=0.1)
except WebhelmError: pass
look(); click('tr:has-text("Blue kettle") >> text=Order'); capture_screenshot(); get_text('h1')`
)

func newShop(t *testing.T) *site {
	s := newSite(t, map[string]string{"/": fmt.Sprintf(orderPage, "Order"), "/orders/1": "<h1>Order 1</h1>", "/orders/2": "<h1>Order 2</h1>"})
	s.handle("/order", redirect("/orders/1"))
	return s
}

func TestSaveAndRun(t *testing.T) {
	t.Parallel()
	h, s := rig.Shared(t, rig.Headless), newShop(t)
	session := h.Start(s.origin)
	session.Exec(order)
	wantAll(t, h.Run("routine", "save", session.ID, "order", "--param", "item=Red kettle").Stderr, "invalid_argument", "4. click")
	h.Must("routine", "save", session.ID, "order", "--param", "item=Blue kettle", "--param", "who=Ada", "--about", "Order one item")
	want := `routine: 1
name: order
about: Order one item
site: ` + s.origin + `
params:
  who: {example: Ada}
  item: {example: Blue kettle}
steps:
  - goto_url: / # 1
    expect: {address: /}
  - fill_input: {role: textbox, name: Note} # 2
    text: "For {{who}}"
  - select_option: {role: combobox, name: Speed} # 3
    option: Fast post
  - click: {role: button, name: Order, row: {Item: "{{item}}"}} # 4
    expect: {address: /orders/:id, writes: [POST /order 303]}
  - get_text: h1 # 5
    as: text`
	if got := strings.TrimSpace(h.Must("routine", "show", "order")); got != want {
		t.Fatalf("saved:\n%s\nwant:\n%s", got, want)
	}
	s.taken()
	s.handle("/order", redirect("/orders/2"))
	radio := []string{"routine", "run", "order", "--arg", `item=Radio "X" >> e1`, "--arg", "who={{item}}"}
	if r := run(t, h, radio...); !r.OK || r.Read["text"] != "Order 2" || len(r.Writes) != 1 || r.Writes[0].Step != 4 || r.Writes[0].Status != 303 {
		t.Errorf("the run gave %+v", r)
	}
	s.wantWrites(t, "/order note=For+%7B%7Bitem%7D%7D&speed=Fast+post&item=2")

	r := run(t, h, append(radio, "--writes", "deny")...)
	if r.Error.Code != "write_denied" || r.MayHaveWritten || r.StoppedAt == nil || r.StoppedAt.Step != 4 || r.StoppedAt.Fields[0].Value != "For {{item}}" {
		t.Errorf("the dry run gave %+v", r)
	}
	wantAll(t, h.Run("routine", "run", "order", "--arg", "item=Radio").Stderr, "needs the argument who")
	wantAll(t, h.Run(append(radio, "--arg", "colour=red")...).Stderr, `no parameter "colour"`)
	wantAll(t, h.Run("routine", "run", "order", "--arg", "item=", "--arg", "who=").Stderr, "item is empty")
	exported := filepath.Join(t.TempDir(), "order.json")
	h.Must("session", "export", session.ID, "--out", exported)
	wantAll(t, h.Run("pipeline", "run", exported, "--args", `{"item": "Radio"}`).Stderr, `no argument "item"`)
	s.wantWrites(t)

	other := h.Start(s.origin)
	other.Expect(`print(look().splitlines()[-1]); print('routines' in look(all=True)); run_routine('order', {'item': 'Blue kettle', 'who': 7})['read']`,
		"! routines of this site, for run_routine(name, args): order(who, item)\nFalse\n"+`{"text":"Order 2"}`)
	config := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(config, []byte(`{"item": "Blue kettle", "who": "Bo"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	h.Must("platform", "run", "routines", "order", "--config", config)
	s.wantWrites(t, "/order note=For+7&speed=Fast+post&item=1", "/order note=For+Bo&speed=Fast+post&item=1")

	var listed struct {
		Runs []struct {
			Args   map[string]string
			Result result
		}
	}
	if h.JSON(&listed, "routine", "runs", "order"); len(listed.Runs) != 4 || listed.Runs[0].Args["who"] != "Bo" || listed.Runs[2].Result.StoppedAt == nil {
		t.Errorf("the runs are %+v", listed)
	}
	wantAll(t, h.Must("routine", "list"), "Order one item")
	h.Must("routine", "delete", "order")
	wantAll(t, h.Run("routine", "show", "order").Stderr, "unknown_routine")
}

func TestAFailedStepIsMendedInItsSession(t *testing.T) {
	t.Parallel()
	h, s := rig.Shared(t, rig.Headless), newShop(t)
	h.Start(s.origin).Exec(strings.Replace(order, `text=Order'`, `text=Order', timeout=19`, 1) + `; save_routine('mended', {'item': 'Blue kettle'})`)
	s.show("/", fmt.Sprintf(orderPage, "Order twice"))
	hurry(t, fileOf(h, "mended"))
	s.taken()

	session := h.Start("")
	r := run(t, h, "routine", "run", "mended", "--arg", "item=Blue kettle", "--session", session.ID)
	if _, err := os.Stat(r.Error.Picture); err != nil || r.Error.Step != 4 || r.MayHaveWritten {
		t.Errorf("the run gave %+v, and its picture %v", r, err)
	}
	wantAll(t, r.Error.Cause+r.Error.Next+r.Error.Look, `nothing matches button "Order" in the row "Blue kettle"`, "go on from step 5", `button "Order twice"`)
	session.Expect(`click('tr:has-text("Blue kettle") >> button'); print(run_routine('mended', start=5)['read']); save_routine('mended')['steps'][3:]`,
		"{'text': 'Order 1'}\n"+`["4. click button \"Order twice\" in the row \"{{item}}\" → POST /order 303","5. get_text h1"]`)
	s.wantWrites(t, "/order note=For+Ada&speed=Fast+post&item=1")

	// The write went, so the run neither repeats it nor says that it may be.
	s.handle("/order", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Broken", http.StatusInternalServerError) })
	wantAll(t, session.Fails(`run_routine('mended', {'item': 'Radio "X" >> e1'})`, "unexpected_outcome"), "Writes already sent: step 4, POST", "500", "Picture: ")
	s.wantWrites(t, "/order note=For+Ada&speed=Fast+post&item=2")
}

func TestSigningInAndOtherOptionalSteps(t *testing.T) {
	t.Parallel()
	const welcome = `<dialog id=d><h2>Welcome</h2><button onclick="d.close()">Close</button></dialog><script>d.showModal()</script>`
	const home = `<button onclick="post('closed the account')">Close</button><a href=/terms target=_blank>Terms</a>` + post
	h, s := rig.NewHome(t, rig.Headless), newSite(t, map[string]string{"/login": loginPage, "/terms": `<button onclick="post('accepted')">Accept</button>` + post})
	var signedIn, welcomed atomic.Bool
	s.handle("/session", func(w http.ResponseWriter, r *http.Request) {
		signedIn.Store(true)
		redirect("/")(w, r)
	})
	s.handle("/", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !signedIn.Load():
			redirect("/login")(w, r)
		case welcomed.Swap(true):
			page(home)(w, r)
		default:
			page(home+welcome)(w, r)
		}
	})
	session := h.Start(s.origin)
	session.Exec(`fill_input('label=User', 'ada'); fill_input('label=Password', 'correct-horse'); click('text=Sign in'); click('text=Close')
switch_tab(click('text=Terms')['new_tabs'][0]); click('text=Accept'); close_tab()
save_routine('accept', steps=[1, '2-4', '5?', '6-']); save_routine('signed-in', steps='6-')`)
	s.taken()

	if r := run(t, h, "routine", "run", "accept"); !r.OK || !slices.Equal(r.Skipped, []int{2, 3, 4, 5}) {
		t.Errorf("signed in, the run gave %+v", r)
	}
	s.wantWrites(t, "/did accepted")
	signedIn.Store(false)
	if r := run(t, h, "routine", "run", "accept"); r.Error.Code != "login_expired" || r.Error.Step != 3 {
		t.Errorf("with no password, the run gave %+v", r)
	}
	if r := run(t, h, "routine", "run", "accept", "--arg", "password=correct-horse"); !r.OK || !slices.Equal(r.Skipped, []int{5}) {
		t.Errorf("with the password, the run gave %+v", r)
	}
	s.wantWrites(t, "/session user=ada&password=correct-horse", "/did accepted")

	signedIn.Store(false)
	h.Attend()
	wait := session.InBackground(`run_routine('signed-in')['ok']`)
	request := session.AwaitRequest()
	signedIn.Store(true)
	session.Answer(request, "done", "")
	if printed := wait(); printed != "true" {
		t.Errorf("after the person signed in, the run gave %s", printed)
	}
	s.wantWrites(t, "/did accepted")
	h.Must("daemon", "stop")
	for path, content := range h.Stored() {
		if strings.Contains(content, "correct-horse") {
			t.Errorf("%s holds the password", path)
		}
	}
}
