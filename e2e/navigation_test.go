package e2e

import (
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

var next = pages{"/next": `<title>Next</title><p>Arrived</p>`}

var navigationScenes = []scene{
	{name: "actions report where they led", also: everyMode, more: next,
		page: `<a href=/next?delay=300>Slow</a><a href=OTHER/next>Far</a><form action=/next><input id=q name=q></form><button onclick="history.pushState(0, '', '/spa')">Route</button><a href=/next?status=204>Stay</a>`,
		script: `
tail = lambda change: change['url'].split('/', 3)[3]
print(click(ref('Stay')), tail(click(ref('Slow'), timeout=30)), get_text(), tail(go_back()) == '')
print('localhost' in click(ref('Far'), timeout=30)['url'], page_info()['title']); go_back()
fill_input('#q', 'x'); print(tail(press_key('Enter', timeout=30))); go_back()
print(tail(click(ref('Route'))), wait_for_url('*/spa').endswith('spa'), code(wait_for_url, 'other', timeout=0))`,
		want: "{} next?delay=300 Arrived True\nTrue Next\nnext?q=x\nspa True timeout"},
	{name: "loads that fail", more: next, page: `<a href="http://127.0.0.1:1/">Dead</a>`, script: `
here = page_info()['url']
print(code(go_back), 'load_error' in click(ref('Dead')), code(goto_url, 'http://127.0.0.1:1/'), code(goto_url, 'not a url'), code(goto_url, here + 'next?delay=60000', timeout=0.5))
goto_url(here + 'next?status=404')['status'], get_text(), goto_url(here + 'next?status=404#x')['url'][-2:], reload()['status']`,
		want: "navigation_failed True navigation_failed invalid_url timeout\n[404,\"Arrived\",\"#x\",404]"},
	{name: "a link that does not answer", more: next, page: `<a href=/next?delay=60000>Slow</a>`,
		script: `here = page_info()['url']; list(click(ref('Slow'), timeout=1)), goto_url(here + 'next')['url'][-4:]`, want: `[["loading"],"next"]`},
	{name: "refs do not outlive their page", more: pages{"/next": `<button onclick="note(1)">Go</button>`}, page: goButton,
		script: `old = ref('Go'); goto_url(page_info()['url'] + 'next'); ref('Go') != old, code(click, old), truth()`, want: `[true,"stale_ref",[]]`},
	{name: "waits", page: `<p id=late hidden>Late</p><img src=/i?delay=200>`, more: pages{"/slow.txt": "x"}, script: `
print(wait_for_load(), wait_for_element('#late'), wait_for_element('#late', 0.1, True), code(wait_for_text, 'Late', timeout=0.1), wait(0))
js('void fetch("/slow.txt?delay=700").then(r => r.text()).then(() => late.hidden = false)')
print(wait_for_network_idle(timeout=30, idle_ms=200), wait_for_element('#late', 30, True), [r['status'] for r in network_requests() if 'slow' in r['url']])
js('void fetch("/slow.txt?delay=60000")'); wait_for_network_idle(timeout=1)`, want: "True True False timeout None\nTrue True [200]\nfalse"},
	{name: "an opener stays busy while its popup changes site", also: everyMode, more: next,
		page:   `<button onclick="window.open('OTHER/next', '', 'width=420,height=320'); for (const t = Date.now(); Date.now() - t < 200;); note(1)">Open</button>`,
		script: "for _ in range(4): close_tab(click('button')['new_tabs'][0])\ntruth()", want: `[1,1,1,1]`},
	{name: "popups", also: everyMode, more: next, page: `<a href=/next target=_blank>Blank</a><a href=/next?middle>Middle</a><button onclick="window.open('OTHER/next', '', 'noopener')">Open</button>`, script: `
first = current_tab()
opened = [click(ref(name), button, timeout=60)['new_tabs'] for name, button in [('Blank', 'left'), ('Open', 'left'), ('Middle', 'middle')]]
print([tab['target_id'] for tab in list_tabs()] == [first['targetId']] + sum(opened, []), current_tab() == first)
switch_tab(opened[1][0]); wait_for_text('Arrived'); close_tab()
print(current_tab() == first, len(list_tabs()))
blank = new_tab(); print(page_info()['url'], len(list_tabs(False)), ensure_real_tab() == first); js('document.title', target_id=opened[0][0])`,
		want: "True True\nTrue 3\nabout:blank 3 True\nNext"},
	{name: "the current tab closes itself", also: everyMode, more: pages{"/p": `<button onclick="window.close()">Bye</button>`}, page: `<button onclick="window.open('/p')">Open</button>` + goButton, script: `
first = current_tab()['target_id']
switch_tab(click(ref('Open'))['new_tabs'][0]); wait_for_text('Bye'); click(ref('Bye'))
while len(list_tabs()) > 1: pass
try: click('#go')
except WebhelmError as e: print(e.code, first in str(e))
switch_tab(first); truth()`, want: "tab_gone True\n[]"},
}

func TestNavigation(t *testing.T) { playScenes(t, navigationScenes, personal...) }

var dialogScenes = []scene{
	{name: "prompt", page: `<button onclick="note(prompt('Name?', 'Ada'))">Ask</button>` + goButton, script: `
ask = ref('Ask'); dialog = click(ask)['dialog']
print(dialog['type'], dialog['message'], list(page_info()), code(snapshot), code(js, '1'), code(click, '#go'), len(list_tabs()))
handle_dialog(True, 'Bo'); click(ask); handle_dialog(True); click(ask); handle_dialog(False); click('#go')
truth(), code(handle_dialog, True, timeout=0)`, want: "prompt Name? ['dialog'] dialog_open dialog_open dialog_open 1\n[[\"Bo\",\"Ada\",null,true],\"no_dialog\"]"},
	{name: "one after another, then a navigation", more: next, page: `<button onclick="alert(1); if (confirm(2)) location = '/next'">Go</button>`,
		script: `click(ref('Go')); handle_dialog(True)['dialog']['type'], handle_dialog(True)['url'][-4:]`, want: `["confirm","next"]`},
	{name: "before unload", more: next, page: `<a href=/next>Leave</a><script>onbeforeunload = e => e.preventDefault()</script>`, script: `
print(click(ref('Leave'))['dialog']['type'], handle_dialog(False), get_text())
goto_url(page_info()['url'] + 'next')['dialog']['type'], handle_dialog(True)['url'][-4:], get_text()`, want: "beforeunload {} Leave\n[\"beforeunload\",\"next\",\"Arrived\"]"},
	{name: "while loading, from a timer, a select and a frame", more: pages{"/a": `<script>alert('load')</script><select id=s onchange="alert('select')"><option>A<option>B</select><iframe src=OTHER/f></iframe>`,
		"/f": `<button onclick="alert('frame')">In</button>`}, page: `x`, script: `
print(goto_url(page_info()['url'] + 'a')['dialog']['message']); handle_dialog(True); wait_for_load()
print(select_option('#s', 'B')['dialog']['message']); handle_dialog(True)
print(click(ref('In'))['dialog']['message']); handle_dialog(True)
js('setTimeout(alert, 200)'); print(code(wait_for_text, 'never', timeout=30)); handle_dialog(True)`, want: "load\nselect\nframe\ndialog_open\n{}"},
}

func TestDialogs(t *testing.T) { playScenes(t, dialogScenes, everyMode...) }

var scriptScenes = []scene{
	{name: "values", page: `x`, script: `
print(js('[NaN, -Infinity, 2n ** 70n, {a: undefined, b: new Date(0), c: new Set([1])}, "\\u{1F600}", null]'), js('undefined'))
print(js('Promise.resolve(1)'), js('const a = 2; return a'), js('await Promise.resolve(3)'), js('const b = await Promise.resolve(4); b'), js('let c = 5; c'), js('let c = 6; c'), js('{a: 7, b: 8}'))
js('(() => { const o = {}, s = [1]; o.o = o; o.a = s; o.b = s; return o })()')`,
		want: "[nan, -inf, 1180591620717411303424, {'b': '1970-01-01T00:00:00.000Z', 'c': [1]}, '😀', None] None\n1 2 3 4 5 6 {'a': 7, 'b': 8}\n" + `{"o":"[circular]","a":[1],"b":[1]}`},
	{name: "errors run nothing twice", page: `x`, script: `
[code(js, source) for source in ['note(1); JSON.parse("{")', 'note(2); eval("return")', 'Promise.reject("no")', '1 +']], truth(), code(js, 'new Promise(() => {})', timeout=0.1)`,
		want: `[["js_error","js_error","js_error","js_error"],[1,2],"timeout"]`},
	{name: "five megabytes each way", page: `x`, script: `big = 'é' + 'x' * 5_000_000; js(json.dumps(big) + ' + "!"', timeout=60) == big + '!'`, want: `true`},
	{name: "console, events and raw calls", page: `<script>console.warn('early', {a: 1}); setTimeout(() => { throw new Error('late') })</script>`, more: pages{"/t.txt": "plain"}, script: `
js('new Promise(r => setTimeout(r, 20))'); print(console_messages())
drain_events(); cdp('Page.disable'); reload(); print('Page.loadEventFired' in [e['method'] for e in drain_events()])
own = cdp('Target.attachToTarget', targetId=current_tab()['target_id'], flatten=True)['sessionId']
print(cdp('Runtime.evaluate', session_id=own, expression='6 * 7')['result']['value'], code(cdp, 'No.such'))
here = page_info()['url']; http_get(here + 't.txt'), code(http_get, here + 'missing')`,
		want: "[{'type': 'warning', 'text': 'early {a: 1}'}, {'type': 'error', 'text': 'Uncaught Error: late'}]\nTrue\n42 cdp_error\n[\"plain\",\"http_error\"]"},
}

func TestScripts(t *testing.T) { playScenes(t, scriptScenes, personal...) }

func TestSearchThePythonDocs(t *testing.T) {
	t.Parallel()
	rig.InModes(t, rig.HeadlessAnd(), func(t *testing.T, h *rig.Home) {
		s := h.Start(rig.PythonDocs(t) + "/")
		s.Exec(prelude)
		s.Expect(`
fill_input(ref('Quick search'), 'zipapp')
assert 'search.html?q=zipapp' in press_key('Enter', timeout=30)['url']
wait_for_text('Search finished', timeout=60)
print(click(ref('zipapp'), timeout=30)['url'].split('/')[-1])
get_text('h1')`, "zipapp.html#module-zipapp\nzipapp — Manage executable Python zip archives")
	})
}
