package host

import (
	"context"

	"github.com/webhelm/webhelm/host/client"
	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/mcp"
)

// MCPOptions say what an MCP server's client may do.
type MCPOptions struct {
	// Client reaches the daemon. Its Roots are replaced by the MCP client's and the working directory.
	Client client.Options
	// Browser is the kind of browser for sessions that name none.
	Browser string
	// TrustProfiles lets harness_init take cdpUrl, userDataDir, executablePath and debugPort.
	TrustProfiles bool
	// CoreTools lists only the most used tools. run_steps reaches the other helpers.
	CoreTools bool
	// NoLook makes an action end with a look only if its call asks for one.
	NoLook bool
}

// ServeMCPOverHTTP serves clients on a loopback port until ctx ends; port 0 is any. It calls listening with
// the address, whose path holds the token. Each client has a folder of its own in place of this machine's files.
func ServeMCPOverHTTP(ctx context.Context, options MCPOptions, port int, listening func(url string) error) error {
	if options.TrustProfiles {
		return fault.New(fault.InvalidArgument, "--trust-profiles would let a client over HTTP name this machine's programs and folders").
			Then("leave it out, and make such profiles with `webhelm harness init`")
	}
	return mcp.ServeHTTP(ctx, Version(), mcp.Options(options), port, listening)
}

// ServeMCP serves one client on standard input and output until it leaves or
// ctx ends, and then stops its sessions.
func ServeMCP(ctx context.Context, options MCPOptions) error {
	return mcp.Serve(ctx, Version(), mcp.Options(options))
}
