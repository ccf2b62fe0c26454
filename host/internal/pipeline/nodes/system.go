package nodes

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"strings"

	"github.com/google/uuid"

	"github.com/webhelm/webhelm/host/internal/pipeline/tabs"
	"github.com/webhelm/webhelm/internal/durations"
	"github.com/webhelm/webhelm/internal/plainjson"
)

const maxRandomBytes = 1 << 20

func systemNodes() []*Node {
	return []*Node{
		transform("encoding::base64Encode", "The UTF-8 bytes in Base64.", func(value string) (string, error) {
			return base64.StdEncoding.EncodeToString([]byte(value)), nil
		}),
		transform("encoding::base64Decode", "The UTF-8 text that Base64, plain or URL-safe, stands for.", base64Decode),
		transform("encoding::unescapeHtml", "Turns HTML entities into their characters.", func(value string) (string, error) {
			return html.UnescapeString(value), nil
		}),
		define("crypto::uuid", "A random UUID.", func(context.Context, *Env, none) (text, error) {
			return text{uuid.NewString()}, nil
		}),
		transform("crypto::hashSha256", "SHA-256, in hex.", func(value string) (string, error) {
			return fmt.Sprintf("%x", sha256.Sum256([]byte(value))), nil
		}),
		transform("crypto::hashSha1", "SHA-1, in hex.", func(value string) (string, error) {
			return fmt.Sprintf("%x", sha1.Sum([]byte(value))), nil
		}),
		define("crypto::hmacSha256", "HMAC with SHA-256, in hex.", hmacSHA256),
		define("crypto::randomHex", "So many random bytes, in hex.", randomHex),
		define("date::formatDate", "`Intl.DateTimeFormat(locale, options)`, in UTC unless `options` has a `timeZone`. "+
			"A locale other than en-US opens a blank tab, for the browser's locale data.", formatDate),
		logNode("info", ""), logNode("warn", "warn: "), logNode("error", "error: "), logNode("debug", "debug: "),
		define("task::sleep", "Waits so many milliseconds.", sleep),
		define("task::assert", "Ends the run with `message` unless `condition` is true.", assert),
		define("task::fail", "Ends the run with `message`.", fail),
	}
}

func base64Decode(value string) (string, error) {
	plain := strings.NewReplacer("-", "+", "_", "/").Replace(strings.Join(strings.Fields(value), ""))
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(plain, "="))
	if err != nil {
		return "", failure("%.60q is not Base64", value)
	}
	return string(decoded), nil
}

func hmacSHA256(_ context.Context, _ *Env, in struct {
	Key     string `json:"key"`
	Message string `json:"message"`
}) (text, error) {
	mac := hmac.New(sha256.New, []byte(in.Key))
	mac.Write([]byte(in.Message))
	return text{hex.EncodeToString(mac.Sum(nil))}, nil
}

func randomHex(_ context.Context, _ *Env, in struct {
	Bytes float64 `json:"bytes"`
}) (text, error) {
	if in.Bytes < 0 || in.Bytes > maxRandomBytes {
		return text{}, failure("bytes must be from 0 to %d, not %v", maxRandomBytes, in.Bytes)
	}
	random := make([]byte, int(math.Trunc(in.Bytes)))
	_, err := rand.Read(random)
	return text{hex.EncodeToString(random)}, err
}

func formatDate(ctx context.Context, env *Env, in struct {
	Value   string         `json:"value"`
	Locale  string         `json:"locale,omitempty"`
	Options map[string]any `json:"options,omitempty"`
}) (out text, err error) {
	ms, err := env.VM.Time(ctx, in.Value)
	if err != nil {
		return out, err
	}
	if in.Options == nil {
		in.Options = map[string]any{}
	}
	if in.Options["timeZone"] == nil {
		in.Options["timeZone"] = "UTC"
	}
	locale := cmp.Or(in.Locale, "en-US")
	if (locale == "en-US" || locale == "en") && !needsLocaleData(in.Options) {
		out.Value, err = env.VM.FormatEnglish(ctx, ms, in.Options)
		if err == nil || in.Options["timeZone"] == "UTC" {
			return out, err
		}
		// This system may have no zone database, as on Windows. The browser has its own.
	}
	page, err := env.Browsers.Blank(ctx)
	if err != nil {
		return out, err
	}
	expression := fmt.Sprintf("new Intl.DateTimeFormat(%s, %s).format(%d)", plainjson.Must(locale), plainjson.Must(in.Options), ms)
	err = page.Into(ctx, &out.Value, "js", tabs.Args{"expression": expression})
	return out, err
}

// needsLocaleData reports whether options ask for names that QuickJS lacks even in English.
func needsLocaleData(options map[string]any) bool {
	namesZone := options["timeZoneName"] != nil || options["timeStyle"] == "long" || options["timeStyle"] == "full"
	return namesZone && options["timeZone"] != "UTC" ||
		options["calendar"] != nil || options["numberingSystem"] != nil || options["dayPeriod"] != nil
}

func logNode(level, prefix string) *Node {
	node := define("log::"+level, "Writes a line to standard error.", func(_ context.Context, env *Env, in struct {
		Value json.RawMessage `json:"value"`
	}) (none, error) {
		line := "undefined"
		if in.Value != nil {
			line = asText(in.Value)
		}
		_, err := fmt.Fprintln(env.Log, prefix+line)
		return none{}, err
	})
	// Declared as a string, but a list or an object that arrives as any is worth seeing.
	node.Inputs[0].Type, node.Unchecked = String, true
	return node
}

// asText is a string as it is, and anything else as JSON.
func asText(value json.RawMessage) (text string) {
	if len(value) > 0 && value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

type complaint struct {
	Message string `json:"message"`
}

func fail(_ context.Context, _ *Env, in complaint) (none, error) {
	return none{}, failure("%s", in.Message)
}

func assert(ctx context.Context, env *Env, in struct {
	Condition bool `json:"condition"`
	complaint
}) (none, error) {
	if in.Condition {
		return none{}, nil
	}
	return fail(ctx, env, in.complaint)
}

func sleep(ctx context.Context, _ *Env, in struct {
	Milliseconds float64 `json:"ms"`
}) (none, error) {
	return none{}, tabs.Pause(ctx, durations.Milliseconds(in.Milliseconds))
}
