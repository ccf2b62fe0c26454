package batch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/internal/plainjson"
	"github.com/webhelm/webhelm/internal/sheet"
)

// row is one of the file's. Its Key comes from its values, so that it is known again after rows were added or sorted.
// Its Status is "" until it has ended.
type row struct {
	store.BatchRow
	args map[string]string
	// shown is args without the secret ones.
	shown map[string]string
	// earlier marks one whose outcome is that of an earlier run, and retried one that failed there without a write.
	earlier, retried bool
}

func readRows(task Task, order Order) ([]*row, error) {
	name := filepath.Base(order.File)
	table, err := sheet.Parse(name, order.Text)
	if err != nil {
		return nil, err
	}
	columns, err := paramsOf(name, table.Header, task, order.Args)
	if err != nil {
		return nil, err
	}
	rows, seen := make([]*row, len(table.Rows)), map[[sha256.Size]byte]int{}
	for i, line := range table.Rows {
		r := &row{args: map[string]string{}}
		maps.Copy(r.args, order.Args)
		for column, param := range columns {
			if param != "" {
				r.args[param] = line.Cells[column]
			}
		}
		if failure := fault.From(task.Check(r.args)); failure != nil {
			return nil, fault.New(failure.Code, "row %d of %s: %s", line.Number, name, failure.Cause).Then("%s; no row was run", failure.Next)
		}
		r.shown = maps.Clone(r.args)
		for _, param := range task.Params {
			if param.Secret {
				delete(r.shown, param.Name)
			}
		}
		sum := sha256.Sum256(plainjson.Must(r.shown))
		seen[sum]++ // equal rows are each run
		r.Key, r.Number = fmt.Sprintf("%x-%d", sum[:16], seen[sum]), line.Number
		rows[i] = r
	}
	return rows, nil
}

// paramsOf returns the parameter that each column holds, or "" for a column of notes.
func paramsOf(file string, header []string, task Task, fixed map[string]string) (columns []string, err error) {
	var names []string
	for _, param := range task.Params {
		names = append(names, param.Name)
	}
	for i, title := range header {
		if strings.HasPrefix(title, "#") {
			columns = append(columns, "")
			continue
		}
		at := slices.Index(names, title)
		if at < 0 {
			at = slices.IndexFunc(names, func(name string) bool { return sheet.Key(name) == sheet.Key(title) })
		}
		if at < 0 {
			return nil, fault.New(fault.InvalidArgument, "column %d of %s is headed %.80q, and the parameters of %s are [%s]", i+1, file, title, task.Name, strings.Join(names, ", ")).
				Then("rename that column, or put # before its name to pass it over")
		}
		if _, isFixed := fixed[names[at]]; isFixed || slices.Contains(columns, names[at]) {
			return nil, fault.New(fault.InvalidArgument, "%s is given twice, once as column %d of %s", names[at], i+1, file).Then("give it in one column, or with --arg")
		}
		columns = append(columns, names[at])
	}
	return columns, nil
}

// digestOf is the same for the same rows in any order.
func digestOf(rows []*row) string {
	keys := make([]string, len(rows))
	for i, r := range rows {
		keys[i] = r.Key
	}
	slices.Sort(keys)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(keys, " "))))
}

// line begins with the keys that every row has.
func (r *row) line() json.RawMessage {
	head := plainjson.Must(struct {
		Row     int               `json:"row"`
		Status  string            `json:"status"`
		Args    map[string]string `json:"args"`
		Earlier bool              `json:"earlier,omitempty"`
	}{r.Number, r.Status, r.shown, r.earlier})
	return slices.Concat(head[:len(head)-1], []byte(","), r.Report[1:])
}

func reportOf(failure *fault.Error) json.RawMessage {
	return plainjson.Must(map[string]any{"ok": false, "error": failure})
}
