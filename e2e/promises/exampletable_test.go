package promises

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// example says how to run the blocks of the docs that have a text, and what they must print.
type example struct {
	has string
	// want is a pattern for all that is printed.
	want string
	// before and after are shell commands around the block. A JSON or YAML block is only written, to example.json or example.yaml.
	// If the commands use $ID and do not set it, it is a new session on page.
	before, after, page string
	// frame is the rest of a program of which the block shows a part, with CODE for its place.
	frame string
	// splitAt cuts a block into parts that run separately.
	splitAt string
	// mayFailWith is an error that the docs allow for, such as that of a site where nobody is signed in.
	mayFailWith string
	// desktop runs it with a display and a personal browser, in which the person can offer a tab and press a button.
	desktop, offer bool
	press          string
	// skip says why it cannot run.
	skip string
}

const (
	listSessions = `webhelm session list`
	setEndpoint  = `export WS=$(webhelm session endpoint $ID | jq -r .ws_url)`
	showText     = `webhelm session call $ID get_text`
	saveFindItem = `webhelm session call $ID fill_input label=Search kettle; webhelm session call $ID press_key Enter; webhelm session call $ID get_text
		webhelm routine save $ID find-item --param item=kettle > saved.json`
	withStatus = `import { pathToFileURL } from 'node:url';
		const status = JSON.parse(process.env.STATUS);
		CODE`
	// askMCP starts the server that its arguments name, and prints its answers to the requests in the file asks.
	askMCP = `mcp() { rm -f answers; touch answers
		{ echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}'
		  echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
		  id=2
		  while read -r ask; do
		    echo "$ask" | jq -c ". + {jsonrpc: \"2.0\", id: $id}"
		    timeout 60 sh -c "until grep -q '\"id\":$id' answers; do sleep 0.05; done"; id=$((id + 1))
		  done < asks; } | "$@" > answers; cat answers; }`
)

// examples has an entry for every block in the docs. The first that fits is used.
var examples = []example{
	// Many rows, and a clock
	{has: "--each items.csv", before: saveFindItem, want: `"row":2,"status":"done".*Steel kettle.*"row":3,"status":"done"`},
	{has: "routine schedule find-item", before: saveFindItem, want: `next_run_at.*"schedules".*Radio.*"removed"`},

	// Routines
	{has: "routine save first", want: `"ok": ?true.*tomllib`},
	{has: "routine save once", want: `"ok": ?true.*"name": ?"Grace"`},
	{has: "routine: 1", after: `mkdir -p "$WEBHELM_HOME/routines"; cp example.yaml "$WEBHELM_HOME/routines/rename.yaml"; webhelm routine run rename --arg name=Grace`,
		want: `"ok": ?true.*Saved Grace`},

	// Sessions
	{has: "docs.python.org/3.11/search.html", want: `link "zipapp`},
	{has: "'kettle')", want: `link "Steel kettle"`},
	{has: "session report refunds", after: `grep -o '<img src="data:image/jpeg' refunds.html`, want: `Clicked "Basket".*<img`},
	{has: "click text=Basket", want: `Your basket`},
	{has: "--identity seller", after: listSessions, want: `"identity": ?"seller".*"identity": ?"buyer".*"isolated": ?true`},
	{has: "get_markdown(section=", before: `ID=$(webhelm session start --url $PYTHON_DOCS/library/stdtypes.html | jq -r .session_id)`, want: `String Methods.*capitalize`},
	{has: `within="iframe"`, after: `webhelm session call $ID get_text 'label=Card number'`, want: `Card number.*4242`},
	{has: `next="text=Next"`, page: "/orders", after: `cat orders.csv`, want: `Order.*A-1.*B-2`},
	{has: "iframe_target(", want: `Pay`},
	{has: "#empty-basket", after: showText, want: `Empty it\?.*Emptied`},
	{has: "upload_file(", want: `true`},
	{has: "wait_for_download(", want: `invoice.txt paid`},
	{has: "Nobody can see this browser", want: `Nobody can see.*Search`},
	{has: "webhelm secret set", frame: "webhelm() { echo " + codeSeed + " | command webhelm \"$@\"; }\nCODE", after: `command webhelm secret list`, want: `"github-code"`},
	{has: "fill_secret(", page: "/login", after: `webhelm session call $ID js 'code.value.length'`, want: `\n6\n`,
		before: `echo a-password | webhelm secret set github --for 127.0.0.1; echo ` + codeSeed + ` | webhelm secret set github-code --for 127.0.0.1 --totp`},

	// The person's browser
	{has: "webhelm install", desktop: true, before: `mkdir -p ~/.config/chromium`, after: `ls ~/.config/chromium/NativeMessagingHosts`, want: `webhelm\S*\.json\n`},
	{has: "--browser personal", desktop: true, after: listSessions, want: `"browser": ?"personal:`},
	{has: "request_human(", desktop: true, press: "Done", frame: "CODE\nprint('answered')", want: `answered`},
	{has: "--offered", desktop: true, offer: true, want: `Search`},
	{has: "claim_tab(", desktop: true, offer: true, frame: "CODE\nprint('tabs:', len(list_tabs()))", want: `tabs: 1`},
	{has: "webhelm dashboard --open", after: `cat others`, want: `xdg-open http://127.0.0.1:\d+/\w+/`},
	{has: "webhelm dashboard --port", want: `"url": ?"http://127.0.0.1:\d+/`},

	// Other clients
	{has: "--new-tabs", after: `cat others`, want: `--cdp-endpoint ws://127.0.0.1`},
	{has: "webhelm session endpoint", want: `"ws_url": ?"ws://127.0.0.1`},
	{has: "connectOverCDP(", splitAt: "\n\n", before: setEndpoint, want: `Shop\nShop\n`, frame: `import { chromium } from 'playwright-core';
		import puppeteer from 'puppeteer-core';
		const ws_url = process.env.WS;
		CODE
		console.log(await page.title());
		process.exit();`},
	{has: "startSession(", before: `export STATUS="$(webhelm status)"`, want: `url.*started.*step.*stopped`, frame: withStatus},
	{has: "status.admin_helper", before: `export STATUS="$(webhelm status)"`, after: `webhelm status | jq -c '[.workspaces[].name]'`, want: `^\["Harness"\]`, frame: withStatus},
	{has: `"method":"ensureWorkspace"`, want: `"result":\{"name":"Shop".*4`, after: `python3 -c '
import socket, sys
daemon = socket.socket(socket.AF_UNIX)
daemon.connect(sys.argv[1])
daemon.sendall(open("example.json", "rb").read() + b"\n")
print(daemon.makefile().readline())' "$(webhelm status | jq -r .daemon.socket)"`},
	{has: `"mcpServers"`, before: askMCP, want: `"name":"goto_url"`,
		after: `echo '{"method": "tools/list"}' > asks; mcp $(jq -r '.mcpServers.webhelm | .command, .args[]' example.json)`},
	{has: `{"steps":`, before: askMCP, want: `2 of 2 steps done.*Saved Ada`, after: `
		jq -nc '{method: "tools/call", params: {name: "goto_url", arguments: {url: (env.SITE + "/profile")}}}' > asks
		jq -c '{method: "tools/call", params: {name: "run_steps", arguments: .}}' example.json >> asks
		mcp webhelm mcp --tools core`},

	// Pipelines and the agent
	{has: "docs/examples/countdown.json", want: `"ok": ?true.*Hello, Ada`},
	{has: `"node": "declare::number"`, after: `webhelm pipeline run example.json`, want: `"ok": ?true`},
	{has: "webhelm session export", page: "/login", before: `webhelm session call $ID fill_input label=Password hunter-two; ` + showText, want: `"ok": ?true`},
	{has: "webhelm agent run", want: `Pipeline updated.*"ok": ?true`},
	{has: "c.ContinuePrompt(", want: `Awaiting user input: Which.*true <nil>`, frame: `package main

		import ("context"; "log"; "github.com/webhelm/webhelm/host/client")

		func main() {
			ctx, save := context.Background(), func(any) {}
			CODE
			log.Println(conversation.IsComplete, err)
		}`},

	// Platforms and the harness
	{has: "platform run generic open", want: `wechat-channels.*"ok": ?true`},
	{has: "platform run guestbook", want: `"platform": ?"guestbook".*"workspace_supported".*"closed_tabs": ?1.*"ok": ?true.*Ada: Hello #one #two`},
	{has: "platform run chatgpt new-turn", want: `"verified_by": ?"durable-queue"`},
	{has: "platform queue resolve", splitAt: "\n", want: `"SENT".*"WAITING".*"CANCELLED"`, before: `
		ID=$(printf '{"thread_id": "%s", "message": "Go on"}' $(python3 -c 'import uuid; print(uuid.uuid4())') |
			webhelm platform run chatgpt new-turn --config - | jq -r '.. | .queue_id? // empty')
		until webhelm platform queue list | jq -e --arg id $ID '.items[] | select(.id == $id).state == "BLOCKED"' > /dev/null; do sleep 0.05; done`},
	{has: "platform run wechat", splitAt: "\n", before: `echo video > clip.mp4`, mayFailWith: "authentication_required", want: `authentication_required.*authentication_required`},
	{has: "webhelm harness execute", desktop: true, mayFailWith: "profile_busy", want: `"started".*"profile": ?"shop-watch"`},
	{has: "webhelm harness init", desktop: true, splitAt: "\n", mayFailWith: "authentication_required", want: `reports.*authentication_required`},

	{has: `{"apply": false`, skip: "it shows a result, which e2e/platforms checks"},
	{has: `{"platform": "demo"`, skip: "it shows a result, whose keys the guestbook's example checks"},
	{has: "webhelm mcp --http", skip: "it needs a second machine, which TestAnAgentOverSSH in e2e/mcp makes"},
	{has: "--browser grid", skip: "it needs a Selenium Grid; see make test-grid"},
	{has: "SHA256SUMS", skip: "it needs a release's archives; see make test-release"},
	{has: "npm install -g", skip: "it needs a release's npm packages; see make test-release"},
}

// examplePages are the site that the examples speak of. Refs count from its first control.
var examplePages = map[string]string{
	"/": `<title>Shop</title><form action=/results><input name=q aria-label=Search><button>Search</button></form>
		<a href=/invoice.txt>Invoice</a> <a href=/basket>Basket</a> <input id=city aria-label=City> <iframe src=OTHER/pay></iframe>
		<button id=empty-basket onclick="if (confirm('Empty it?')) this.after('Emptied')">Empty</button>
		<button onclick="file.click()">Attach receipt</button><input id=file type=file hidden onchange="this.after(files[0].name)">`,
	"/results":  `<h1>One result</h1><a href=/>Steel kettle</a>`,
	"/orders":   `<table id=orders><tr><th>Order<tr><td>A-1</table><a href=/orders/2>Next</a>`,
	"/orders/2": `<table id=orders><tr><th>Order<tr><td>B-2</table>`,
	"/basket":   `<h1>Your basket</h1>`,
	"/pay":      `<title>Pay</title><input aria-label="Card number">`,
	"/login":    `<form method=post action=/code><label>Password <input type=password></label></form>`,
	"/code":     `<label>Authentication code <input id=code></label>`,
	"/profile":  `<a href=/>Shop</a> <a href=/basket>Basket</a> <input id=who aria-label=Name> <button onclick="this.after('Saved ' + who.value)">Save</button>`,
}

func serveExampleSite(t *testing.T) string {
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		page, known := examplePages[r.URL.Path]
		if !known {
			http.NotFound(w, r)
			return
		}
		other := "http://" + strings.Replace(r.Host, "127.0.0.1", "localhost", 1)
		fmt.Fprint(w, "<!doctype html>"+strings.ReplaceAll(page, "OTHER", other))
	})
	routes.HandleFunc("/invoice.txt", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, "paid")
	})
	routes.Handle("/platform/", http.RedirectHandler("/login", http.StatusFound)) // as WeChat Channels does
	routes.HandleFunc("/v1/responses", answerAsAModel)
	return rig.Serve(t, routes)
}

// answerAsAModel asks which invoices are meant, emits a pipeline, and ends.
func answerAsAModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	has := func(text string) bool { return strings.Contains(string(body), text) }
	call := func(name string, arguments object) object {
		return object{"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": name, "arguments": encode(arguments)}
	}
	item := call("emitPipeline", object{"pipeline": `{"n": {"node": "declare::number", "inputs": {"value": {"type": "constant", "value": 4}}, "outputs": {"value": "value"}, "dependsOn": []}}`})
	switch {
	case has(`"function_call_output"`) || !has(`"tools"`):
		item = object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	case has("open invoices") && !has("Only this year"):
		item = call("requestUserInput", object{"question": "Which?"})
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, encode(object{"status": "completed", "output": []object{item}}))
}
