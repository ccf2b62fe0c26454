package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

func controlRows(controls int) string {
	var page strings.Builder
	for row := range controls / 4 {
		fmt.Fprintf(&page, `<p id=r%[1]d><a href="#r%[1]d">Item %[1]d</a> <input aria-label="Note %[1]d"> <label><input type=checkbox>Pick %[1]d</label> <button>Save %[1]d</button>`, row)
	}
	return page.String()
}

const longTable = `<h1>Orders</h1><table id=t></table><button>Next page</button><script>
	const draw = () => t.innerHTML = Array.from({length: 800}, (_, i) => '<tr><td>Order ' + i + '<td id=s' + i + '>' + (i == window.paid ? 'paid' : 'due') + '<td><button>Pay</button>').join(''); draw()</script>`

// What a budget leaves out is not named, and what becomes of it is still told.
func TestBudgets(t *testing.T) {
	rows := controlRows(1600)
	playScenes(t, []scene{
		{name: "a cut snapshot is the start of the whole", page: rows, script: `
*cut, notice = snapshot(max_chars=2000).splitlines()
print(js('document.querySelectorAll("[data-ref]").length') < 200)
more, enough = map(int, re.findall(r'\d+', notice))
whole = snapshot(max_chars=enough).splitlines()
whole[:len(cut)] == cut, len(whole), len(cut) + more`, want: "True\n[true,1600,1600]"},
		{name: "changes past a snapshot's cut", skipNames: true, page: rows, script: `
snapshot(max_chars=2000); print(snapshot(changes=True)); snapshot(max_chars=2000)
js('r300.querySelector("input").value = "late"; r310.querySelector("a").remove(); r320.lastElementChild.disabled = true')
bare(snapshot(changes=True))`, want: `(no changes)
- textbox "Note 300" value="late"
- button "Save 320" disabled
gone: control "Item 310"`},
		{name: "changes far from a look's window", skipNames: true, page: `<style>.off #r330 {display:none} .on #late {display:inline} #late {display:none}</style>` + rows + `<p>The <b id=late>bitter</b> end`, script: looking + `
first = seen(); print('Item 0' in first, 'Item 399' in first, 'more lines' in first, js('document.querySelectorAll("[data-ref]").length') < 800); print(seen())
js('r300.querySelector("input").value = "late"'); print(seen())
js('document.body.className = "off on"'); print(seen())
js('r340.insertAdjacentHTML("beforeend", "<b style=position:fixed;top:0;right:0>Floating</b>")'); print('Floating' in seen())
js('r250.scrollIntoView()'); after = seen(); print('Item 250' in after, 'Item 240' in after, 'gone' in after, seen())
js('scrollTo(0, 0)'); seen()`, want: `True False True True
(no change)
[link "Item 300"] [textbox "Note 300" value="late"] [checkbox "Pick 300"] [button "Save 300"]
The bitter end
! gone: Item 330 Pick 330 Save 330
True
True False False (no change)
(no change)`},
		{name: "smooth scrolling is waited for", skipNames: true, page: `<style>html {scroll-behavior: smooth}</style>` + rows, script: `
look(); press_key('End'); print('Item 399' in look(timeout=30)); js('r250.scrollIntoView(); new Promise(r => onscroll = r)'); 'Item 250' in look(timeout=30)`, want: "True\ntrue"},
		{name: "what floats is seen wherever it stands", skipNames: true, page: rows + `<div><p>End<p style="position:fixed;top:0;right:0;pointer-events:none">Cookies?</div>`,
			script: `'Cookies?' in look(), 'Item 399' in look(find='Item 399')`, want: "[true,true]"},
		{name: "a long table that is built anew", page: longTable, script: looking + `
first = seen(); print('Next page' in first, 'Order 700' in first, len(re.findall(r'Order \d', first)) + int(re.search(r'(\d+) more rows', first)[1]))
js('draw()'); print(seen()); js('paid = 700; draw()'); print(seen().splitlines()[0])
enough = int(re.search(r'max_chars=(\d+)', look(all=True))[1]); len(re.findall(r'Order \d', look(all=True, max_chars=enough))), seen()`,
			want: "True False 800\n(no change)\nOrder 700|paid|[button \"Pay\"]\n[800,\"(no change)\"]"},
		{name: "a dialog over a large page", skipNames: true, page: rows + `<div id=v hidden style="position:fixed;inset:0;background:#fff8">Sure?</div>`, script: looking + `
seen(); js('v.hidden = false'); print(seen()); js('v.hidden = true; r300.append(" done")'); seen()`,
			want: "! this blocks the page:\nSure?\n! what blocked the page has closed\n" + `[link "Item 300"] [textbox "Note 300"] [checkbox "Pick 300"] [button "Save 300"] done`},
	})
}

// A look within an element passes over nothing.
func TestPassingOverBlocksChangesNoLine(t *testing.T) {
	t.Parallel()
	docs := rig.PythonDocs(t)
	s := rig.Shared(t, rig.Headless).Start("")
	s.Exec(prelude + looking + `
def shown(**options):
    return [line.strip() for line in seen(**options).splitlines() if not re.match(r' *…|!|.*…$', line)]`)
	more := rig.ForRelease("/library/stdtypes.html", "/genindex-P.html", "/library/os.html#os.walk")
	for _, path := range append(more, "/library/stdtypes.html#str.split", "/py-modindex.html") {
		s.Expect("goto_url('about:blank'); goto_url('"+docs+path+`')
some, whole = shown(all=True), shown(within='html', max_chars=10**7)
len(some) > 12 and some[:12] == shown(within='html')[:12], [line for line in some if line not in whole]`, "[true,[]]")
	}
}
