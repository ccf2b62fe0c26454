package consent

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/webhelm/webhelm/host/fault"
	"github.com/webhelm/webhelm/host/internal/store"
	"github.com/webhelm/webhelm/host/internal/write"
	"github.com/webhelm/webhelm/workspace"
)

// MaxRules bounds the sites that have a rule.
const MaxRules = 500

// Rule is what agents may do on a site. Rules are stored, so their text must not change.
type Rule string

// The rules, from the strictest to the loosest.
const (
	NoAgents Rule = "none"
	ReadOnly Rule = "read"
	AskFirst Rule = "ask"
	Freely   Rule = "free"
)

// writes is "" for a site with no rule.
func (r Rule) writes() workspace.Writes {
	return map[Rule]workspace.Writes{NoAgents: workspace.DenyWrites, ReadOnly: workspace.DenyWrites, AskFirst: workspace.AskWrites, Freely: workspace.AllowWrites}[r]
}

// SiteRule is a site's rule. A site is a host with its subdomains, on one port or on all.
type SiteRule struct {
	Site string `json:"site"`
	Rule Rule   `json:"rule"`
}

// Rules lists them by site.
func (b *Book) Rules() []SiteRule {
	b.mu.Lock()
	defer b.mu.Unlock()
	rules := []SiteRule{}
	for _, site := range slices.Sorted(maps.Keys(b.rules)) {
		rules = append(rules, SiteRule{site, b.rules[site]})
	}
	return rules
}

// SetRule sets a site's rule, or with "" removes it. The site may be written as any address on it.
func (b *Book) SetRule(ctx context.Context, site string, rule Rule) error {
	site, err := parseSite(site)
	if err != nil {
		return err
	}
	if rule != "" && rule.writes() == "" {
		return fault.New(fault.InvalidArgument, "%.40q is no rule for a site", rule).Then("use none, read, ask or free")
	}
	return b.change(func() error {
		if rules := b.Rules(); rule != "" && len(rules) >= MaxRules && !slices.ContainsFunc(rules, func(r SiteRule) bool { return r.Site == site }) {
			return fault.New(fault.TooLarge, "%d sites have a rule already", MaxRules).Then("remove one first")
		}
		return b.db.PutSiteRule(ctx, store.SiteRule{Site: site, Rule: string(rule)})
	}, func() {
		if b.rules[site] = rule; rule == "" {
			delete(b.rules, site)
		}
	})
}

func parseSite(text string) (string, error) {
	host := strings.TrimSpace(text)
	if _, rest, isURL := strings.Cut(host, "://"); isURL {
		host = rest
	}
	host, _, _ = strings.Cut(strings.NewReplacer("?", "/", "#", "/").Replace(host), "/")
	host, _ = idna.Punycode.ToASCII(strings.ToLower(host[strings.LastIndex(host, "@")+1:])) // what is not a name is refused below
	hosts, err := workspace.ParseHosts([]string{strings.TrimPrefix(strings.TrimPrefix(host, "*."), "www.")})
	if err != nil || len(host) > 260 {
		return "", fault.New(fault.InvalidArgument, "%.100q is not a site", text).Then("write it as example.com, or paste an address on it")
	}
	return hosts[0], nil
}

// covers reports whether a web address is on a site.
func covers(site, url string) bool {
	if rest, isSocket := strings.CutPrefix(url, "ws"); isSocket {
		url = "http" + rest
	}
	return strings.HasPrefix(url, "http") && workspace.Hosts{site, "*." + site}.Check(url) == nil
}

// RuleFor returns the rule of the narrowest site that an address is on, or "".
func (b *Book) RuleFor(url string) Rule {
	b.mu.Lock()
	defer b.mu.Unlock()
	narrowest := ""
	for site := range b.rules {
		if covers(site, url) && cmp.Or(len(write.NameOf(site))-len(write.NameOf(narrowest)), len(site)-len(narrowest)) > 0 {
			narrowest = site
		}
	}
	return b.rules[narrowest]
}

// Check refuses an address on a site that the person keeps agents out of.
func (b *Book) Check(url string) error {
	if b.RuleFor(url) != NoAgents {
		return nil
	}
	return fault.New(fault.HostNotAllowed, "the person lets no agent use %s", HostOf(url)).Then("do not work around it; tell the user")
}

// Limits reports whether any rule keeps agents from anything.
func (b *Book) Limits() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, rule := range b.rules {
		if rule != Freely {
			return true
		}
	}
	return false
}

// Writes returns what the rules say of a write to url from the page at pageURL. Otherwise is for a site with no rule.
// A page's rule binds all that it sends, but it frees only what goes to its own domain, such as to its API.
func (b *Book) Writes(url, pageURL string, otherwise workspace.Writes) workspace.Writes {
	ofPage := b.RuleFor(pageURL).writes()
	if SameDomain(url, pageURL) {
		otherwise = cmp.Or(ofPage, otherwise)
	}
	return workspace.Strictest(cmp.Or(b.RuleFor(url).writes(), otherwise), ofPage)
}

// HostOf returns an address's host, with its port if it has one, or "".
func HostOf(url string) string { return write.Request{URL: url}.Host() }

// SameDomain reports whether two addresses have one owner, as app.example.com and api.example.com do.
// Ports of an address such as localhost are different applications.
func SameDomain(a, b string) bool {
	return HostOf(a) != "" && write.Domain(HostOf(a)) == write.Domain(HostOf(b))
}
