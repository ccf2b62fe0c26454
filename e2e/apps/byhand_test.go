//go:build apps

package apps

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// showTicket files one with real keys while the popup records, and saves that as the routine new-ticket.
func showTicket(t *testing.T, h *rig.Home, site string) {
	s := h.Start(site + "/login")
	s.Exec(fmt.Sprintf(`fill_input('label=Login', 'admin'); fill_input('label=Password', %q); press_key('Enter')`, appPassword))
	h.Must("session", "stop", s.ID)
	browser := rig.DialDevTools(t, h.Endpoint())
	browser.InWorker(t, `await chrome.tabs.create({ url: %q })`, site+"/projects/shop/issues")
	h.Window("Issues").Activate(t)
	hand := h.Hand(browser, "/projects/shop/issues")
	popup := browser.OpenPopup(t)
	popup.Press("", "Record")
	popup.Shows("Stop recording")
	popup.Close()
	hand.AwaitRecording(true)

	hand.Click("#content a.new-issue")
	hand.Await(`document.readyState === 'complete' && (issue_subject.stale = true)`)
	hand.Click("label[for=issue_tracker_id]")
	hand.Type("S")
	hand.Await(`!issue_subject.stale`) // another tracker draws the form anew
	hand.Click("#issue_subject")
	hand.Type("Sample lmap")
	hand.Do("key BackSpace BackSpace BackSpace a m p")
	hand.Click("#issue_description")
	hand.Type("It flickers")
	hand.Click("label[for=issue_priority_id]")
	hand.Type("H")
	hand.Click("label[for=issue_due_date]")
	hand.Type("08192099")
	hand.Click("input[name=commit]")
	hand.Await(`document.querySelector('#flash_notice')`)

	popup = browser.OpenPopup(t)
	defer popup.Close()
	popup.Press("", "Stop recording")
	popup.Shows("Save as a routine")
	popup.Type(".review .name", "new-ticket")
	for _, label := range []string{"Subject", "Description", "Priority", "Due date"} {
		popup.Press("", label)
	}
	popup.Press("", "Save routine")
	popup.Shows("Saved new-ticket")
	t.Log(h.Must("routine", "show", "new-ticket"))
}

// withholdAnswer stands before Redmine, and keeps back its answer to the nth ticket until goOn. That ticket is filed by then.
func withholdAnswer(t *testing.T, redmine string, n int32) (site string, reached <-chan struct{}, goOn func()) {
	address, _ := url.Parse(redmine)
	proxy, filed := httputil.NewSingleHostReverseProxy(address), make(chan struct{})
	held, goOn := context.WithCancel(t.Context())
	var tickets atomic.Int32
	proxy.ModifyResponse = func(answer *http.Response) error {
		if r := answer.Request; r.Method == http.MethodPost && r.URL.Path == "/projects/shop/issues" && tickets.Add(1) == n {
			close(filed)
			<-held.Done()
		}
		return nil
	}
	return rig.Serve(t, proxy), filed, goOn
}

// fileRows may take longer than the rig gives one command.
func fileRows(h *rig.Home, file string, flags ...string) rig.Result {
	var stdout, stderr strings.Builder
	cmd := h.Command(append([]string{"routine", "run", "new-ticket", "--each", file}, flags...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	_ = cmd.Run() // the result has its exit code
	return rig.Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}

func TestTicketsByHandAndThenFromAFile(t *testing.T) {
	redmine, database := startRedmine(t)
	const badRow, killedRow = 4, 9
	site, reached, goOn := withholdAnswer(t, redmine, 1+killedRow)
	h := rig.NewHome(t, rig.WithDesktop(rig.Headed))
	showTicket(t, h, site)
	tickets := func() []string {
		const query = `SELECT subject, issues.description, enumerations.name, due_date, trackers.name FROM issues
			JOIN trackers ON trackers.id = tracker_id JOIN enumerations ON enumerations.id = priority_id ORDER BY issues.id`
		return strings.Split(run(t, exec.Command("sqlite3", "-cmd", ".timeout 30000", database, query)), "\n")
	}

	// Redmine refuses the bad row, whose due date lies before its start.
	rows, want := "Subject;Description;Priority;Due Date\r\n", []string{"Sample lamp|It flickers|High|2099-08-19|Support"}
	for n := 1; n <= rounds+1; n++ {
		cells := []string{fmt.Sprint("Lamp ", n), fmt.Sprintf("It flickers, %d times", n), []string{"Low", "Urgent"}[n%2], fmt.Sprintf("2099-09-%02d", n)}
		if n == badRow {
			cells[3] = "2001-01-01"
		} else {
			want = append(want, strings.Join(cells, "|")+"|Support")
		}
		rows += strings.Join(cells, ";") + "\r\n"
	}
	file := filepath.Join(t.TempDir(), "tickets.csv")
	write(t, file, "\ufeff%s", rows)

	ended := make(chan rig.Result, 1)
	go func() { ended <- fileRows(h, file) }()
	select {
	case <-reached:
		h.KillDaemon()
		goOn()
	case result := <-ended:
		t.Fatalf("the run ended before its ninth row: %+v", result)
	}
	if result := <-ended; result.Exit == 0 {
		t.Fatalf("the run should have been broken off: %+v", result)
	}
	if again := fileRows(h, file); again.Exit == 0 || !strings.Contains(again.Stderr, "--resume") {
		t.Fatalf("an unfinished run should be refused: %+v", again)
	}

	resumed := fileRows(h, file, "--resume")
	var statuses []string
	for line := range strings.Lines(resumed.Stdout) {
		var row struct{ Status string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		statuses = append(statuses, row.Status)
	}
	wanted := slices.Repeat([]string{"done"}, rounds+1)
	wanted[badRow-1], wanted[killedRow-1] = "failed", "unknown"
	if resumed.Exit != 1 || !slices.Equal(statuses, wanted) || !strings.Contains(resumed.Stdout, "Due date must be greater") {
		t.Errorf("want %s, and Redmine's reason for the bad row: %+v", wanted, resumed)
	}
	if got := tickets(); !slices.Equal(got, want) {
		t.Errorf("Redmine has\n%s\nand should have\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
