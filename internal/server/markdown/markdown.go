// Package markdown reads a task's README, which is a stranger's text: it becomes sanitised HTML, with its
// relative links pointing at the repository.
package markdown

import (
	"bytes"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"trapstreet/internal/gitsrc"
)

// mostBytes bounds the work that a README can cause; the rest is left out.
const mostBytes = 128 << 10

var (
	// Raw HTML is let through here because the policy then takes out all that could do harm.
	converter = sync.OnceValue(func() goldmark.Markdown {
		return goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	})
	policy = sync.OnceValue(bluemonday.UGCPolicy)
)

func parse(readme string) (ast.Node, []byte) {
	source := []byte(strings.ToValidUTF8(readme[:min(len(readme), mostBytes)], ""))
	return converter().Parser().Parse(text.NewReader(source)), source
}

// HTML renders a README that lies in a folder of a repository, safe to put in a page.
// Relative links lead into the repository, and headings go below the page's own.
func HTML(readme, repo, commit, folder string) string {
	document, source := parse(readme)
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if heading, ok := node.(*ast.Heading); ok && entering {
			heading.Level = min(heading.Level+2, 6)
		}
		if link, ok := node.(*ast.Link); ok && entering {
			if target, err := url.Parse(string(link.Destination)); err == nil && target.Scheme == "" && target.Host == "" &&
				target.Path != "" {
				link.Destination = []byte(gitsrc.WebPage(repo, commit, path.Join(folder, target.Path)))
			}
		}
		return ast.WalkContinue, nil
	})
	var rendered bytes.Buffer
	_ = converter().Renderer().Render(&rendered, source, document) // a buffer takes everything
	return policy().SanitizeReader(&rendered).String()
}

// Opening returns a README's first heading and first paragraph, as plain text.
func Opening(readme string) (heading, paragraph string) {
	document, source := parse(readme)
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
		if node.Kind() == ast.KindImage {
			return ast.WalkSkipChildren, nil
		}
		if piece, ok := node.(*ast.Text); ok && entering {
			out.Write(piece.Value(source))
			if piece.SoftLineBreak() {
				out.WriteByte(' ')
			}
		}
		return ast.WalkContinue, nil
	})
	return strings.TrimSpace(out.String())
}
