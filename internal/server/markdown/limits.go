package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"trapstreet/internal/base/lazyregexp"
)

// The parser cannot be stopped, and its work grows with the square, or the product, of these.
const (
	mostBytes        = 128 << 10
	mostOpeningBytes = 16 << 10
	deepestNesting   = 40
	mostLines        = 5000
	mostCells        = 20_000
	mostMarks        = 1000
	mostAddressBytes = 1 << 20
)

// marks are the characters that may open or close something within a paragraph.
const marks = "[]*_~`<"

var nestedStart = lazyregexp.New(`^(?:[ \t]*(?:>|[-+*]\s|\d{1,9}[.)]\s))*`)

// pastLimit says why a README would cost too much to render, or returns "". Each look is cheap
// because those before it have passed.
func pastLimit(source []byte) string {
	if len(source) > mostBytes {
		return "it is larger than 128 KiB"
	}
	if bytes.Count(source, []byte("\n")) > mostLines {
		return "it has over 5,000 lines"
	}
	for line := range bytes.Lines(source) {
		if nesting(line) > deepestNesting {
			return "it nests quotes or lists over 40 deep"
		}
	}
	cells := 0
	for _, block := range textBlocks(source) {
		columns := 0
		for line := range bytes.Lines(block.Lines().Value(source)) {
			columns = max(columns, bytes.Count(line, []byte("|")))
		}
		cells += columns * block.Lines().Len()
		if cells > mostCells {
			return "its tables have over 20,000 cells"
		}
	}
	for _, block := range textBlocks(source, util.Prioritized(extension.NewTableParagraphTransformer(), 200)) {
		count := 0
		content := block.Lines().Value(source)
		for _, mark := range []byte(marks) {
			count += bytes.Count(content, []byte{mark})
		}
		if count > mostMarks {
			return "a paragraph has over 1,000 brackets and other marks"
		}
	}
	return ""
}

// nesting is at least the number of quotes and lists that a line opens, or starts within.
func nesting(line []byte) int {
	start := []byte(nestedStart.FindString(string(line)))
	quotes := bytes.Count(start, []byte(">"))
	return quotes + (len(start)-quotes+3*bytes.Count(start, []byte("\t")))/2
}

// textBlocks finds paragraphs, headings and cells, without reading what is in them.
func textBlocks(source []byte, transformers ...util.PrioritizedValue) (blocks []ast.Node) {
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithParagraphTransformers(transformers...)).
		Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Type() == ast.TypeBlock && !node.IsRaw() && node.Lines().Len() > 0 {
			blocks = append(blocks, node)
		}
		return ast.WalkContinue, nil
	})
	return blocks
}

// addressBytes adds up what links will write, as many can refer to one long address.
func addressBytes(document ast.Node) (total int) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if link, ok := node.(*ast.Link); ok && entering {
			total += len(link.Destination) + len(link.Title)
		} else if image, ok := node.(*ast.Image); ok && entering {
			total += len(image.Destination) + len(image.Title)
		}
		return ast.WalkContinue, nil
	})
	return total
}
