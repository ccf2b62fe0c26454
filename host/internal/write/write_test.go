package write

import (
	"net/http"
	"strings"
	"testing"

	"github.com/webhelm/webhelm/host/internal/redact"
)

// parse reads "METHOD /path body".
func parse(line string) Request {
	method, rest, _ := strings.Cut(line, " ")
	path, body, _ := strings.Cut(rest, " ")
	r := Request{Method: method, URL: "https://shop.test" + path, Type: "XHR", Body: body, Headers: http.Header{}}
	if strings.HasPrefix(body, "--x") {
		r.Headers.Set("Content-Type", "multipart/form-data; boundary=x")
	}
	return r
}

func TestWritesAreToldFromReads(t *testing.T) {
	writes := []string{
		"POST /search q=kettle", "PUT /a", "PATCH /a", "DELETE /a", "PROPPATCH /a",
		"GET /post.php?_wpnonce=0123456789", "GET /a?X-CSRF=01234567", "GET /a?sesskey=01234567", "GET /%zz?a=%&token=01234567",
		"GET /items/5/delete", "GET /items/5/delete/", "GET /deleteUser.php", "GET /log-out", "GET /users/sign_out", "GET /%64elete", "HEAD /unsubscribe",
		"GET /a?action=trash", "GET /a?action=deletecomment", "GET /a?route=/table/drop", "GET /a?_method=put", "GET /graphql?query=mutation%7Ba%7D",
		`POST /graphql {"query":"mutation {a}"}`, `POST /graphql {"query":"query A {a} mutation B {b}"}`, `POST /graphql [{"query":"{a}"},{"query":"mutation{b}"}]`,
		`POST /graphql {"query":"# query\nmutation {a}"}`, `POST /graphql {"query":"query A($a: String = \"}\") {a} mutation {b}"}`,
		`POST /graphql {"operationName":"Persisted"}`, `POST /graphql []`, `POST /saved {"query":"{a}","name":"mine"}`, `POST /sql {"query":"DROP TABLE a"}`,
		`POST /saved {"query":"{\"term\":1}"}`, `DELETE /graphql {"query":"{a}"}`,
		`MESSAGE /socket {"type":"say","text":"ping"}`, `MESSAGE /socket 42["say","hello"]`, `MESSAGE /socket {"type":"subscribe","payload":{"query":"mutation {a}"}}`,
	}
	reads := []string{
		"GET /", "OPTIONS /items/5/delete", "GET /a?token=short", "GET /a?pageToken=0123456789", "GET /edit.php?post_status=trash", "GET /?q=delete",
		"GET /deleted", "GET /dropdown", "GET /delete/help", "GET /icons/trash.svg", "GET /questions/1/how-do-i-delete-a-branch", "GET /graphql?query=%7Ba%7D",
		`POST /graphql {"query":"{a}"}`, `POST /graphql {"query":"query A {mutation {...F}} fragment F on T {a}","variables":{"a":"mutation"}}`,
		"MESSAGE /socket 3", `MESSAGE /socket {"type":"ping"}`, `MESSAGE /socket [null,"7","phoenix","heartbeat",{}]`, `MESSAGE /socket {"type":"subscribe","payload":{"query":"subscription {a}"}}`,
	}
	for want, lines := range map[bool][]string{true: writes, false: reads} {
		for _, line := range lines {
			if parse(line).IsWrite() != want {
				t.Errorf("%s: IsWrite is %t", line, !want)
			}
		}
	}
	if cut := (Request{Method: "POST", URL: "https://shop.test/", Body: `{"query":"{a}"}`, Partial: true}); !cut.IsWrite() {
		t.Error("a body that was not read whole passes for a query")
	}
}

func TestAGrantCoversOneShape(t *testing.T) {
	for _, tc := range []struct {
		granted, other string
		covered        bool
	}{
		{"POST /lists/7/search q=a&page=1", "POST /lists/12/search page=2&q=b+c", true},
		{`POST /api {"ids":[1],"op":"list"}`, `POST /api {"ids":[2,3],"op":"list"}`, true},
		{"GET /edit.php?s=a&_wpnonce=01234567", "GET /edit.php?s=a&_wpnonce=01234567&delete_all=Empty+Trash", false},
		{"POST /ajax action=query", "POST /ajax action=save", false},
		{"POST /ajax action=v1", "POST /ajax action=v2", false},
		{"POST /a _method=get&b=1", "POST /a _method=put&b=1", false},
		{"POST /search", "POST /save", false},
		{`POST /rpc [{"method":"get"}]`, `POST /rpc [{"method":"get"},{"method":"set"}]`, false},
		{"POST /run sql=tables", "POST /run sql=UPDATE+a+SET+b", false},
		{`POST /graphql {"query":"mutation{a}"}`, `POST /graphql {"query":"mutation{a}"}`, false},
		{"POST /items/1/delete", "POST /items/1/delete", false},
		{"POST /items/1 _method=delete", "POST /items/1 _method=delete", false},
		{"POST /soap <get/>", "POST /soap <set/>", false},
	} {
		granted, other := parse(tc.granted).Shape(), parse(tc.other).Shape()
		if covered := granted.Grantable && other.Grantable && granted.Key == other.Key; covered != tc.covered {
			t.Errorf("a grant of %s covers %s: %t", tc.granted, tc.other, covered)
		}
	}
	// Keys are stored.
	if key := parse("POST /lists/7/search action=find&q=a").Shape().Key; key != "0b77a5c88f3a33846e81bd337e69be4e" {
		t.Errorf("the key has changed to %s", key)
	}
}

func TestARetryIsTheSameWrite(t *testing.T) {
	first := parse("POST /pay amount=5&csrf=aaaaaaaa&request_id=1&ts=1700000000").Identity()
	for line, same := range map[string]bool{
		"POST /pay amount=5&csrf=bbbbbbbb&request_id=2&ts=1700000009": true,
		"POST /pay amount=6&csrf=aaaaaaaa&request_id=1&ts=1700000000": false,
		"POST /pay/2 amount=5": false,
	} {
		if (parse(line).Identity() == first) != same {
			t.Errorf("%s counts as a retry: %t", line, !same)
		}
	}
}

func TestADescriptionHasNoSecret(t *testing.T) {
	for line, want := range map[string]string{
		"POST /issues/5 _method=delete&authenticity_token=abc&empty=":                                               "DELETE shop.test/issues/5 _method=delete authenticity_token=***",
		"POST /a?action=edit&_wpnonce=0123456789 x=hunter-22&title=Blue+kettle":                                     "POST shop.test/a (action=edit) title=Blue kettle action=edit _wpnonce=*** x=***",
		`POST /a {"card":"4242 4242 4242 4242","user":{"password":"a","age":12345678901234567890}}`:                 "POST shop.test/a user.age=12345678901234567890 card=*** user.password=***",
		`POST /a {"credentials":{"value":"abc"},"pin":[1]}`:                                                         "POST shop.test/a credentials.value=*** pin.0=***",
		"POST /a --x\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.txt\"\r\n\r\nprivate\r\n--x--\r\n": "POST shop.test/a f=the file a.txt",
		"POST /a/hunter-22 \xff\x00": "POST shop.test/a/*** (body)=(not text)",
	} {
		described := parse(line).Describe(redact.Passwords{"hunter-22"}, []string{"Blue kettle"})
		got := described.String()
		for _, field := range described.Fields {
			got += " " + field.Name + "=" + field.Value
		}
		if got != want {
			t.Errorf("%q is described as\n%s, want\n%s", line, got, want)
		}
	}
}
