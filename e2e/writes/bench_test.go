package writes

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/webhelm/webhelm/e2e/rig"
)

// The search fetches each result's page, so the task has requests for data as well as documents.
const readingTask = `goto_url(DOCS + '/search.html'); fill_input('label=Search', 'zipapp'); press_key('Enter'); wait_for_text('Search finished'); look()
click('#search-results a >> nth=0'); look(); click('role=link[name="next"] >> nth=0'); look(); len(get_markdown()) > 100`

// BenchmarkReadingBehindTheGate times one task in two browsers, which take turns.
func BenchmarkReadingBehindTheGate(b *testing.B) {
	for _, mode := range []rig.Mode{rig.Headless, rig.Personal} {
		b.Run(mode.Name, func(b *testing.B) {
			script := fmt.Sprintf("DOCS = %q\n%s", rig.PythonDocs(b), readingTask)
			settings := []string{"allow", "ask"}
			sessions, times := map[string]*rig.Session{}, map[string][]time.Duration{}
			for _, writes := range settings {
				sessions[writes] = rig.NewHome(b, mode).Start("", "--writes", writes)
				sessions[writes].Expect(script, "true")
			}
			for b.Loop() {
				for _, writes := range settings {
					began := time.Now()
					sessions[writes].Expect(script, "true")
					times[writes] = append(times[writes], time.Since(began))
				}
			}
			for _, writes := range settings {
				slices.Sort(times[writes])
				b.ReportMetric(float64(times[writes][len(times[writes])/2].Milliseconds()), "ms-"+writes)
			}
		})
	}
}
