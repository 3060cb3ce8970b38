// Package markdown reads a task's README, which is a stranger's text: it becomes sanitised HTML, with its
// relative links pointing at the repository.
package markdown

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	// Raw HTML is let through here because the policy then takes out all that could do harm.
	converter = sync.OnceValue(func() goldmark.Markdown {
		return goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	})
	policy = sync.OnceValue(func() *bluemonday.Policy {
		p := bluemonday.UGCPolicy()
		p.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
		p.AllowAttrs("checked").OnElements("input")
		p.AllowAttrs("id", "name").OnElements("a", "h1", "h2", "h3", "h4", "h5", "h6")
		return p
	})
)

// parse returns no document, but the reason, for a README that is past a limit.
func parse(readme string) (document ast.Node, source []byte, past string) {
	source = []byte(strings.ToValidUTF8(readme, ""))
	past = pastLimit(source)
	if past != "" {
		return nil, source, past
	}
	document = converter().Parser().Parse(text.NewReader(source))
	if addressBytes(document) > mostAddressBytes {
		return nil, source, "its links' addresses come to over 1 MiB"
	}
	return document, source, ""
}

// HTML renders a README, safe to put in a page. Its headings go below the page's own.
func HTML(readme string, place Place) string {
	document, source, past := parse(readme)
	if past != "" {
		return asPlainText(source, past)
	}
	anchors := anchors{}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering {
			heading.Level = min(heading.Level+2, 6)
			heading.SetAttributeString("id", anchors.of(plain(heading, source)))
		}
		return ast.WalkContinue, nil
	})
	var rendered bytes.Buffer
	_ = converter().Renderer().Render(&rendered, source, document) // a buffer takes everything
	return place.relink(policy().SanitizeReader(&rendered))
}

func asPlainText(source []byte, why string) string {
	if len(source) > mostBytes {
		source = bytes.ToValidUTF8(source[:mostBytes], nil)
		why += ". This is its start"
	}
	return `<p class="notice">This README is shown as plain text, as ` + why + ".</p><pre>" + html.EscapeString(string(source)) + "</pre>"
}

// Opening returns a README's first heading and first paragraph, as plain text.
func Opening(readme string) (heading, paragraph string) {
	document, source, past := parse(readme[:min(len(readme), mostOpeningBytes)])
	if past != "" {
		return "", ""
	}
	for node := document.FirstChild(); node != nil && paragraph == ""; node = node.NextSibling() {
		switch {
		case node.Kind() == ast.KindHeading && heading == "":
			heading = plain(node, source)
		case node.Kind() == ast.KindParagraph:
			paragraph = plain(node, source)
		}
	}
	return heading, paragraph
}

func plain(node ast.Node, source []byte) string {
	var out strings.Builder
	_ = ast.Walk(node, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Kind() == ast.KindImage {
			return ast.WalkSkipChildren, nil
		}
		switch piece := node.(type) {
		case *ast.AutoLink:
			out.Write(piece.Label(source))
		case *ast.Text:
			if piece.IsRaw() {
				out.Write(piece.Value(source))
			} else {
				out.Write(util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(piece.Value(source)))))
			}
			if piece.SoftLineBreak() || piece.HardLineBreak() {
				out.WriteByte(' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return strings.TrimSpace(out.String())
}
