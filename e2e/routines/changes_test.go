package routines

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/e2e/rig"
)

// stock is a page on which every control reports its true purpose. A change edits it before it is drawn.
type stock struct {
	random  *rand.Rand
	items   []item
	columns []string
	owners  []string
	// remove and save are the buttons' markup, with %s for their attributes. Field is the label's text.
	remove, save, field string
	// cell and section wrap each cell's content and each part of the page.
	cell, section string
	before, after string
	reversed      bool
}

type item struct{ name, price, fits string }

func newStock(seed uint64) *stock {
	return &stock{
		random: rand.New(rand.NewPCG(seed, 25)), columns: []string{"Item", "Price", "Fits", ""}, owners: []string{"Ann Lee", "Bob Stone", "Cy Young"},
		items:  []item{{"Kettle", "30", "Stove"}, {"Radio", "45", "Shelf"}, {"Lamp", "12", "Desk"}, {"Fan", "20", "Window"}},
		remove: `<button %s>Remove</button>`, save: `<button %s>Save</button>`, field: "Title", cell: "%s", section: "%s",
	}
}

func (s *stock) attributes(event, truth string) string {
	return fmt.Sprintf(`id=c%d class=k%d %s="did.push(%s)"`, s.random.Int(), s.random.Int(), event, truth)
}

func (s *stock) button(markup, truth string) string {
	return fmt.Sprintf(markup, s.attributes("onclick", "'"+truth+"'"))
}

func (s *stock) html() string {
	table := "<table><tr><th>" + strings.Join(s.columns, "<th>")
	for _, it := range s.items {
		table += fmt.Sprintf("<tr id=row_%d>", s.random.IntN(9))
		for _, column := range s.columns {
			content := map[string]string{"Item": it.name, "Price": it.price, "Fits": it.fits, "Added": "Today", "": s.button(s.remove, "remove "+it.name)}[column]
			table += "<td>" + fmt.Sprintf(s.cell, content)
		}
	}
	cards := "<ul>"
	for _, it := range s.items {
		cards += "<li><h3>" + it.name + "</h3>" + fmt.Sprintf(s.cell, `<label><input type=checkbox `+s.attributes("onchange", "'watch "+it.name+"'")+`> Watch</label>`)
	}
	parts := []string{
		table + "</table>", cards + "</ul>",
		`<label>` + s.field + ` <input ` + s.attributes("oninput", "'title'") + `></label>`,
		`<label>Owner <select ` + s.attributes("onchange", "this.value") + `><option><option>` + strings.Join(s.owners, "<option>") + `</select></label>`,
		s.button(s.save, "save"),
	}
	if s.reversed {
		slices.Reverse(parts)
	}
	html := `<script>did = []</script>` + s.before
	for _, part := range parts {
		html += fmt.Sprintf(s.section, part)
	}
	return html + s.after
}

func (s *stock) insert(added item) { s.items = slices.Insert(s.items, s.random.IntN(2), added) }

func (s *stock) without(name string) {
	s.items = slices.DeleteFunc(s.items, func(it item) bool { return it.name == name })
}

func shuffle[T any](s *stock, list []T) {
	first := 1 + s.random.IntN(len(list)-1)
	copy(list, slices.Concat(list[first:], list[:first]))
}

var harmless = map[string]func(*stock){
	"new ids and classes":   func(*stock) {},
	"a row is added":        func(s *stock) { s.insert(item{"Mixer", "45", "Shelf"}) },
	"a longer name's row":   func(s *stock) { s.insert(item{"Radio alarm", "45", "Shelf"}) },
	"the name in a column":  func(s *stock) { s.insert(item{"Battery", "2", "Radio"}) },
	"other rows go":         func(s *stock) { s.items = s.items[1:2] },
	"rows are sorted":       func(s *stock) { shuffle(s, s.items) },
	"prices change":         func(s *stock) { s.items[1].price = "39" },
	"columns are turned":    func(s *stock) { shuffle(s, s.columns) },
	"a column is added":     func(s *stock) { s.columns = slices.Insert(s.columns, 0, "Added") },
	"cells get wrappers":    func(s *stock) { s.cell = "<div><span>%s</span></div>" },
	"parts get wrappers":    func(s *stock) { s.section = "<section><div class=box>%s</div></section>" },
	"parts change places":   func(s *stock) { s.reversed = true },
	"a button gets an icon": func(s *stock) { s.remove = `<button %s><svg width=9 height=9></svg> <b>Remove</b></button>` },
	"a button is redrawn":   func(s *stock) { s.save = `<div role=button tabindex=0 %s>Save</div>` },
	"a field is required":   func(s *stock) { s.field = "Title <b>*</b>" },
	"options are sorted":    func(s *stock) { s.owners = append(s.owners, "Bob Stone Jr"); shuffle(s, s.owners) },
	"a longer button":       func(s *stock) { s.before = s.button(`<button %s>Save and close</button>`, "other") },
	"a hidden twin":         func(s *stock) { s.before = s.button(`<button hidden %s>Save</button>`, "other") },
	"a long banner":         func(s *stock) { s.before = `<p style="height: 2000px">Save on a Radio. Remove all doubt.` },
}

var harmful = map[string]func(*stock){
	"the row goes":           func(s *stock) { s.without("Radio") },
	"a longer name takes it": func(s *stock) { s.items[1].name = "Radio alarm" },
	"its mark is in a name":  func(s *stock) { s.items[1].name = "<mark>Radio</mark> alarm" },
	"only another column":    func(s *stock) { s.without("Radio"); s.insert(item{"Battery", "45", "Radio"}) },
	"one other row is left":  func(s *stock) { s.items = s.items[:1] },
	"two rows have the name": func(s *stock) { s.insert(item{"<span>Radio</span>", "9", "Car"}) },
	"the button does more":   func(s *stock) { s.remove = `<button onclick="did.push('other')" %s>Remove all</button>` },
	"a longer label":         func(s *stock) { s.field = `Title of the book <input oninput="did.push('other')"></label><label>Name` },
	"only a near option":     func(s *stock) { s.owners[1] = "Bob Stone Jr" },
	"a twin of the button":   func(s *stock) { s.before = s.button(`<button %s>Save</button>`, "other") },
	"a link takes its name":  func(s *stock) { s.save = `<a href=# onclick="did.push('other')" %s>Save</a>` },
	"a dialog has its name": func(s *stock) {
		s.save, s.after = "<i %s></i>", s.button(`<div role=dialog><button %s>Save</button></div>`, "other")
	},
}

// The task is recorded by positions and parts of names, which are what a replay must not go by.
func TestChangedPages(t *testing.T) {
	t.Parallel()
	const task = `click('table tr:nth-child(3) button', timeout=19); set_checked('li >> nth=1 >> input', timeout=19); fill_input('label=Tit', 'New', timeout=19)
select_option('select', 'Bob', timeout=19); click('button >> nth=-1', timeout=19)`
	right := []string{"remove Radio", "watch Radio", "title", "Bob Stone", "save"}
	h, s := rig.Shared(t, rig.Headless), newSite(t, map[string]string{"/": newStock(0).html()})
	session := h.Start(s.origin)
	session.Exec(task + "; save_routine('harmless'); save_routine('harmful')")
	hurry(t, fileOf(h, "harmful"))

	survived := 0
	for routine, changes := range map[string]map[string]func(*stock){"harmless": harmless, "harmful": harmful} {
		for seed, name := range slices.Sorted(maps.Keys(changes)) {
			changed := newStock(uint64(seed + 1))
			changes[name](changed)
			s.show("/", changed.html())
			r := run(t, h, "routine", "run", routine, "--session", session.ID)
			var did []string
			session.Decode(`js('did')`, &did)
			switch {
			case len(did) > len(right) || !slices.Equal(did, right[:len(did)]) || r.OK && len(did) < len(right):
				t.Errorf("%s: the replay did %q, and gave %+v", name, did, r.Error)
			case r.OK && routine == "harmful":
				t.Errorf("%s: the replay went through", name)
			case r.OK:
				survived++
			case routine == "harmless":
				t.Logf("%s: %s", name, r.Error.Cause)
			}
		}
	}
	t.Logf("%d of %d harmless changes were survived, and %d harmful ones stopped", survived, len(harmless), len(harmful))
	if survived*10 < len(harmless)*9 {
		t.Errorf("too few, of:\n%s", h.Must("routine", "show", "harmless"))
	}
}
