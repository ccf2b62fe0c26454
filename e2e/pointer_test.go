package e2e

import (
	"strings"
	"testing"
)

const goButton = `<button id=go onclick="note(event.isTrusted)">Go</button>`

const clickGo = `click(ref('Go')); truth()`

var clickScenes = []scene{
	{name: "half covered", also: everyMode, page: `<button onclick="note(true)" style="width:200px;height:40px">Go</button>
		<div style="position:absolute;top:0;left:0;width:160px;height:80px" onclick="note('cover')"></div>`, script: clickGo, want: `[true]`},
	{name: "transparent cover is named", page: goButton + `<div id=veil style="position:fixed;inset:0"></div>`,
		script: `
try: click('#go', timeout=0.3)
except WebhelmError as e: print(e.code, '#veil' in str(e), truth())`, want: `covered True []`},
	{name: "cover that goes away", page: goButton + `<div id=veil style="position:fixed;inset:0"></div>`,
		script: `js('setTimeout(() => veil.remove(), 300)'); click('#go', timeout=30); truth()`, want: `[true]`},
	{name: "cover that lets the pointer through", page: goButton + `<div style="position:fixed;inset:0;pointer-events:none"></div>`, script: clickGo, want: `[true]`},
	{name: "cover that appears under the pointer", also: everyMode, page: goButton + `<div id=veil hidden style="position:fixed;inset:0" onclick="note('veil')"></div>
		<script>go.onpointerover = () => veil.hidden = false</script>`, script: `print(code(click, '#go'), 'veil' in truth())`, want: `covered False`},
	{name: "behind a modal", page: goButton + `<dialog id=d><button>Close</button></dialog>`,
		script: `go = ref('Go'); js('d.showModal()'); print(code(click, go, timeout=0.3), truth()); bare(snapshot())`, want: "covered []\n- dialog:\n  - button \"Close\""},
	{name: "inert", page: `<div inert>` + goButton + `</div>`, script: `code(click, '#go', timeout=0.3)`, want: `covered`},
	{name: "aria-disabled", page: `<div role=button id=go aria-disabled=true>Go</div>`, script: `code(click, '#go', timeout=0.2)`, want: `disabled`},
	{name: "hidden", page: `<div hidden>` + goButton + `</div>`, script: `code(click, '#go', timeout=0.2), code(click, '#no', timeout=0), code(click, 'a[')`, want: `["not_visible","not_found","invalid_selector"]`},
	{name: "slides in", also: everyMode, page: `<style>@keyframes in {from {margin-left: 900px}} #go {animation: in .6s}</style>` + goButton, script: `click('#go', timeout=30); truth()`, want: `[true]`},
	{name: "pulses for ever", page: `<style>@keyframes p {to {scale: 1.1}} #go {animation: p .3s infinite alternate}</style>` + goButton, script: clickGo, want: `[true]`},
	{name: "wraps over two lines", page: `<p style="width:230px;font:16px/40px monospace">aaaa bbbb cccc dddd <a href=# onclick="note(true)">Go on</a> eeee</p>`,
		script: `click(ref('Go on')); truth()`, want: `[true]`},
	{name: "scaled and turned", page: `<div style="margin:200px;zoom:1.5;transform:rotate(35deg) scale(.6)">` + goButton + `</div>`, script: clickGo, want: `[true]`},
	{name: "round with dead corners", page: `<button onclick="note(true)" style="width:200px;height:200px;clip-path:polygon(0 0,40% 0,0 40%)">Go</button>`, script: clickGo, want: `[true]`},
	{name: "in nested scrollers", also: everyMode, page: `<div style="margin-top:2000px;height:100px;overflow:auto"><div style="margin-top:900px;width:100px;overflow:auto">
		<div style="margin-left:900px">` + goButton + `</div></div></div>`, script: clickGo, want: `[true]`},
	{name: "under a bar in the middle", page: `<div style="position:fixed;inset:25% 0;background:#ccc"></div><div style="margin:3000px 0">` + goButton + `</div>`, script: clickGo, want: `[true]`},
	{name: "taller than the window", page: `<button onclick="note(true)" style="height:5000px">Go</button>`, script: clickGo, want: `[true]`},
	{name: "no box of its own", page: `<a href=# style="display:contents" onclick="note(true)"><span style="float:left">Go</span></a>`, script: clickGo, want: `[true]`},
	{name: "card with a button in its middle", page: `<div id=card style="display:grid;place-items:center;width:300px;height:200px" onclick="note(event.target.id)"><button id=del>Delete</button></div>`,
		script: `click('#card'); truth()`, want: `["card"]`},
	{name: "image map and svg", page: `<img usemap=#m width=200 height=100 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><map name=m><area href=#e coords=150,0,200,50 alt=East onclick="note('east')"></map>
		<svg><a href=#c aria-label=Dot onclick="note('dot')"><circle cx=50 cy=50 r=9 /></a></svg>`, script: `click(ref('East')); click(ref('Dot')); truth()`, want: `["east","dot"]`},
	{name: "moved by the blur that the press causes", page: `<input id=f onblur="e.hidden=false"><p id=e hidden style="height:80px">Required</p><div>` + goButton + `</div>`,
		script: `click('#f'); ` + clickGo, want: `[true]`},
	{name: "drawn anew by the blur that the press causes", page: `<input id=f onchange="d.innerHTML += ''"><div id=d>` + goButton + `</div>`,
		script: `click('#f'); type_text('a'); click('#go'); truth()`, want: `[true]`},
	{name: "covered for a while by the blur", page: `<input id=f onblur="veil.hidden = false; setTimeout(() => veil.hidden = true, 300)">` + goButton +
		`<div id=veil hidden style="position:fixed;inset:0" onmouseup="note('veil')"></div>`, script: `click('#f'); click('#go', timeout=30); truth()`, want: `[true]`},
	{name: "disabled by the blur", page: `<input id=f onblur="go.disabled = true">` + goButton,
		script: `click('#f'); code(click, '#go'), truth()`, want: `["disabled",[]]`},
	{name: "acts when it is pressed, and the next row takes its place", page: `<input id=f>` + strings.Repeat(`<p><button onmousedown="note('gone'); parentNode.remove()">Remove</button>`, 2),
		script: `click('#f'); 'no click event' in click('p:first-of-type button')['note'], truth()`, want: `[true,["gone"]]`},
	{name: "acts when it is pressed, and goes with the blur", page: `<input id=f onblur="pick.remove()"><button id=pick onmousedown="note('picked')">Oslo</button>`,
		script: `click('#f'); 'no click event' in click('#pick')['note'], truth()`, want: `[true,["picked"]]`},
	{name: "page keeps its events", page: goButton + `<script>for (const t of ['pointerdown','pointerup']) addEventListener(t, e => e.stopImmediatePropagation(), true)</script>`, script: clickGo, want: `[true]`},
	{name: "a press that never arrives", also: everyMode, page: goButton,
		script: `hover('#go'); cdp('Input.setIgnoreInputEvents', ignore=True); code(click, '#go'), truth()`, want: `["outcome_unknown",[]]`},
	{name: "after a native list has opened", also: everyMode, page: `<select id=s><option>A<option>B</select><p style="margin-top:200px">` + goButton,
		script: `click('#s'); click('#go'); click('#s'); select_option('#s', 'B'); click('#go'); truth()`, want: `[true,true]`},
	{name: "a ring and a level line", page: `<svg width=300 height=300><g id=g onclick="note('ring')"><circle cx=99 cy=99 r=67 fill=none stroke=red /></g>
		<line id=l x1=9 x2=290 y1=250 y2=250 stroke=red stroke-width=3 onclick="note('line')" /></svg>`, script: `click('#g'); click('#l'); truth()`, want: `["ring","line"]`},
	{name: "a link to an application", also: everyMode, page: `<a href="meet-app://join/7">Join</a>` + goButton,
		script: `'"meet-app://join/7" in another application' in click('a')['note'], click('#go'), truth()`, want: `[true,{},[true]]`},
	{name: "before the first paint", also: everyMode, page: `<p>One`, more: pages{"/bare": `<div tabindex=0 style="height:99px" onclick="note('click')" onkeydown="note('key')"></div>`},
		script: `goto_url(js('origin') + '/bare'); click('div'); print(truth()); reload(); js('document.querySelector("div").focus()'); press_key('a'); truth()`, want: "['click']\n[\"key\"]"},
	{name: "double, right and at a point", also: everyMode, page: `<div id=d style="height:99px" ondblclick="note('double')" oncontextmenu="note('menu');return false" onclick="event.clientX==30&&note('xy')">x</div>`,
		script: `click('#d', clicks=2); click('#d', 'right'); click_at_xy(30, 40); truth(), code(click_at_xy, 9000, 1)`, want: `[["double","menu","xy"],"not_visible"]`},
	{name: "several matches", page: `<button>A</button><button>B</button><button hidden class=x>C</button><button class=x onclick="note(1)">D</button>`,
		script: `
try: click('button')
except WebhelmError as e: print(e.code, '"B"' in str(e))
click('.x'); truth()`, want: "ambiguous_selector True\n[1]"},
	{name: "wheel", also: everyMode, page: `<div style="height:5000px"></div>`, script: `scroll(50, 50, 400); page_info()['sy']`, want: `400`},
	{name: "scroll into view", page: `<div style="margin:3000px 0">` + goButton + `</div>`, script: `scroll_into_view('#go'); page_info()['sy'] > 2000`, want: `true`},
}

func TestClick(t *testing.T) { playScenes(t, clickScenes) }

const framed = `<body style="margin:0"><p style="margin:60px 90px"><button id=go onclick="top.postMessage(event.isTrusted, '*')">Go</button> <input aria-label=Word></p>`

var frameScenes = []scene{
	{name: "scaled, turned and far down", also: everyMode, page: `<iframe src=OTHER/f style="margin:2500px 200px;transform:rotate(20deg) scale(.7);border:20px solid;padding:9px"></iframe>`,
		more: pages{"/f": framed}, script: `click(ref('Go')); truth(1)`, want: `[true]`},
	{name: "covered from outside", page: `<iframe src=OTHER/f></iframe><div style="position:fixed;inset:0"></div>`,
		more: pages{"/f": framed}, script: `code(click, ref('Go'), timeout=0.5), truth()`, want: `["covered",[]]`},
	{name: "srcdoc and sandbox", page: `<iframe sandbox=allow-scripts srcdoc="<button onclick='top.postMessage(1,&quot;*&quot;)'>Go</button>"></iframe><iframe sandbox srcdoc="<input aria-label=Word>"></iframe>`,
		script: `click(ref('Go')); fill_input(ref('Word'), 'x'); truth(1), get_text(ref('Word'))`, want: `[[1],"x"]`},
	{name: "a frame without scripts", page: `<iframe sandbox srcdoc="<label><input type=checkbox>Tick</label>"></iframe>`,
		script: `click(ref('Tick')); 'checked' in snapshot()`, want: `true`},
	{name: "a node that moves between frames", page: `<iframe id=f></iframe><iframe id=g srcdoc="<p>Home"></iframe><button id=b onclick="top.note(1)">Go</button>`,
		script: `click(ref('Go')); js('window.moved = b; f.contentDocument.body.append(moved)'); click(ref('Go')); js('document.body.append(moved)'); click(ref('Go')); truth()`, want: `[1,1,1]`},
	{name: "written by script", page: `<iframe id=f></iframe><script>function w(t){f.contentDocument.open();f.contentDocument.write('<button onclick="top.note(1)">'+t+'</button>');f.contentDocument.close()} w('One')</script>`,
		script: `click(ref('One')); js('w("Two")'); click(ref('Two')); truth()`, want: `[1,1]`},
	{name: "css, text and js reach in", also: everyMode, page: `<p>Out</p><iframe src=OTHER/f></iframe><iframe hidden src=/f></iframe>`, more: pages{"/f": framed},
		script: `click('#go'); click('input'); type_text('ab'); press_key('c')
truth(1), get_text().split(), js('document.querySelector("input").value', target_id=iframe_target('localhost')), iframe_target('none')`, want: `[[true],["Out","Go"],"abc",null]`},
	{name: "a match in two frames", page: goButton + `<iframe src=OTHER/f></iframe>`, more: pages{"/f": framed}, script: `code(click, '#go')`, want: `ambiguous_selector`},
	{name: "frame changes site", also: everyMode, page: `<iframe id=f src=/a></iframe>`,
		more:   pages{"/a": `<a href=OTHER/b>There</a>`, "/b": `<a href=OTHER/f>Back</a>`, "/f": framed},
		script: `there = ref('There'); click(there); wait_for_text('Back'); click(ref('Back')); wait_for_text('Go'); click(ref('Go')); truth(1), code(click, there)`, want: `[[true],"stale_ref"]`},
	{name: "frame and text in a closed root", page: `<div id=h></div><script>h.attachShadow({mode:'closed'}).innerHTML = '<p>Sealed</p><iframe src=OTHER/f></iframe>'</script>`,
		more: pages{"/f": framed}, script: `wait_for_text('Sealed'); wait_for_text('Go'); click(ref('Go')); truth(1), get_text().split()`, want: `[[true],["Sealed","Go"]]`},
	{name: "closed root in a frame", page: `<iframe src=/c></iframe>`, more: pages{"/c": `<div id=h></div><script>h.attachShadow({mode:'closed'}).innerHTML = '<button id=go onclick="top.note(1)">Go</button>'</script>`},
		script: `click('#h #go'); truth()`, want: `[1]`},
}

func TestAnActionEndsWithItsFrame(t *testing.T) {
	playScenes(t, []scene{{name: "and presses nothing in the page around it", want: `["not_found",[true]]`,
		page: `<label><input type=checkbox onchange="note(checked)"> News</label>
		<iframe id=f srcdoc="<label><input type=checkbox> Terms</label><div style='position:fixed;inset:0;background:#fff8'></div>"></iframe>`,
		script: `set_checked('label=News'); js('void setTimeout(() => f.remove(), 2000)'); code(set_checked, 'label=Terms', timeout=20), truth()`}})
}

func TestFrames(t *testing.T) { playScenes(t, frameScenes, personal...) }

var dragScenes = []scene{
	{name: "by pointer events", also: everyMode, page: `<div id=a style="width:60px;height:60px;position:absolute;top:0;background:red">A</div><div id=b style="margin:300px;height:90px">B</div>
		<script>a.onpointerdown = () => { onpointermove = e => a.style.cssText += ';left:'+(e.x-30)+'px;top:'+(e.y-30)+'px'; onpointerup = e => note(document.elementsFromPoint(e.x, e.y).includes(b)) }</script>`,
		script: `drag('#a', '#b'), truth()`, want: `[{},[true]]`},
	{name: "to a target below the fold", also: everyMode, page: `<div id=a draggable=true ondragstart="event.dataTransfer.setData('t','x')">A</div>
		<div id=b style="margin-top:3000px;height:90px" ondragover="return false" ondrop="note(event.dataTransfer.getData('t'));return false">B</div>`,
		script: `drag(ref('A'), ref('B')); truth()`, want: `["x"]`},
	{name: "onto what takes no drop", page: `<div id=a draggable=true ondragend="note('end')">A</div><p id=b style="margin:99px">B</p>` + goButton,
		script: `print(code(drag, '#a', '#b')); click('#go'); truth(2)`, want: "input_rejected\n[\"end\",true]"},
	{name: "of what cannot be dragged", page: `<p id=a>A</p><p id=b style="margin:99px">B</p>`, script: `'note' in drag('#a', '#b'), code(drag, '#a', '#no', timeout=0)`, want: `[true,"not_found"]`},
}

func TestDrag(t *testing.T) { playScenes(t, dragScenes) }
