package promptfoo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
)

const expectedColumn = "__expected"

func hasExpectedColumn(path string) bool {
	file, err := table.Open(path, path, table.Options{})
	if err != nil {
		return false
	}
	defer file.Close()
	seen := 0
	for row, err := range file.Rows() {
		seen++
		if err != nil || seen > mostTitles || isHeader(row) {
			return err == nil && isHeader(row)
		}
	}
	return false
}

// mostTitles are the rows that may stand above a header.
const mostTitles = 5

func isHeader(row table.Row) bool {
	return slices.ContainsFunc(row.Cells, func(cell string) bool {
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(cell)), expectedColumn)
	})
}

// loadTable reads each row as the test that YAML would have for it.
func loadTable(path string) (item, error) {
	hasExpected := hasExpectedColumn(path)
	file, err := table.Open(path, path, table.Options{})
	if err != nil {
		return item{}, fmt.Errorf("%s: %w", paths.Short(path), err)
	}
	defer file.Close()
	tests := &yaml.Node{Kind: yaml.SequenceNode}
	var header []string
	for row, err := range file.Rows() {
		switch {
		case err != nil:
			return item{}, fmt.Errorf("%s: %w", paths.Short(path), err)
		case header == nil && (isHeader(row) || !hasExpected):
			header = slices.Clone(row.Cells)
		case header == nil:
		case len(row.Cells) > len(header) && strings.TrimSpace(strings.Join(row.Cells[len(header):], "")) != "":
			return item{}, config.Pos{File: path, Line: row.Line}.Problem("this row has more cells than the header\nput quotes around a cell that has a comma")
		case len(tests.Content) == table.MaxRows:
			return item{}, table.ErrTooManyRows
		default:
			tests.Content = append(tests.Content, atLine(nodeOf(jsonval.Of(testOfRow(header, row.Cells)), nil), row.Line))
		}
	}
	return item{path, tests}, nil
}

func atLine(node *yaml.Node, line int) *yaml.Node {
	node.Line = line
	for _, child := range node.Content {
		atLine(child, line)
	}
	return node
}

func testOfRow(header, cells []string) object {
	test, variables, options, metadata := object{}, object{}, object{}, object{}
	var assertions []object
	var metric string
	for i, name := range header {
		name = strings.TrimSpace(name)
		var cell string
		if i < len(cells) {
			cell = cells[i]
		}
		switch special := strings.TrimPrefix(name, "__"); {
		case special == name && name != "":
			variables = append(variables, member{name, cell})
		case strings.TrimSpace(cell) == "":
		case strings.HasPrefix(strings.ToLower(name), expectedColumn):
			assertions = append(assertions, assertionOfCell(strings.TrimSpace(cell)))
		case special == "metric":
			metric = cell
		case special == "prefix", special == "suffix":
			options = options.with(special, cell)
		case strings.HasPrefix(special, "metadata:"):
			metadata = metadata.with(strings.TrimPrefix(special, "metadata:"), cell)
		default:
			test = test.with(special, cell)
		}
	}
	for i := range assertions {
		assertions[i] = assertions[i].with("metric", metric)
	}
	return test.with("vars", variables).with("assert", assertions).with("options", options).with("metadata", metadata)
}

var typedCell = lazyregexp.New(`(?s)^((?:not-)?([a-z][a-z0-9-]*))(?:\(([\d.]+)\))?(?::(.*))?$`)

// otherTypes are those that promptfoo knows and that cannot be carried. In a cell they are no text to equal.
var otherTypes = strings.Fields(`answer-relevance bleu classifier contains-html contains-sql contains-xml context-faithfulness context-recall
	context-relevance gleu guardrails is-html is-refusal is-sql is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call
	is-xml levenshtein meteor moderation perplexity perplexity-score rouge-n ruby select-best webhook word-count finish-reason`)

func assertionOfCell(cell string) object {
	match := typedCell.FindStringSubmatch(cell)
	switch {
	case strings.HasPrefix(cell, filePrefix) && namesCode(cell):
		return object{{"type", "javascript"}, {"value", cell}}
	case match == nil:
	case strings.Contains(cell, ":") && slices.Contains([]string{"fn", "eval", "grade"}, match[1]):
		return object{{"type", map[string]string{"fn": "javascript", "eval": "javascript", "grade": "llm-rubric"}[match[1]]}, {"value", strings.TrimSpace(match[4])}}
	case carrierOf(match[2]) != nil || slices.Contains(otherTypes, match[2]):
		threshold := cmp.Or(match[3], map[string]string{"similar": "0.8", "cost": "0.75", "latency": "0.75"}[match[2]])
		return object{{"type", match[1]}}.with("value", strings.TrimSpace(match[4])).with("threshold", threshold)
	}
	return object{{"type", "equals"}, {"value", cell}}
}
