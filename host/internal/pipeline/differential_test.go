package pipeline

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/pipeline/nodes"
)

const samples = `{
	"number": [0, -0.0, 1, -1, 2, 3, 0.5, -2.5, 0.1, 7, 31, 33, 255, 1e21, 1e-7, 123456.789, 2147483648, -4294967297, 9007199254740993, 5e-324, 1.7e308],
	"boolean": [true, false],
	"string": ["", " ", "a", "abc abc", "FALSE", "12", " 1e3 ", "0b11", "1_0", "Infinity", "ß İ ǅ ſ", "😀x😀", "$&$1$$", "a\nb\r\n", "%E2%82", "%41%2F",
		"<b>&amp;</b>", "2024-03-07", "[1,{\"2\":1,\"1\":2}]", "\u0000\u2028"],
	"list": [[], [3, 10, 2], ["b", "a", "B", "é", "😀", "\uff5e"], [null, true, [1, [2]], {"a": 1}], [["k", 1], ["7", 2]]],
	"object": [{}, {"b": 1, "a": [2], "12": null}, {"": 0, "abc abc": {"x": 1}}],
	"any": [null, 1.5e300, "a", true, [1, [2]], {"b": 1, "1": 2}],
	"pattern": ["", "a", ".", "^.", "(?<x>b)(c)?", "\\b\\w+\\b", "(?<=a)b|(?<!x)😀", "\\p{L}+", "[^]", "\\s*", "(a)|(b)", "\\u{1F600}", "(", "a{2,1}", "$", "(.)\\1", "[ßs]"],
	"flags": ["", "g", "i", "u", "gm", "s", "y", "giu", "x"],
	"date": ["2024-01-31", "2024-02-29T23:59:59.999Z", "1969-12-31T23:00:00-05:30", "2023-03-26T02:30:00", "2024-03-07 12:00:00", "2024", "2024-13-01",
		"March 7, 2024", "7 Mar 2024 10:00 GMT+0200", "Thu, 07 Mar 2024 12:00:00 GMT", "3/7/2024", "2024/03/07 1:02 PM", "+012345-01-01T00:00:00Z", "never"],
	"part": ["year", "month", "day", "hour", "minute", "second", "ms", "weekday"],
	"locale": ["en-US"],
	"options": [{}, {"dateStyle": "full", "timeStyle": "short"}, {"year": "numeric", "month": "2-digit", "day": "2-digit"},
		{"weekday": "short", "hour": "numeric", "timeZone": "America/New_York"}, {"month": "often"}]
}`

type trial struct {
	Node   string                     `json:"node"`
	Inputs map[string]json.RawMessage `json:"inputs"`
}

func randomTrials(t *testing.T) (trials []trial) {
	var pools map[string][]json.RawMessage
	if err := json.Unmarshal([]byte(samples), &pools); err != nil {
		t.Fatal(err)
	}
	inGo := []string{"encoding::base64Encode", "crypto::hashSha256", "crypto::hashSha1", "crypto::hmacSha256", "date::formatDate"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, node := range nodes.All() {
		if len(node.Inputs) == 0 || len(node.Outputs) == 0 || node.Package() == "functions" || node.Name == "math::randomRange" ||
			node.Run != nil && !slices.Contains(inGo, node.Name) {
			continue
		}
		for range 4 + 3*len(node.Inputs)*len(node.Inputs) {
			inputs := map[string]json.RawMessage{}
			for _, port := range node.Inputs {
				pool := pools[string(port.Type)]
				if named := pools[port.Name]; named != nil {
					pool = named
				} else if node.Package() == "date" && port.Type == nodes.String {
					pool = pools["date"]
				}
				inputs[port.Name] = pool[random.IntN(len(pool))]
			}
			trials = append(trials, trial{node.Name, inputs})
		}
	}
	for _, date := range pools["date"] {
		trials = append(trials, trial{"date::parse", map[string]json.RawMessage{"value": date}})
	}
	return trials
}

// The standard leaves the last digit of these functions to each engine.
func differsInTheLastDigit(node, got, want string) bool {
	a, _ := strconv.ParseFloat(got, 64)
	b, _ := strconv.ParseFloat(want, 64)
	return (strings.HasPrefix(node, "math::") || node == "logic::power") && a != 0 && math.Abs(a-b) < 1e-15*math.Abs(a)
}

func TestNodesAgreeWithNodeJS(t *testing.T) {
	trials := randomTrials(t)
	request, _ := json.Marshal(trials)
	oracle := exec.Command("node", "testdata/oracle.mjs")
	oracle.Stdin, oracle.Stderr, oracle.Env = bytes.NewReader(request), os.Stderr, append(os.Environ(), "TZ=UTC")
	reply, err := oracle.Output()
	var answers []string
	if err != nil || json.Unmarshal(reply, &answers) != nil || len(answers) != len(trials) {
		t.Fatalf("node did not answer: %v", err)
	}
	for i, one := range trials {
		got, want := outcome(t, nodes.Lookup(one.Node), one.Inputs), answers[i]
		if got != want && (want != "!" || got[0] != '!') && !differsInTheLastDigit(one.Node, got, want) {
			t.Errorf("%s %s\n got %s\nwant %s", one.Node, one.Inputs, got, want)
		}
	}
}
