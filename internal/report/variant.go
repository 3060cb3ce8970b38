package report

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"trapstreet/internal/base/words"
)

// Variant is one combination of a matrix: a value for each of its names.
type Variant map[string]string

// Names lists the variant's names in the order for showing them, the model first.
func (v Variant) Names() []string { return leadWith("model", slices.Sorted(maps.Keys(v))) }

func leadWith(first string, names []string) []string {
	if i := slices.Index(names, first); i > 0 {
		return slices.Insert(slices.Delete(names, i, i+1), 0, first)
	}
	return names
}

// String writes it as NAME=VALUE pairs.
func (v Variant) String() string {
	var pairs []string
	for _, name := range v.Names() {
		pairs = append(pairs, name+"="+v[name])
	}
	return strings.Join(pairs, " ")
}

// Title is a solution's name, followed by the values that the name does not show already.
func (v Variant) Title(solution string) string {
	parts := []string{solution}
	for _, name := range leadWith("url", v.Names()) { // a service is known by its address, and long titles are cut
		if !v.isShownBy(solution, name) {
			parts = append(parts, v.label(name))
		}
	}
	return strings.TrimPrefix(strings.Join(parts, " · "), " · ")
}

func (v Variant) isShownBy(solution, name string) bool {
	value := v[name]
	return holdsWord(solution, value) || isLong(value) && holdsWord(solution, checksum(value))
}

// A long value keeps its start and its end, which is where commands and paths mostly differ. Its checksum stands for the rest.
const longestInTitle, keptAtStart, keptAtEnd = 48, 24, 18

func isLong(value string) bool { return utf8.RuneCountInString(value) > longestInTitle }

func checksum(value string) string { return fmt.Sprintf("%04x", crc32.ChecksumIEEE([]byte(value))>>16) }

// label is a value alone, or with its name where it would mean nothing alone, as 0.5 or true.
func (v Variant) label(name string) string {
	value := v[name]
	if isLong(value) {
		letters := []rune(value)
		end := string(letters[len(letters)-keptAtEnd:])
		return words.Short(value, keptAtStart) + end + " #" + checksum(value)
	}
	if !strings.ContainsFunc(value, unicode.IsLetter) || slices.Contains(strings.Fields("true false yes no on off none null"), strings.ToLower(value)) {
		return name + "=" + value
	}
	return value
}

func holdsWord(text, word string) bool {
	joins := func(r rune) bool { return unicode.IsLetter(r) || r >= '0' && r <= '9' || r == '.' }
	for from := 0; word != ""; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(word):])
		if !joins(before) && !joins(after) {
			return true
		}
	}
	return false
}

// Title names the run's solution for people, as far as the report tells.
func (r *Report) Title() string {
	return r.Run.Variant.Title(cmp.Or(string(r.SolutionName), r.Run.Solution))
}
