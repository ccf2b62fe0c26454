package e2e

import "testing"

// pager draws pages of rows, and has a copy of its control above and below. Turn is the control's script.
func pager(pages, turn string) string {
	return `<p><button onclick=turn()>Next</button></p><table><thead><tr><th>Part<tbody id=rows></table><p><button onclick=turn()>Next</button> <span id=at></span></p>
	<script>const pages = ` + pages + `; let page = 0
	function draw() { rows.innerHTML = pages[page].map(text => text == 'Part' ? '<tr><th>Part' : '<tr><td>' + text).join(''); at.textContent = 'Page ' + (page + 1) }
	async function turn() { ` + turn + ` }
	draw()</script>`
}

func TestGettingAllRows(t *testing.T) {
	const column = `print(*[row[0] for row in get_table(next='text=Next')])`
	playScenes(t, []scene{
		{name: "by request, with equal pages and a repeated header", more: pages{"/rows": "[]"}, script: column, want: "Part a a b b c",
			page: pager(`[['a', 'Part', 'a'], ['b'], ['b'], ['c']]`, `await fetch('/rows?delay=200'); page++; draw()
				for (const button of document.querySelectorAll('button')) button.disabled = page == 3`)},
		{name: "wraps round", page: pager(`[['a'], ['b']]`, `page = 1 - page; draw()`), script: column, want: "Part a b"},
		{name: "a request fails", page: pager(`[['a']]`, `await fetch('/rows?status=500')`), more: pages{"/rows": "[]"},
			script: `rows = get_table(next='text=Next'); print(rows[:2], rows[2][0][0], '500' in rows[2][0])`, want: "[['Part'], ['a']] … True"},
		{name: "max_rows", page: pager(`[['a', 'b'], ['c', 'd'], ['e']]`, `page++; draw()`),
			script: `print(*[row[0][:10] for row in get_table(max_rows=4, next='text=Next')], js('page'))`, want: "Part a b c … cut at 4 1"},
		{name: "by links and a ref, into a file", page: `<table><tr><th>Sum<tr><td>-5</table><a href=/2>Next</a>`,
			more:   pages{"/2": `<table><tr><th>Sum<tr><td>=1+1</table><a href=/3>Next</a>`, "/3": `<table><tr><th>Sum<tr><td>a, b</table><a href=/>Next steps</a>`},
			script: `import re; get_table(next=re.search(r'\[(e\d+) link', look())[1], path='sums/all.csv'); print(*open('sums/all.csv', encoding='utf-8-sig').read().splitlines(), sep='|')`,
			want:   `Sum|-5|'=1+1|"a, b"`},
		{name: "load more", page: `<table id=t><tr><td>a</table><button onclick="t.insertRow().insertCell().append('a'); if (t.rows.length == 3) this.remove()">More</button>`,
			script: `get_table(next='text=More')`, want: `[["a"],["a"],["a"]]`},
		{name: "loads on scrolling", more: pages{"/rows": "[]"}, script: `print(len(get_table()), js('scrollY'))`, want: "180 0",
			page: `<table id=t></table><p id=end>End</p><script>const add = () => { for (let i = 0; i < 60; i++) t.insertRow().insertCell().append(t.rows.length) }
				add(); new IntersectionObserver(([seen]) => seen.isIntersecting && t.rows.length < 180 && fetch('/rows?delay=100').then(add)).observe(end)</script>`},
		{name: "placeholders", script: `print(get_table() == [[str(n)] for n in range(20)])`, want: "True",
			page: `<div id=pane style="height:200px;overflow:auto"><div style="height:800px"><table id=t style="position:relative;border-spacing:0"></table></div></div><script>let known = 8
				function draw() { const first = pane.scrollTop / 40 | 0, rows = Array.from({length: Math.min(6, 20 - first)}, (_, i) => first + i)
					if (rows.at(-1) >= known) setTimeout(() => { known = 20; draw() }, 700)
					t.style.top = first * 40 + 'px'; t.innerHTML = rows.map(n => '<tr style="height:40px"><td>' + (n < known ? n : 'Loading rows…')).join('') }
				pane.onscroll = draw; draw()</script>`},
	})
}
