package mcp

import (
	"context"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	rootsTimeout = 5 * time.Second
	// From this protocol version on, a server asks its questions in a call's result.
	asksInResults = "2026-07-28"
)

// roots keeps the folders in which the client's files may lie.
type roots struct {
	cwd   string
	fresh atomic.Bool

	mu     sync.Mutex
	listed []string
}

func (r *roots) forget() { r.fresh.Store(false) }

// folders returns the working directory and the client's roots, or else the
// result that asks the client for them. A client that does not answer has none.
//
//nolint:staticcheck // roots are deprecated in the newest protocol, and still what today's clients send
func (r *roots) folders(ctx context.Context, request *sdk.CallToolRequest) ([]string, *sdk.CallToolResult) {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer, _ := request.Params.InputResponses["roots"].(*sdk.ListRootsResult)
	capabilities := request.ClientCapabilities()
	switch {
	case capabilities == nil || capabilities.RootsV2 == nil:
	case request.ProtocolVersion() >= asksInResults:
		if answer == nil { // that protocol does not announce changes, so each call asks
			return nil, &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"roots": &sdk.ListRootsParams{}}}
		}
		r.listed = pathsOf(answer)
	case !r.fresh.Swap(true):
		limited, cancel := context.WithTimeout(ctx, rootsTimeout)
		defer cancel()
		answer, _ = request.Session.ListRoots(limited, nil)
		r.listed = pathsOf(answer)
		if ctx.Err() != nil {
			r.forget()
		}
	}
	return append([]string{r.cwd}, r.listed...), nil
}

//nolint:staticcheck // as above
func pathsOf(answer *sdk.ListRootsResult) (paths []string) {
	if answer == nil {
		return nil
	}
	for _, root := range answer.Roots {
		if root == nil {
			continue
		}
		parsed, err := url.Parse(root.URI)
		if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
			continue
		}
		path := parsed.Path
		if runtime.GOOS == "windows" {
			path = strings.TrimPrefix(path, "/") // file:///C:/work
		}
		path = filepath.FromSlash(path)
		if filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}
