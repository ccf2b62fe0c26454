package e2e

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
)

// timeScript reports the median time of a whole `session exec`, each after another that prepares for it.
func timeScript(b *testing.B, s *rig.Session, prepare, script string) {
	s.Exec(script)
	var times []time.Duration
	for b.Loop() {
		s.Exec(prepare)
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
	docs := rig.PythonDocs(b)
	const (
		snapshot = "len(snapshot(max_chars=10**7))"
		change   = "js('document.body.append(document.createElement(`br`))')"
		// The pauses leave a look nothing to wait for.
		load   = "import time; reload(); time.sleep(0.7)"
		retext = "import time; js('r3.firstChild.text = Math.random()'); time.sleep(0.2)"
	)
	steps := []struct{ name, url, prepare, script string }{
		{"eval", origin + "/form", change, "js('1+1')"},
		{"click", origin + "/form", change, "click('#go')"},
		{"fill", origin + "/form", change, "fill_input('#who', 'Ada')"},
		{"snap-form", origin + "/form", change, snapshot},
		{"snap-200", origin + "/200", change, snapshot},
		{"snap-2000", origin + "/2000", change, snapshot},
		{"snap-20000", origin + "/20000", change, snapshot},
		{"snap-20000-cut", origin + "/20000", change, "len(snapshot())"},
		{"snap-docs", docs + "/library/stdtypes.html", change, snapshot},
		{"look-first", origin + "/2000", load, "look()"},
		{"look-next", origin + "/2000", retext, "look()"},
		{"look-index", docs + "/genindex-P.html", load, "look()"},
	}
	for _, mode := range rig.Modes {
		b.Run(mode.Name, func(b *testing.B) {
			h := rig.NewHome(b, mode)
			for _, step := range steps {
				if !strings.HasPrefix(step.name, "snap-20000") || mode.Name == rig.Headless.Name {
					b.Run(step.name, func(b *testing.B) { timeScript(b, h.For(b).Start(step.url), step.prepare, step.script) })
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
