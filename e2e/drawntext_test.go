package e2e

import "testing"

// readers prints whether each text is in what each reader gives.
const readers = `
def everywhere(*texts, absent=()):
    for read in (get_text, get_markdown, lambda: look(all=True)):
        got = read()
        print(all(t in got for t in texts) and not any(t in got for t in absent) or got)
`

func TestReadingGivesWhatAPersonReads(t *testing.T) {
	const thrice = "True\nTrue\nTrue"
	playScenes(t, []scene{
		{name: "raised, lowered and struck text", page: `<style>.up{position:relative;top:-.5em;font-size:60%} .old{text-decoration:line-through}</style>
			<p>£7<span class=up>45</span>, 2<sup>-8</sup>, 11<sub>2</sub>, the 3<sup>rd</sup>, H<sub>2</sub>O and <b>4</b>56</p>
			<p><a href=#buy>Lamp <s>£<b>90</b></s> £60</a></p><table><tr class=old><td>Void<td>5<sup>3</sup></table>`,
			script: readers + `everywhere('£7^45, 2^-8, 11_2, the 3rd, H2O and', '~~Void~~', '~~£', '~~ £60', absent=['^56', '~~~']); get_table()`,
			want:   thrice + "\n" + `[["~~Void~~","~~5^3~~"]]`},
		{name: "text from style sheets", page: `<style>.debit::before{content:"-"} [data-unit]::after{content:" " attr(data-unit)}
			.icon::before{content:"home";font-family:"Some Icons"} .tip::after{content:"Hint";opacity:0} .crumb::after{content:"»"}
			body{counter-reset:part 4} h2::before{counter-increment:part;content:"Part " counter(part, upper-roman) ": "}</style>
			<h2>Loads</h2><h2>Limits</h2><p><i class=icon></i><span class="tip crumb">Yard</span></p><table><tr><td class=debit data-unit=kg>12</table>`,
			script: readers + `everywhere('Part V: Loads', 'Part VI: Limits', '-12 kg', absent=['home', 'Hint', '»']); get_table()`,
			want:   thrice + "\n" + `[["-12 kg"]]`},
		{name: "list numbers", page: `<ol reversed start=9><li>nine<li><p>eight</p><li value=2>two</ol><ol type=a><li hidden>x<li>first</ol><ol start=4><li>four</ol><ul><li>dot</ul>`,
			script: readers + `everywhere('9. nine', '8. eight', '2. two', 'a. first', '4. four', absent=['. dot'])`, want: thrice},
		{name: "sections that are drawn late", page: `<p>Top</p><div style="height:9000px"></div><section style="content-visibility:auto"><p>Far <b>below</b></p><p hidden>No</p></section>`,
			script: `print(get_text())`, want: "Top\n\nFar below"},
		{name: "a feed that is drawn in part", page: `<div style="height:150px;overflow:auto"><div style="height:9000px"><p>One<p>Two<p>Three<p>Four<p>Five</div></div>`,
			script: readers + `everywhere('more is drawn here')`, want: thrice},
		{name: "space between rows", page: `<table id=t style="border-spacing:0 24px"></table><script>t.innerHTML = '<tr><td>Pear'.repeat(80)</script>`,
			script: `print('drawn' in get_markdown() + get_text(), len(get_table()))`, want: "False 80"},
	})
}
