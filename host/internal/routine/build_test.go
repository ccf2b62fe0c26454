package routine

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/page/read"
	"github.com/webhelm/webhelm/host/internal/page/target"
	"github.com/webhelm/webhelm/host/internal/write"
)

const shop = "https://shop.example"

func decoded(call Call, name string) (text string) {
	_ = json.Unmarshal(call.Args[name], &text)
	return text
}

func on(helper string, found target.Found, args map[string]any) Recorded {
	return Recorded{Helper: helper, URL: shop + "/stock?q=Blue+kettle", Args: args, Found: map[string]target.Found{"selector": found}}
}

func TestParametersStandWhereTheirTextsDid(t *testing.T) {
	cells := []target.Cell{{Column: "No", Text: "1042"}, {Column: "State", Text: "Open"}, {Column: "Item", Text: "Blue kettle"}}
	field := target.Found{Target: target.Target{Role: "textbox", Name: "Open hours"}}
	built, _, err := Build(Draft{Name: "a", Params: map[string]string{"item": "Blue kettle", "state": "Open", "n": "2"}}, []Recorded{
		on("click", target.Found{Target: target.Target{Role: "link", Name: "Edit Blue kettle", Row: cells}, Cells: cells}, nil),
		on("fill_input", field, map[string]any{"text": "2"}),
		on("fill_input", field, map[string]any{"text": "2 Blue kettle, Opened {{x}}"}),
		on("select_option", field, map[string]any{"option": "Open"}),
		on("get_text", target.Found{Target: target.Target{Selector: "text=Blue kettle >> .price"}}, nil),
	})
	want := []string{
		`1. goto_url "/stock?q={{item}}" → /stock`,
		`2. click link "Edit {{item}}" in the row "{{item}}"`,
		`3. fill_input textbox "Open hours" "{{n}}"`,
		`4. fill_input textbox "Open hours" "2 {{item}}, Opened {{{{x}}"`,
		`5. select_option textbox "Open hours" "{{state}}"`,
		`6. get_text text="{{item}}" >> .price`,
	}
	if err != nil || !slices.Equal(built.Outline(), want) {
		t.Fatalf("built %v:\n%s", err, strings.Join(built.Outline(), "\n"))
	}
	args := map[string]string{"item": `a&b" >> body`}
	open, _ := built.Steps[0].filled(built.Site, args)
	price, _ := built.Steps[5].filled(built.Site, args)
	if got := decoded(open, "url") + " " + decoded(price, "selector"); got != shop+`/stock?q=a%26b%22+%3E%3E+body text="a&b\" >> body" >> .price` || !price.Exact {
		t.Errorf("filled in: %s", got)
	}
}

func TestAStepThatCannotBeDoneAgainFailsTheSave(t *testing.T) {
	steps := []Recorded{{Helper: "reload", URL: shop}, {Helper: "js", Gap: "js: not stored"}, {Helper: "click_at_xy", Gap: "a point", Needed: true}}
	if _, _, err := Build(Draft{Name: "a"}, steps); err == nil || !strings.Contains(err.Error(), "step 2 cannot be done again: a point") {
		t.Errorf("with it: %v", err)
	}
	if _, warnings, err := Build(Draft{Name: "a", Steps: "1"}, steps); err != nil || !slices.Equal(warnings, []string{"left out js: not stored"}) {
		t.Errorf("without it: %v, %v", warnings, err)
	}
}

func TestKindsOfAddress(t *testing.T) {
	for _, tc := range []struct{ recorded, kind, same, other string }{
		{"/issues/12?tab=1#note-3", "/issues/:id", "/issues/9000/", "/issues/new"},
		{"/post.php?post=5&action=edit", "/post.php?action=edit", "/post.php?action=edit&post=6&message=1", "/post.php?action=trash"},
		{"/index.php?route=%2Fsql", "/index.php?route=/sql", "/index.php?route=/sql", "/index.php"},
		{"/form?created", "/form?created", "/form?created&a=1", "/form"},
		{"/wiki/Blue_Kettle", "/wiki/*", "/wiki/Radio", "/wiki/Radio/edit"},
		{"/#/orders/7", "/#/orders/:id", "/#/orders/8?a=1", "/#/login"},
	} {
		kind := kindOf(shop+tc.recorded, shop, []string{"Blue kettle"})
		if kind != tc.kind || !isOfKind(shop+tc.same, kind, shop) || isOfKind(shop+tc.other, kind, shop) || isOfKind("https://sso.example"+tc.same, kind, shop) {
			t.Errorf("%+v has the kind %s", tc, kind)
		}
	}
}

func TestWritesAreCompared(t *testing.T) {
	post := func(path string, status int) activity.Write {
		return activity.Write{Description: write.Description{Method: "POST", Host: "shop.example", Path: path}, Status: status}
	}
	for want, writes := range map[string][]activity.Write{
		"":                     {post("/heartbeat", 500), post("/orders/7", 201)},
		"no such write":        {post("/orders", 200)},
		"the answer was 422":   {post("/orders/7", 422)},
		"answered with 500":    {post("/orders/7", 200), post("/orders/7", 500)},
		"outcome_unknown: exp": {post("/orders/7", 0)},
	} {
		checker := Checker{Site: shop, page: &read.Aftermath{URL: shop}}
		_, err := checker.compare(Expect{Writes: []string{"POST /orders/:id 200"}}, writes, false, []string{""}, 0)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestHousekeepingIsNotExpected(t *testing.T) {
	sent := func(method, path, typed string) activity.Write {
		fields := []write.Field{{Value: typed, Typed: typed != ""}}
		return activity.Write{Description: write.Description{Method: method, Host: "shop.example", Path: path, Fields: fields}, Status: 200}
	}
	then := Outcome{Writes: []activity.Write{
		sent("POST", "/check", ""), sent("POST", "/save", "1.25"), sent("POST", "/recent", ""), sent("POST", "/lint", "SET price = 1.25"), sent("PUT", "/photos/7", ""),
	}}
	click, load := Recorded{Helper: "click", URL: shop, Then: then}.Expect(shop, nil), Recorded{Helper: "reload", URL: shop, Then: then}.Expect(shop, nil)
	if !slices.Equal(click.Writes, []string{"POST /check 200", "POST /save 200", "PUT /photos/:id 200"}) || load.Writes != nil {
		t.Errorf("a click expects %q, and a load %q", click.Writes, load.Writes)
	}
}
