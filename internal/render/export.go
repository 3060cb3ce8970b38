package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"trapstreet/internal/base/words"
)

// inert keeps a spreadsheet from reading text as a formula.
func inert(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
	if start := strings.TrimLeft(text, " \n"); start != "" &&
		strings.ContainsRune("=+-@\t\r＝＋－＠", []rune(words.Short(start, 1))[0]) {
		return "'" + text
	}
	return text
}

// writeCSV writes strings as inert text, and numbers, or pointers to them, as numbers.
func writeCSV(w io.Writer, rows [][]any) error {
	out := csv.NewWriter(w)
	for _, row := range rows {
		record := make([]string, len(row))
		for i, value := range row {
			record[i] = csvCell(value)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func csvCell(value any) string {
	switch v := value.(type) {
	case string:
		return inert(v)
	case *float64:
		if v != nil {
			return strconv.FormatFloat(*v, 'g', -1, 64)
		}
	case *int:
		if v != nil {
			return strconv.Itoa(*v)
		}
	default:
		return fmt.Sprint(v)
	}
	return ""
}

func heading(titles string) []any {
	var row []any
	for title := range strings.FieldsSeq(titles) {
		row = append(row, title)
	}
	return row
}

func ends(interval *[2]float64) (low, high *float64) {
	if interval == nil {
		return nil, nil
	}
	return &interval[0], &interval[1]
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]|~!#$]")

// markdownText writes text that stays text, and on its line, in Markdown.
func markdownText(text string) string {
	text = markdownSyntax.ReplaceAllString(clip(text, 200), `\$0`)
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "&#64;").Replace(text)
}

func markdownTable(out *strings.Builder, columns []column, rows [][]cell) {
	for _, c := range columns {
		out.WriteString("| " + markdownText(c.title) + " ")
	}
	out.WriteString("|\n")
	for _, c := range columns {
		rule := "|---"
		if c.right {
			rule = "|--:"
		}
		out.WriteString(rule)
	}
	out.WriteString("|\n")
	for _, row := range rows {
		for _, c := range row {
			out.WriteString("| " + markdownText(c.text) + " ")
		}
		out.WriteString("|\n")
	}
}
