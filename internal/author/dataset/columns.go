package dataset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trapstreet/internal/base/words"
)

// Columns name the parts of a case. What is empty is to be found by its usual names.
type Columns struct {
	Inputs             []string
	Expected, ID, Tags string
}

var (
	inputNames    = strings.Fields("question questions prompt input query problem instruction text q")
	expectedNames = strings.Fields("answer answers expected expectedanswer expectedoutput correctanswer " +
		"target label gold groundtruth reference output solution a")
	tagNames = strings.Fields("tags tag category topic")
)

// plainName lets "Expected Answer" be expected_answer.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// matching returns the header's cells that have one of these names. A very name goes before a like one.
func matching(header []string, names ...string) []string {
	if len(names) == 1 && slices.Contains(header, names[0]) {
		return slices.DeleteFunc(slices.Clone(header), func(cell string) bool { return cell != names[0] })
	}
	return slices.DeleteFunc(slices.Clone(header), func(cell string) bool {
		return plainName(cell) == "" ||
			!slices.ContainsFunc(names, func(name string) bool { return plainName(name) == plainName(cell) })
	})
}

// resolve returns the columns as a header spells them. It never guesses between two.
func (c Columns) resolve(header []string) (found Columns, err error) {
	listed := words.Short(strings.Join(header, ", "), 300)
	pick := func(flag, given string, usual []string, needed bool) string {
		if given != "" {
			usual = []string{given}
		}
		candidates := matching(header, usual...)
		longer := slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return len(name) == 1 })
		if given == "" && len(longer) > 0 {
			candidates = longer // beside "answer", a column "A" is one of the choices
		}
		switch {
		case len(candidates) == 1:
			return candidates[0]
		case err != nil:
		case given != "" && len(candidates) == 0:
			err = fmt.Errorf("there is no column %q; there are: %s%s", given, listed, words.DidYouMean(given, header))
		case len(candidates) > 1 && (needed || given != ""):
			err = fmt.Errorf("more than one column could be meant: %s\nname one with --%s COLUMN, or rename the others",
				strings.Join(candidates, ", "), flag)
		case needed:
			err = fmt.Errorf("cannot tell which column is the %s, among: %s\n"+
				"name it with --%s COLUMN; the file needs a header row", flag, listed, flag)
		}
		return ""
	}
	for i := range max(len(c.Inputs), 1) {
		found.Inputs = append(found.Inputs, pick("input", append(slices.Clone(c.Inputs), "")[i], inputNames, true))
	}
	found.Expected = pick("expected", c.Expected, expectedNames, true)
	// A file's own ids often give the answer away, so they are used only when asked for.
	found.ID, found.Tags = pick("id", c.ID, nil, false), pick("tags", c.Tags, tagNames, false)
	if len(c.Inputs) == 0 {
		found.Inputs = append(found.Inputs, found.options(header)...)
	}
	return found, err
}

// unused returns the header's other columns.
func (c Columns) unused(header []string) []string {
	return slices.DeleteFunc(slices.Clone(header), func(name string) bool {
		return strings.TrimSpace(name) == "" || c.uses(name)
	})
}

func (c Columns) uses(name string) bool {
	return name != "" && (slices.Contains(c.Inputs, name) || name == c.Expected || name == c.ID || name == c.Tags)
}

// options returns the columns A, B and so on of a multiple-choice table, without which no question can be answered.
func (c Columns) options(header []string) (options []string) {
	for letter := 'a'; letter <= 'j'; letter++ {
		found := matching(header, string(letter), "option"+string(letter), "choice"+string(letter))
		if len(found) != 1 || c.uses(found[0]) {
			break
		}
		options = append(options, found[0])
	}
	if len(options) < 2 {
		return nil
	}
	return options
}
