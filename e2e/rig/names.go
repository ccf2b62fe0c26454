package rig

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

var namesScript = sync.OnceValue(func() string {
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join(Root(), "e2e", "rig", "testdata", "names.js")},
		Bundle:      true, Format: api.FormatIIFE, GlobalName: "names", MinifyWhitespace: true,
	})
	if len(built.Errors) > 0 {
		panic(built.Errors[0].Text)
	}
	source, _ := json.Marshal("(() => { if (!('computedName' in Element.prototype)) throw new Error('this browser has no computedName');" +
		string(built.OutputFiles[0].Contents) + "return names.compare()})()")
	return fmt.Sprintf(`cdp('Accessibility.enable'); cdp('Accessibility.getRootAXNode')
world = cdp('Page.createIsolatedWorld', frameId=cdp('Page.getFrameTree')['frameTree']['frame']['id'])['executionContextId']
cdp('Runtime.evaluate', expression=%s, contextId=world, returnByValue=True)`, source)
})

// CompareNames fails the test if Chrome disagrees with a role or a name that webhelm would not ask it for.
// It returns how many it compared. The tab must be open and free of dialogs, in a browser that webhelm launched.
func (s *Session) CompareNames(t testing.TB) int {
	t.Helper()
	var reply struct {
		ExceptionDetails any
		Result           struct {
			Value struct {
				Compared    int
				Differences []string
			}
		}
	}
	if result := s.Try(namesScript()); result.Exit != 0 || json.Unmarshal([]byte(result.Stdout), &reply) != nil {
		t.Errorf("comparing names: exit %d\n%s%s", result.Exit, result.Stdout, result.Stderr)
	}
	if reply.ExceptionDetails != nil {
		t.Errorf("comparing names: %v", reply.ExceptionDetails)
	}
	for _, difference := range reply.Result.Value.Differences {
		t.Errorf("a plain name is not Chrome's: %s", difference)
	}
	return reply.Result.Value.Compared
}
