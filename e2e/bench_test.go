package e2e

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
)

func controlRows(controls int) string {
	var page strings.Builder
	for row := range controls / 4 {
		fmt.Fprintf(&page, `<p><a href="#r%[1]d">Item %[1]d</a> <input aria-label="Note %[1]d"> <label><input type=checkbox>Pick %[1]d</label> <button>Save %[1]d</button>`, row)
	}
	return page.String()
}

// timeScript reports the median time of a whole `session exec`, on a page that has just changed.
func timeScript(b *testing.B, s *rig.Session, script string) {
	s.Exec(script)
	var times []time.Duration
	for b.Loop() {
		s.Exec("js('document.body.append(document.createElement(`br`))')")
		began := time.Now()
		s.Exec(script)
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms")
}

func BenchmarkSteps(b *testing.B) {
	origin := rig.Serve(b, pages{"/form": `<input id=who aria-label=Name><button id=go>Go</button>`, "/200": controlRows(200), "/2000": controlRows(2000), "/20000": controlRows(20000)})
	const snapshot = "len(snapshot(max_chars=10**7))"
	steps := []struct{ name, url, script string }{
		{"eval", origin + "/form", "js('1+1')"}, {"click", origin + "/form", "click('#go')"}, {"fill", origin + "/form", "fill_input('#who', 'Ada')"},
		{"snap-form", origin + "/form", snapshot}, {"snap-200", origin + "/200", snapshot}, {"snap-2000", origin + "/2000", snapshot},
		{"snap-docs", rig.PythonDocs(b) + "/library/stdtypes.html", snapshot}, {"snap-20000", origin + "/20000", snapshot},
	}
	for _, mode := range rig.Modes {
		b.Run(mode.Name, func(b *testing.B) {
			h := rig.NewHome(b, mode)
			for _, step := range steps {
				if step.name != "snap-20000" || mode.Name == rig.Headless.Name {
					b.Run(step.name, func(b *testing.B) { timeScript(b, h.For(b).Start(step.url), step.script) })
				}
			}
		})
	}
}

// BenchmarkIdle reports the share of a core that the daemon takes with eight idle sessions.
func BenchmarkIdle(b *testing.B) {
	h := rig.NewHome(b, rig.Headless)
	for range 8 {
		h.Start("").Exec("js('1')")
	}
	stat := "/proc/" + strconv.Itoa(h.Status().Daemon.PID) + "/stat"
	hundredths := func() int {
		line, _ := os.ReadFile(stat)
		fields := strings.Fields(string(line))
		user, _ := strconv.Atoi(fields[13])
		system, _ := strconv.Atoi(fields[14])
		return user + system
	}
	before := hundredths()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(hundredths()-before)/b.Elapsed().Seconds(), "%core")
}
