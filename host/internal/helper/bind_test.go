package helper

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/page/trace"
	"github.com/webhelm/webhelm/internal/plainjson"
)

func lookup(t *testing.T, name string) *Helper {
	t.Helper()
	h, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// describeArgs gives the arguments as JSON, or the cause of an invalid_argument.
func describeArgs(given Args, err error) string {
	if fault.CodeOf(err) == fault.InvalidArgument {
		return fault.From(err).Cause
	}
	return string(plainjson.Must(given))
}

func TestParseWords(t *testing.T) {
	for line, want := range map[string]string{
		"fill-input #age 30":                   `{"selector":"#age","text":"30"}`,
		"fill_input --text=a=b #q":             `{"selector":"#q","text":"a=b"}`,
		"fill_input #q -- --text":              `{"selector":"#q","text":"--text"}`,
		"fill_input #q null":                   `{"selector":"#q","text":"null"}`,
		"wait_for_element --visible #a":        `{"selector":"#a","visible":true}`,
		"wait_for_element #a --visible no":     `{"selector":"#a","visible":false}`,
		"wait_for_network_idle --idle-ms 20":   `{"idle_ms":20}`,
		"upload_file #f --path a --path b":     `{"path":["a","b"],"selector":"#f"}`,
		`cdp DOM.getDocument {"depth":1}`:      `{"method":"DOM.getDocument","params":{"depth":1}}`,
		"cdp DOM.getDocument --depth 1 --to x": `{"method":"DOM.getDocument","params":{"depth":1,"to":"x"}}`,
		"fill_input #q":                        "fill_input needs text",
		"fill_input #q --text":                 "--text needs a value",
		"wait --for 1":                         "wait has no argument --for",
		"wait 1 2":                             "wait was given too many arguments",
	} {
		words := strings.Fields(line)
		if got := describeArgs(lookup(t, words[0]).ParseWords(words[1:])); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestBind(t *testing.T) {
	for object, want := range map[string]string{
		`{"selector":"#a","text":-3,"timeout":null}`: `{"selector":"#a","text":"-3"}`,
		`{"selector":"#a","text":null}`:              "fill_input needs text",
		`{"selector":"#a","text":"","txet":1}`:       `fill_input has no argument "txet"`,
		`["#a"]`:                                     "the arguments of fill_input must be an object",
	} {
		if got := describeArgs(lookup(t, "fill_input").Bind(json.RawMessage(object))); got != want {
			t.Errorf("%s: got %s, want %s", object, got, want)
		}
	}
}

func TestTypedTextIsRecordedOnlyWhenPublic(t *testing.T) {
	given := Args{"selector": quoted("#a"), "text": quoted("hunter2")}
	for _, public := range []bool{false, true} {
		record := lookup(t, "fill_input").Record(given, &trace.Trace{Public: public})
		if stored := strings.Contains(string(record.Replay), "hunter2"); stored != public || record.Target != "#a" {
			t.Errorf("public %t: %+v", public, record)
		}
	}
}
