// Package markdown turns the visible HTML of a page, or one section of it, into Markdown.
package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/webhelm/webhelm/host/fault"
)

const maxListedHeadings = 40

// FromHTML converts source. If section is not "", only that heading and what belongs under it is kept.
// Blot replaces secrets with three stars. It gets the text before the conversion can change it.
func FromHTML(source, section string, blot func(string) string) (string, error) {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", fault.New(fault.TooLarge, "the page cannot be converted: %v", err).Then("give a selector for a part of it, or use get_text()")
	}
	blotText(root, blot)
	if section != "" {
		if err := keepSection(root, section); err != nil {
			return "", err
		}
	}
	shield(root)
	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false), commonmark.WithHorizontalRule("---")),
		table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	)).ConvertNode(root)
	return strings.NewReplacer(underscore, "_", struck, "~~", dot, ".", blotted, stars).Replace(string(text)), err
}

// These stand in, during conversion, for what must not be escaped. A page's text holds no control characters.
const (
	underscore = "\x01"
	struck     = "\x02"
	// dot follows the number of a list's item. The in-page code writes it.
	dot     = "\x03"
	blotted = "\x04"
)

const stars = "***"

// blotText takes each text together with the lines that follow it after a <br>.
func blotText(root *html.Node, blot func(string) string) {
	isInRun := func(node *html.Node) bool {
		return node != nil && (node.Type == html.TextNode || node.DataAtom == atom.Br)
	}
	for _, first := range slices.Collect(root.Descendants()) {
		if !isInRun(first) || isInRun(first.PrevSibling) || first.Parent == nil {
			continue
		}
		var run []*html.Node
		var whole strings.Builder
		for node := first; isInRun(node); node = node.NextSibling {
			run = append(run, node)
			if node.DataAtom == atom.Br {
				whole.WriteString("\r") // a text's own line ends are \n
			} else {
				whole.WriteString(node.Data)
			}
		}
		text := blot(whole.String())
		if text == whole.String() {
			continue
		}
		parent := first.Parent
		for i, line := range strings.Split(strings.ReplaceAll(text, stars, blotted), "\r") {
			if i > 0 {
				parent.InsertBefore(&html.Node{Type: html.ElementNode, DataAtom: atom.Br, Data: "br"}, first)
			}
			parent.InsertBefore(&html.Node{Type: html.TextNode, Data: line}, first)
		}
		for _, node := range run {
			parent.RemoveChild(node)
		}
	}
}

// shield keeps the converter from escaping the marks around struck text, and names such as user_id.
func shield(root *html.Node) {
	name := regexp.MustCompile(`[\pL\pN]+(_+[\pL\pN]+)+`)
	for node := range root.Descendants() {
		if node.Type == html.TextNode && strings.ContainsAny(node.Data, "_~") {
			node.Data = strings.ReplaceAll(node.Data, "~~", struck)
			node.Data = name.ReplaceAllStringFunc(node.Data, func(word string) string { return strings.ReplaceAll(word, "_", underscore) })
		}
	}
}

type heading struct {
	node  *html.Node
	level int
	text  string
}

func headingsIn(root *html.Node) (headings []heading) {
	levels := []atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}
	for node := range root.Descendants() {
		level := slices.Index(levels, node.DataAtom) + 1
		if level == 0 {
			continue
		}
		var text strings.Builder
		for inner := range node.Descendants() {
			if inner.Type == html.TextNode {
				text.WriteString(inner.Data)
			}
		}
		headings = append(headings, heading{node, level, strings.Join(strings.Fields(strings.ReplaceAll(text.String(), blotted, stars)), " ")})
	}
	return headings
}

// plain leaves out case, spacing, and the marks that Markdown or a permalink adds to a heading.
func plain(text string) string {
	text = strings.NewReplacer("`", "", `\`, "", dot, ".").Replace(strings.ToLower(text))
	return strings.Trim(strings.Join(strings.Fields(text), " "), "#¶§ ")
}

// findHeading prefers a whole heading to a part of one, and then the first.
func findHeading(headings []heading, name string) (int, error) {
	wanted := plain(name)
	equal := func(a, b string) bool { return a == b }
	for _, matches := range []func(string, string) bool{equal, strings.HasPrefix, strings.Contains} {
		if at := slices.IndexFunc(headings, func(h heading) bool { return matches(plain(h.text), wanted) }); at >= 0 {
			return at, nil
		}
	}
	if len(headings) == 0 {
		return 0, fault.New(fault.NotFound, "there are no headings here").Then("leave section out")
	}
	var texts []string
	for _, h := range headings[:min(len(headings), maxListedHeadings)] {
		texts = append(texts, h.text)
	}
	return 0, fault.New(fault.NotFound, "no heading holds %.100q", name).Then("name one of the %d headings, which begin %.80q", len(headings), texts)
}

func keepSection(root *html.Node, name string) error {
	headings := headingsIn(root)
	at, err := findHeading(headings, name)
	if err != nil {
		return err
	}
	first := headings[at]
	for _, next := range headings[at+1:] {
		if next.level <= first.level {
			dropAfter(next.node)
			next.node.Parent.RemoveChild(next.node)
			break
		}
	}
	for node := first.node; node.Parent != nil; node = node.Parent {
		for node.PrevSibling != nil {
			node.Parent.RemoveChild(node.PrevSibling)
		}
		if node.DataAtom == atom.Main { // the last section does not run on into the page's footer
			dropAfter(node)
		}
	}
	return nil
}

// dropAfter removes all that follows a node in the document.
func dropAfter(node *html.Node) {
	for ; node.Parent != nil; node = node.Parent {
		for node.NextSibling != nil {
			node.Parent.RemoveChild(node.NextSibling)
		}
	}
}
