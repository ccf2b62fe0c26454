package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// virtualGrid draws six of its hundred rows. With indexed, it tells their places and their number.
func virtualGrid(id string, indexed bool) string {
	return fmt.Sprintf(`<div role=grid id=%[1]s style="height:200px;overflow:auto"><div style="height:4000px;position:relative"></div></div><script>{
		const grid = document.getElementById('%[1]s'), indexed = %[2]t
		if (indexed) grid.ariaRowCount = 100;
		(grid.onscroll = () => { const first = grid.scrollTop / 40 | 0
			grid.firstChild.innerHTML = Array.from({length: Math.min(6, 100 - first)}, (_, i) => first + i).map(n => '<div role=row ' + (indexed ? 'aria-rowindex=' + (n + 1) : '') +
				' style="position:absolute;top:' + n * 40 + 'px"><span role=gridcell>' + (n >> 1) + '</span></div>').join('') })()
	}</script>`, id, indexed)
}

// pixels gives scripts picture(), which returns a screenshot's size and the colours down its middle.
const pixels = `
import base64
def picture(**options):
    data = base64.b64encode(open(capture_screenshot(**options), 'rb').read()).decode()
    return js("""const image = new Image(); image.src = 'data:image/png;base64,%s'; await image.decode()
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d'); pen.drawImage(image, 0, 0)
      const column = pen.getImageData(image.width >> 1, 0, 1, image.height).data, seen = new Set()
      for (let i = 0; i < column.length; i += 4) seen.add(column.slice(i, i + 3).join())
      return {size: [image.width, image.height], colours: [...seen]}""" % data)
`

const tallContent = `<div style="height:2500px;background:#f00"></div><div id=end style="height:300px;background:#00f"></div>`

var readingScenes = []scene{
	{name: "markdown", page: `<h1>Title</h1><p>A <b>bold</b> <a href="/x?a=1&b=2">link</a><span hidden>no</span><input type=password value=no><ol start=3><li>One<li>Two</ol>
		<table><tr><th>A<th>B<tr><td colspan=2><p>x|y<p>z</table><pre><code class=language-py>if a &lt; b:` + "\n\n    go()" + `</code></pre>
		<div id=host></div><iframe src=OTHER/inner></iframe><script>host.attachShadow({mode: 'closed'}).innerHTML = '<h2>Shadow</h2>'</script>`,
		more: pages{"/inner": `<p>Framed`}, script: `wait_for_load(); get_markdown().replace(page_info()['url'], 'BASE/')`,
		want: "# Title\n\nA **bold** [link](BASE/x?a=1&b=2)\n\n3. One\n4. Two\n\n| A | B |\n|---|---|\n| x\\|y z | x\\|y z |\n\n```py\nif a < b:\n\n    go()\n```\n\n## Shadow\n\nFramed"},
	{name: "a long manual", page: `<main id=m></main><footer>Foot</footer><div id=host></div><script>host.attachShadow({mode: 'open'}).innerHTML = '<b>widget</b>'
		for (let i = 0; i < 100; i++) m.insertAdjacentHTML('beforeend', '<h2>step' + i + '()</h2><h3>Use</h3><pre>for x in y:\n    run(' + i + ')</pre>')</script>`, script: `
print('\n    run(7)\n' in get_text(), code(get_markdown, section='nowhere'), code(get_markdown, start=10**6), 'Foot' in get_markdown(section='step99'))
read, start = '', 0
while cut := re.fullmatch(r'(?s)(.*)\n… cut, .*start=(\d+)', part := get_markdown(max_chars=2000, start=start)):
    assert len(part) <= 2000
    read, start = read + cut[1], int(cut[2])
print(start > 0, read + part == get_markdown(), get_markdown(section='STEP7()'))`,
		want: "True not_found invalid_argument False\nTrue True ## step7()\n\n### Use\n\n```\nfor x in y:\n    run(7)\n```"},
	{name: "tables", page: `<table><thead><tr><th>Name<th colspan=2>Staff<tbody><tr><td rowspan=2>ann<td><img alt=True src=data:,><td><input value=7><input type=password value=no>
		<tr hidden><td>no</tbody><tr><td><i class="fa fa-trash"></i><td><input type=checkbox checked><td><select><option>a<option selected>b</select></table>`,
		script: `get_table(), get_table(max_rows=2)[2:], code(get_table, max_rows=0)`,
		want:   `[[["Name","Staff","Staff"],["ann","True","7"],["trash","checked","b"]],[["… cut at 2 of 3 rows; raise max_rows for the rest"]],"invalid_argument"]`},
	{name: "virtual grids", page: virtualGrid("indexed", true) + virtualGrid("bare", false), script: `
js('bare.scrollTop = 1000; new Promise(requestAnimationFrame)')
[get_table(grid) == [[str(n // 2)] for n in range(100)] for grid in ['#indexed', '#bare']], js('bare.scrollTop'), get_table('#indexed', 9)[9:], 'get_table()' in get_markdown('#bare')`,
		want: `[[true,true],1000,[["… cut at 9 of 100 rows; raise max_rows for the rest"]],true]`},
	{name: "a frameset", page: `<frameset cols="200,*"><frame src=/menu><frame src=OTHER/orders></frameset>`, more: pages{"/menu": `Menu`, "/orders": `<h1>Orders</h1>`},
		script: `wait_for_load(); get_text(), get_markdown()`, want: `["Menu\nOrders","Menu\n\n# Orders"]`},
	{name: "request bodies", page: `<form id=f><input name=user value=ann><input type=password name=q7></form><button onclick="send()">Send</button><script>
		async function send() { const data = new FormData(f); f.remove()
			for (const body of [new URLSearchParams(data), JSON.stringify(Object.fromEntries(data)), data]) await fetch('/no.txt?status=422', {method: 'POST', body}).then(r => r.text())
			note('sent') }</script>`, more: pages{"/no.txt": `{"qty":"must be a number","token":"t"}`}, script: `
fill_input('[name=q7]', 'hünter 2&'); click('button'); truth(1); wait_for_network_idle(idle_ms=50)
form, as_json, multipart = [network_request(r['id']) for r in network_requests() if r.get('status') == 422]
print(form['request_body'], as_json['request_body'], re.findall(r'\r\n\r\n(.*)\r', multipart['request_body']), form['body'], code(network_request, 9999))
network_request(form['id'], max_chars=9, start=2)['body']`,
		want: `user=ann&q7=*** {"user":"ann","q7":"***"} ['ann', '***'] {"qty":"must be a number","token":"***"} not_found` + "\nqty\":\n… cut, of 40 characters; go on with start=7"},
	{name: "a password typed by keys, after its page has gone", page: `<form method=post action=/in><input type=password name=z><input name=u value=ann><button>Go</button></form>`,
		more: pages{"/in": `Welcome`}, script: `
click('[name=z]'); [press_key(key) for key in 'abcde']; press_key('Enter'); wait_for_text('Welcome')
[network_request(r['id'])['request_body'] for r in network_requests() if r['method'] == 'POST']`, want: `["z=***&u=ann"]`},
	{name: "console objects", page: `<script>const loop = {why: {retry: false, at: [1, new Map([['k', null]])]}, get x() { note('called') }}; loop.self = loop; console.error('failed', loop)</script>`,
		more: pages{"/next": `<script>console.log('next')</script>`}, script: `
first = console_messages()[0]; called = truth(); goto_url(page_info()['url'] + 'next')
first['text'], called, [m.get('earlier_page') for m in console_messages()]`,
		want: `["failed {why: {retry: false, at: [1, {k: null}]}, x: [getter], self: [circular]}",[],[true,null]]`},
	{name: "a full picture of a pane", page: `<body style="margin:0"><div style="position:fixed;inset:0;display:flex;flex-direction:column"><header style="flex:0 0 50px"></header>
		<main id=m style="overflow:auto">` + tallContent + `</main></div>`, script: pixels + `
js('m.scrollTop = 70'); height = js('m.offsetHeight'); whole, end = picture(full=True), picture(selector='#end')
whole['size'][1], whole['colours'], end['size'][1], end['colours'], js('m.scrollTop'), js('m.offsetHeight') == height`,
		want: `[2850,["255,255,255","255,0,0","0,0,255"],300,["0,0,255"],70,true]`},
	{name: "a full picture of a frame", page: `<body style="margin:0"><iframe src=/inner style="border:0;width:100%;height:100vh;display:block"></iframe>`,
		more: pages{"/inner": `<body style="margin:0">` + tallContent}, script: pixels + `
wait_for_load(); picture(full=True)['colours'], picture(selector='#end')['colours'], js('frames[0].scrollY')`, want: `[["255,0,0","0,0,255"],["0,0,255"],0]`},
	{name: "a picture with refs", page: `<button style="width:100%;height:50px">Go</button>`, script: pixels + `
before = snapshot(); js('new MutationObserver(() => note("changed")).observe(document, {subtree: true, childList: true, attributes: true})')
marked = lambda **options: any(int(c.split(',')[0]) > int(c.split(',')[1]) + 50 for c in picture(**options)['colours'])
marked(), marked(refs=True), truth(), snapshot() == before`, want: `[false,true,[],true]`},
}

func TestReading(t *testing.T) { playScenes(t, readingScenes) }

func TestALegacyCharsetReadsTheSameEveryWay(t *testing.T) {
	t.Parallel()
	origin := rig.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=Shift_JIS")
		fmt.Fprint(w, "\x8e\x9e\x8d\x8f\x95\x5c")
	}))
	rig.InModes(t, rig.HeadlessAnd(rig.Personal), func(t *testing.T, h *rig.Home) {
		h.For(t).Start(origin).Expect(`print(get_text(), get_markdown(), http_get(page_info()['url']))`, "時刻表 時刻表 時刻表")
	})
}

// The PDF is printed by Chrome, so it has compressed streams and embedded fonts.
func TestAPDFInATab(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(rig.Personal), func(t *testing.T, h *rig.Home) {
		printed := filepath.Join(t.TempDir(), "printed.pdf")
		site := http.NewServeMux()
		site.Handle("/", pages{"/": `<script>document.cookie = 'member=1'</script><p style="break-after:page">Amount due 412 €</p><a href=/bill>Zoë's bill</a>`})
		site.HandleFunc("/bill", func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("member"); err != nil {
				http.Error(w, "log in", http.StatusForbidden)
				return
			}
			w.Header().Set("Cache-Control", "no-store")
			http.ServeFile(w, r, printed)
		})
		s := h.For(t).Start(rig.Serve(t, site))
		s.Expect(fmt.Sprintf(`save_pdf(%q); click('a'); print(get_text()); print(get_markdown(section='Page 2'))`, printed),
			"(page 1)\nAmount due 412 €\n\n(page 2)\nZoë's bill\nZoë's bill")
		file, err := os.ReadFile(printed)
		if err != nil {
			t.Fatal(err)
		}
		s.Expect(fmt.Sprintf(`import base64; base64.b64encode(open(save_pdf(%q), 'rb').read()).decode()`, printed+".copy"), base64.StdEncoding.EncodeToString(file))
	})
}

func TestAPDFIsIssuedOnce(t *testing.T) {
	t.Parallel()
	var issued atomic.Int32
	site := http.NewServeMux()
	site.HandleFunc("/ticket", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		fmt.Fprintf(w, `%%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Title(Seat %d)>>endobj
trailer<</Root 1 0 R>>
%%%%EOF`, issued.Add(1))
	})
	s := rig.Shared(t, rig.Headless).Start(rig.Serve(t, site) + "/ticket")
	s.Expect(fmt.Sprintf(`print('Seat 1' in open(save_pdf(%q)).read())`, filepath.Join(t.TempDir(), "ticket.pdf")), "True")
	if n := issued.Load(); n != 1 {
		t.Errorf("the site issued %d tickets", n)
	}
}

func TestAVeryTallScreenshot(t *testing.T) {
	playScenes(t, []scene{{name: "is scaled down", page: `<body style="margin:0"><div style="height:80000px">Top</div>`, want: "[16000,16000]",
		script: `[int.from_bytes(open(capture_screenshot(full=True), 'rb').read()[20:24], 'big') for _ in range(2)]`}})
}
