package extension

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/webhelm/webhelm/e2e/rig"
)

func TestPause(t *testing.T) {
	t.Parallel()
	rig.Beside(t, "managed", func(t *testing.T) {
		inBrowser(t, rig.Headed, aWaitingClickIsHeld, resumeCarriesOn, typingStopsBetweenKeys, aDragLetsGo, theEndpointIsHeld, stopSaysWhoDidIt,
			anMCPClientIsNamedAndTold, whatThePersonTypesIsKept, stepsAreToldInWords)
	})
	rig.Beside(t, "personal", func(t *testing.T) {
		inBrowser(t, rig.Personal, append(rig.ForRelease(stepsAreToldInWords), aWaitingClickIsHeld, whatThePersonTypesIsKept, theSwitchSaysWhoDidIt)...)
	})
}

// shop is a session on testdata/shop.html, with the person's own way into its page.
type shop struct {
	*rig.Session
	t       *testing.T
	browser *rig.DevTools
	channel string
}

func (d *desk) openShop(t *testing.T, flags ...string) *shop {
	s := &shop{Session: d.Start(rig.Serve(t, rig.Files("testdata"))+"/shop.html", flags...), t: t, browser: d.browser}
	s.channel = attachTo(t, d.browser, s.TargetID)
	return s
}

func attachTo(t *testing.T, tools *rig.DevTools, targetID string) string {
	t.Helper()
	var attached struct{ SessionID string }
	if err := tools.Call("", "Target.attachToTarget", map[string]any{"targetId": targetID, "flatten": true}, &attached); err != nil {
		t.Fatal(err)
	}
	return attached.SessionID
}

func (s *shop) eval(expression string) string {
	s.t.Helper()
	var reply struct{ Result struct{ Value any } }
	if err := s.browser.Call(s.channel, "Runtime.evaluate", map[string]any{"expression": expression}, &reply); err != nil {
		s.t.Fatal(err)
	}
	return fmt.Sprint(reply.Result.Value)
}

func (s *shop) await(condition string) {
	s.t.Helper()
	rig.Eventually(s.t, condition, func() bool { return s.eval(condition) == "true" })
}

// staysPut waits for the input that was on its way, and checks that no more follows.
func (s *shop) staysPut(expression string) string {
	s.t.Helper()
	s.await("down === 0")
	time.Sleep(200 * time.Millisecond)
	before := s.eval(expression)
	time.Sleep(400 * time.Millisecond)
	equal(s.t, s.eval(expression), before)
	equal(s.t, s.eval("down"), "0")
	return before
}

func pressPause(t *testing.T, popup *rig.Popup, sessionID string) {
	t.Helper()
	popup.Press(sessionID, "Pause")
	popup.Shows("Resume")
}

func holds(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in %q", want, output)
		}
	}
}

func aWaitingClickIsHeld(t *testing.T, d *desk) {
	s := d.openShop(t)
	popup := d.browser.OpenPopup(t)
	wait := s.InBackground(`click("#buy", timeout=4)`)
	popup.Shows(`Clicking "Buy now"`)
	pressPause(t, popup, s.ID)
	s.eval("buy.disabled = false")
	holds(t, wait(), "paused", "the person has paused this session")
	equal(t, s.eval("presses"), "0")

	failsWith(t, s.Try(`js("bought++")`, "--timeout", "0.3"), "paused")
	failsWith(t, s.Call("goto_url", d.site+"/away", "--timeout", "0.3", "--look"), "paused")
	equal(t, s.eval("bought + document.title"), "0Shop")
}

func resumeCarriesOn(t *testing.T, d *desk) {
	const defaultTimeout = 5 * time.Second
	s := d.openShop(t)
	popup := d.browser.OpenPopup(t)
	wait := s.InBackground(`click("#buy"); js("bought")`)
	popup.Shows(`Clicking "Buy now"`)
	pressPause(t, popup, s.ID)
	s.eval("buy.disabled = false; buy.style.marginLeft = '200px'")
	time.Sleep(defaultTimeout + 2*time.Second)
	equal(t, s.eval("presses"), "0")
	popup.Press(s.ID, "Resume")
	equal(t, wait(), "1")
}

func typingStopsBetweenKeys(t *testing.T, d *desk) {
	text := strings.Repeat("Ab1", 100)
	s := d.openShop(t)
	popup := d.browser.OpenPopup(t)
	typeAndPause := func() (wait func() string) {
		s.eval("slow = true; email.value = ''")
		wait = s.InBackground(fmt.Sprintf(`click("#email"); type_text(%q); get_text("#email")`, text))
		s.await("email.value.length > 2")
		popup.Shows(`Typing into "Email"`)
		pressPause(t, popup, s.ID)
		if s.staysPut("email.value") == text {
			t.Fatal("all of the text was typed")
		}
		s.eval("slow = false")
		return wait
	}
	wait := typeAndPause()
	popup.Press(s.ID, "Resume")
	equal(t, wait(), text)

	wait = typeAndPause()
	s.eval("other.focus()")
	popup.Press(s.ID, "Resume")
	holds(t, wait(), "input_rejected", "the focus moved while the session was paused")
	equal(t, s.eval("other.value"), "")
}

func aDragLetsGo(t *testing.T, d *desk) {
	s := d.openShop(t)
	popup := d.browser.OpenPopup(t)
	s.eval("slow = true")
	wait := s.InBackground(`drag("#pad", [200, 250], via=[[100 + i, 200] for i in range(100)])["note"]`)
	s.await("moves > 8")
	pressPause(t, popup, s.ID)
	s.staysPut("moves")
	s.eval("slow = false; var resumedAt; addEventListener('mousedown', (event) => resumedAt = event.clientX)")
	popup.Press(s.ID, "Resume")
	holds(t, wait(), "taken up again")
	equal(t, s.eval("[presses, down, resumedAt > 100 && resumedAt < 200].join()"), "2,0,true")
}

func theEndpointIsHeld(t *testing.T, d *desk) {
	s := d.openShop(t)
	var endpoint struct {
		URL string `json:"ws_url"`
	}
	d.JSON(&endpoint, "session", "endpoint", s.ID)
	client := rig.DialDevTools(t, endpoint.URL)
	channel := attachTo(t, client, s.TargetID)
	mouse := func(kind string) error {
		return client.Call(channel, "Input.dispatchMouseEvent", map[string]any{"type": kind, "x": 50, "y": 200, "button": "left", "clickCount": 1}, nil)
	}
	if err := mouse("mousePressed"); err != nil {
		t.Fatal(err)
	}
	popup := d.browser.OpenPopup(t)
	popup.Shows("CDP client")
	pressPause(t, popup, s.ID)
	if err := mouse("mouseReleased"); err != nil {
		t.Fatalf("the button stays down: %v", err)
	}
	pressed := make(chan error, 1)
	go func() { pressed <- mouse("mousePressed") }()
	equal(t, s.staysPut("presses"), "1")
	popup.Press(s.ID, "Resume")
	if err := <-pressed; err != nil {
		t.Fatal(err)
	}
	equal(t, s.eval("presses"), "2")

	socket, response, err := websocket.DefaultDialer.Dial(endpoint.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	defer socket.Close()
	popup.Press(s.ID, "Stop")
	for err == nil {
		_, _, err = socket.ReadMessage()
	}
	holds(t, err.Error(), "the person stopped it")
}

func stopSaysWhoDidIt(t *testing.T, d *desk) {
	pipeline := filepath.Join(t.TempDir(), "nightly.json")
	source := `{
		"b": {"node": "browser::create", "dependsOn": [], "inputs": {}, "outputs": {"browser": "browser"}},
		"p": {"node": "browser::createPage", "dependsOn": "b", "outputs": {"page": "page"},
			"inputs": {"browser": {"type": "outputOf", "nodeName": "b", "outputName": "browser"}}},
		"w": {"node": "page::waitForSelector", "dependsOn": "p", "outputs": {"found": "found"}, "inputs": {
			"page": {"type": "outputOf", "nodeName": "p", "outputName": "page"}, "selector": {"type": "constant", "value": "text=Total"}}}}`
	if err := os.WriteFile(pipeline, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	d.Must("pipeline", "check", pipeline)
	ran := make(chan rig.Result, 1)
	go func() { ran <- d.Run("pipeline", "run", pipeline) }()
	popup := d.browser.OpenPopup(t)
	popup.Shows("nightly.json", `Waiting for "Total"`)
	popup.Press(d.sessionIDs(), "Stop")
	holds(t, (<-ran).Stdout, "the person stopped it")

	s := d.openShop(t)
	wait := s.InBackground(`click("#buy")`)
	popup.Shows(`Clicking "Buy now"`)
	pressPause(t, popup, s.ID)
	popup.Press(s.ID, "Stop")
	holds(t, wait(), "unknown_session", "the person stopped it", "do not start over")
	failsWith(t, s.Try(`look()`), "unknown_session", "the person stopped it", "do not start over")
}

func anMCPClientIsNamedAndTold(t *testing.T, d *desk) {
	agent, err := sdk.NewClient(&sdk.Implementation{Name: "desk-assistant"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: d.Command("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer agent.Close()
	call := func(tool string, args map[string]any) string {
		result, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			t.Fatal(err)
		}
		return result.Content[0].(*sdk.TextContent).Text
	}
	call("goto_url", map[string]any{"url": d.site + "/a"})
	call("click", map[string]any{"selector": "text=Save", "timeout": 0})
	popup := d.browser.OpenPopup(t)
	popup.Shows("desk-assistant", `Could not find "Save"`)
	popup.Press(d.sessionIDs(), "Stop")
	rig.Eventually(t, "the session has stopped", func() bool { return d.sessionIDs() == "" })
	holds(t, call("click", map[string]any{"selector": "#count"}), "the person stopped it", "do not start over")
}

func theSwitchSaysWhoDidIt(t *testing.T, d *desk) {
	s := d.Start(d.site + "/a")
	popup := d.browser.OpenPopup(t)
	wait := s.InBackground(`wait_for_text("Total", timeout=60)`)
	popup.Shows(`Waiting for "Total"`)
	popup.Press("", allowLabel)
	holds(t, wait(), "unknown_session", "the person stopped", "do not start over")
}

func stepsAreToldInWords(t *testing.T, d *desk) {
	s := d.openShop(t, "--name", "shopper")
	popup := d.browser.OpenPopup(t)
	popup.Shows("shopper", "Opened 127.0.0.1")
	s.eval("buy.disabled = false")
	s.Exec(rig.Prelude + `button = ref("Buy now"); click(button); look()`)
	popup.Shows(`Clicked "Buy now"`)
	s.Exec(`fill_input("#password", "hunter22")`)
	popup.Shows(`Typed into "Password"`)
	s.Exec(`wait_for_element("text=hunter22", timeout=0)`)
	popup.Shows(`Gave up waiting for "***"`)
	s.Call("click", "text=Save", "--timeout", "0", "--look")
	popup.Shows(`Could not find "Save"`)
	s.eval("buy.remove()")
	s.Fails(`click(button, timeout=0)`, "stale_ref")
	popup.Shows(`Could not find "Buy now"`)
	s.Exec(`pass`)
	popup.Shows("Ran a script")
}
