package routine

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/webhelm/webhelm/host/internal/activity"
	"github.com/webhelm/webhelm/host/internal/redact"
)

// The kind of an address is its path and the fields that say what the page is for, without what names one record.
// In it, :id stands for a number or a hexadecimal id, and * for any one part.

type kindPatterns struct{ id, write, digits, unworded, background *regexp.Regexp }

var kinds = sync.OnceValue(func() kindPatterns {
	return kindPatterns{
		id:         regexp.MustCompile(`^(\d+|[\da-fA-F-]{16,})$`),
		write:      regexp.MustCompile(`^([A-Z]+) (\S+)(?: ([1-5]\d\d))?$`),
		digits:     regexp.MustCompile(`\d+([.,:]\d+)*`),
		unworded:   regexp.MustCompile(`[^\pL\pN]+`),
		background: regexp.MustCompile(`(?i)[/=](heartbeat|keep-?alive|ping|beacon|telemetry|collect|rum)/?( |$)`),
	}
})

// operations are the fields of an address that say what a page or a write is for.
var operations = []string{"action", "route", "rest_route", "op", "cmd", "do", "task", "operationName"}

// place is an address in the parts that are compared.
type place struct {
	host   string
	path   []string
	fields []string
}

func placeOf(address string) (p place) {
	address, fragment, _ := strings.Cut(address, "#")
	address, query, _ := strings.Cut(address, "?")
	if _, rest, absolute := strings.Cut(address, "://"); absolute {
		address = rest
	}
	p.host, address, _ = strings.Cut(address, "/")
	p.host = p.host[strings.LastIndex(p.host, "@")+1:]
	p.path = strings.Split(strings.TrimSuffix(address, "/"), "/")
	if route, _, _ := strings.Cut(strings.TrimPrefix(fragment, "!"), "?"); strings.HasPrefix(route, "/") {
		p.path = append(p.path, strings.Split("#"+strings.TrimSuffix(route, "/"), "/")...)
	}
	p.fields = strings.FieldsFunc(query, func(char rune) bool { return char == '&' })
	return p
}

func slugOf(text string) string { return kinds().unworded.ReplaceAllString(strings.ToLower(text), "") }

// kindOf generalises an address. A part that was made from one of the values may be another the next time.
func kindOf(address, site string, values []string) string {
	p := placeOf(address)
	generalise := func(part string) string {
		slug := slugOf(redact.Unescape(part))
		switch {
		case kinds().id.MatchString(part):
			return ":id"
		case strings.ContainsAny(part, "0123456789 ") && !regexp.MustCompile(`^v\d$`).MatchString(part), strings.Contains(part, redact.Mark),
			slug != "" && slices.ContainsFunc(values, func(value string) bool { return slugOf(value) == slug }):
			return "*"
		}
		return part
	}
	kind := ""
	if p.host != placeOf(site).host {
		kind = p.host
	}
	for _, part := range p.path {
		kind += "/" + generalise(part)
	}
	var fields []string
	for _, field := range p.fields {
		if name, value, hasValue := strings.Cut(field, "="); !hasValue && generalise(field) == field {
			fields = append(fields, field)
		} else if slices.Contains(operations, name) && value != "" {
			fields = append(fields, name+"="+generalise(strings.ReplaceAll(value, "%2F", "/")))
		}
	}
	path, route, hasRoute := strings.Cut(kind, "/#")
	if fields != nil {
		path += "?" + strings.Join(fields, "&")
	}
	if hasRoute {
		return path + strings.Repeat("/", max(0, 1-len(path))) + "#" + route + strings.Repeat("/", max(0, 1-len(route)))
	}
	return path
}

// isOfKind compares an address with a kind. Without a site, a kind that names no host fits any.
func isOfKind(address, kind, site string) bool {
	got, want := placeOf(address), placeOf(kind)
	if want.host == "" {
		want.host = placeOf(site).host
	}
	fits := func(part, pattern string) bool {
		return pattern == "*" && part != "" || pattern == ":id" && kinds().id.MatchString(part) || redact.Unescape(part) == redact.Unescape(pattern)
	}
	lacks := func(wanted string) bool {
		name, pattern, _ := strings.Cut(wanted, "=")
		return !slices.ContainsFunc(got.fields, func(field string) bool {
			key, value, _ := strings.Cut(field, "=")
			return key == name && fits(value, pattern)
		})
	}
	return (want.host == "" || want.host == got.host) && slices.EqualFunc(got.path, want.path, fits) && !slices.ContainsFunc(want.fields, lacks)
}

// expectedWrite is a line of Expect.Writes. A status of 0 is any that is no error.
type expectedWrite struct {
	method, kind string
	status       int
}

func parseWrite(line string) (expectedWrite, bool) {
	parts := kinds().write.FindStringSubmatch(strings.Join(strings.Fields(line), " "))
	if parts == nil {
		return expectedWrite{}, false
	}
	status, _ := strconv.Atoi(parts[3]) // it may be left out
	return expectedWrite{parts[1], parts[2], status}, true
}

// addressOf has the write's operation as its query, wherever the request had those fields.
func addressOf(w activity.Write) string {
	return "//" + w.Host + w.Path + "?" + strings.ReplaceAll(w.Operation, " ", "&")
}

func lineOf(w activity.Write, site string, values []string) string {
	line := w.Method + " " + kindOf("http:"+addressOf(w), site, values)
	if w.Status != 0 {
		line += " " + strconv.Itoa(w.Status)
	}
	return line
}

func (e expectedWrite) is(w activity.Write, site string) bool {
	return w.Method == e.method && isOfKind("http:"+addressOf(w), e.kind, site)
}

// answeredAlike compares by the hundred: a form that is accepted redirects, and one that is refused comes back with 200.
func (e expectedWrite) answeredAlike(w activity.Write) bool {
	if e.status == 0 {
		return !w.Failed()
	}
	return w.Status/100 == e.status/100
}

// saysTheSame compares two messages but for their numbers, case and signs. What the log has hidden in the recorded one may be anything.
func saysTheSame(shown, recorded string) bool {
	plain := func(text string) string { return slugOf(kinds().digits.ReplaceAllString(text, "0")) }
	parts := strings.Split(recorded, redact.Mark)
	for i, part := range parts {
		parts[i] = plain(part)
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$").MatchString(plain(shown))
}
