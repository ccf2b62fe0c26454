package e2e

import (
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// Every scene and widget compares its page's names too. These pages cross each way of naming with each kind of content.
func TestPlainNamesAreChromes(t *testing.T) {
	t.Parallel()
	holders := []string{
		`<a href=#>%</a>`, `<a href=# title=Tip>%</a>`, `<a href=# role=doc-noteref>%</a>`, `<a href=# style="display:flex">%</a>`, `<button>%</button>`,
		`<button aria-haspopup=menu>%</button>`, `<button aria-haspopup=listbox aria-pressed=true>%</button>`, `<div role=button>%</div>`, `<span role=tab>%</span>`,
		`<li role=switch>%</li>`, `<h2>%</h2>`, `<div onclick=1>%</div>`, `<span onclick=1 style=display:list-item>%</span>`, `<nav>%</nav>`, `<form>%</form>`, `<div role=dialog>%</div>`,
		`<label>%<input></label>`, `<label><input type=checkbox>%</label>`, `<label>a<select><option>b</select>%</label>`, `<label for=ID>%</label><button id=ID>Own</button>`,
		`<label for=ID>%</label><textarea id=ID placeholder=Hint></textarea>`, `<span id=ID>%</span><input aria-labelledby=ID aria-label=Other>`,
		`<div id=ID>%</div><a href=# aria-labelledby="ID title">Own</a>`,
	}
	contents := []string{
		``, ` Two  words `, `a<b>b</b>c`, `a <span> b </span>c`, `a<div>b</div>c`, `<p>a</p><p>b</p>`, `a<br>b`, `a<span style="display:inline-block">b</span>`,
		`a <span hidden>b</span> c`, `a<span hidden>b</span>c`, `a <span style="visibility:hidden">b</span>`, `<span aria-hidden=true>×</span> a`, `<span aria-label=b>c</span>`,
		`<img alt=Logo src="data:,"> a`, `<img alt="" src="data:,">a`, `<img title=Logo src="data:,">`, `<svg width=9 height=9><path d=M0,0h9 /></svg>a`, `<svg><title>Icon</title></svg>`,
		`<i class=glyph></i> a`, `<i class=worded></i> a`, `<span style="text-transform:uppercase">a</span>`, `<span title=Tip></span>`, `<code><span>a</span></code>()`,
		`<span style="float:left">a</span>b`, `a<span style="position:absolute">b</span>`, `a<sup>2</sup>`, `<abbr>a</abbr>&nbsp;b`, `<q>a</q>`, `a<span></span>b`, `<span style="display:contents">a</span> b`,
	}
	page := `<style>.glyph::before{content:"\e900"} .worded::after{content:"New"}</style><h1 id=title>Names</h1>
		<input><input title=a><input placeholder=a><input title=a placeholder=b><input aria-label=" " placeholder=a><input type=search aria-label=a title=b>
		<input type=submit><input type=submit value=Go><input type=button value=Go title=a><input type=number placeholder=1><input type=range title=a><input list=l aria-label=a>
		<input type=password placeholder=a><input type=radio value=a><select title=a><option>b</select><select multiple></select><dialog open aria-label=a></dialog>`
	for h, holder := range holders {
		for c, content := range contents {
			page += "<section>" + strings.NewReplacer("%", content, "ID", string(rune('a'+h))+"-"+strings.Repeat("x", c)).Replace(holder) + "</section>"
		}
	}
	docs := rig.PythonDocs(t)
	s := rig.Shared(t, rig.Headless).Start("")
	leastPlain := map[string]int{serve(t, pages{"/": page}): 500, docs + "/library/zipapp.html": 40}
	if rig.Exhaustive() {
		// Chrome takes minutes to name all of these.
		leastPlain[docs+"/library/stdtypes.html"], leastPlain[docs+"/genindex-P.html"] = 900, 3000
	}
	for url, least := range leastPlain {
		s.Exec("goto_url('" + url + "')")
		if compared := s.CompareNames(t); compared < least {
			t.Errorf("%s: only %d names were plain", url, compared)
		}
	}
}

func TestAPlainPageNeedsNoTree(t *testing.T) {
	playScenes(t, []scene{{name: "until a name is not plain", page: `<button id=b>Go</button><script>b.onclick = () => b.innerHTML = '<q>On</q>'</script>`, script: `
def tree_is_on():
    return code(cdp, 'Accessibility.getRootAXNode') == 'ok'
go = ref('Go'); print(tree_is_on()); click(go); print(bare(snapshot())); tree_is_on()`, want: "False\n- button \"“On”\"\ntrue"}}, personal...)
}
