package mcp

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressInterval is well inside the minute after which the TypeScript SDK gives a silent call up.
const progressInterval = 3 * time.Second

// reportProgress tells a client that asked for it that the call goes on, until stop is called.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for waited := progressInterval; ; waited += progressInterval {
			select {
			case <-time.After(progressInterval):
			case <-stopped:
				return
			}
			message := fmt.Sprintf("%s has run for %s", request.Params.Name, waited)
			// If the client has gone, the call is cancelled too.
			_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: waited.Seconds(), Message: message})
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}
