package dataset

import (
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
)

// The usual names of columns, in their plain form. Those of a later group count only when no earlier one is there.
var (
	inputNames = groups("question questions prompt input inputs query problem instruction text q",
		"stem questionstem questiontext squestion sentence goal ctx startphrase content")
	expectedNames = groups("answer answers expected expectedanswer expectedoutput correctanswer target label gold groundtruth reference output",
		"answerkey finalanswer goldanswer goldlabel goldenanswers acceptedanswers possibleanswers correctanswers targets references ideal answernumber lsolutions",
		"correct correctoption correctchoice correctindex answerindex answeridx cop", "solution", "completion", "a")
	// A question cannot be answered without these.
	passageNames = strings.Fields("passage context paragraph article story narrative body premise table")
	// aliasNames hold further right answers.
	aliasNames = strings.Fields("aliases answeraliases alias alternativeanswers alternateanswers acceptedanswers acceptableanswers synonyms")
	tagNames   = strings.Fields("tags tag category topic")
)

func groups(lists ...string) (names [][]string) {
	for _, list := range lists {
		names = append(names, strings.Fields(list))
	}
	return names
}

// isHeader reports whether a row names the columns that are needed.
func (s Settings) isHeader(cells []string, needsExpected bool) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool {
			return slices.Contains(names, cell) || plainName(cell) != "" && slices.Contains(names, plainName(cell))
		})
	}
	hasAll := func(given []string, usual [][]string) bool {
		return len(given) == 0 && has(slices.Concat(usual...)...) || len(given) > 0 && !slices.ContainsFunc(given, func(name string) bool {
			top, _, _ := strings.Cut(name, ".")
			return !has(name, plainName(name), top)
		})
	}
	return hasAll(slices.Concat(s.Inputs, parseTemplate(s.Template).names), inputNames) &&
		(hasAll(s.Expected, expectedNames) || len(s.Expected) == 0 && (!needsExpected || has("test", "testlist")))
}

func (p *profile) listed() string {
	return words.Short(strings.Join(namesOf(slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool {
		return c.key == "" || c.parent != nil && c.filled < p.rows/2
	})), ", "), 300)
}

var listIndex = lazyregexp.New(`\[(-?\d+)\]`)

// given returns the column that a user has named. A very name goes before a like one.
func (p *profile) given(flag, name string) (*column, error) {
	name = withinNest(listIndex.ReplaceAllString(name, ".$1"), p.nest)
	found := slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool { return c.name != name })
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool { return c.key == "" || plainName(c.name) != plainName(name) })
	}
	if dot := strings.LastIndexByte(name, '.'); len(found) == 0 && dot > 0 { // an item of a list, or a field in JSON that a CSV cell spells out
		if parent, err := p.given(flag, name[:dot]); err == nil && (parent.structures > 0 && !parent.isObject || p.byName[parent.name] != parent) {
			return parent.part(name[dot+1:]), nil
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("there is no column %q for %s; there are: %s%s", name, flag, p.listed(), words.DidYouMean(name, namesOf(p.columns)))
	case 1:
		return found[0], nil
	default:
		return nil, ambiguous(flag, found)
	}
}

func (p *profile) allGiven(flag string, names ...string) (columns []*column, err error) {
	for _, name := range names {
		c, err := p.given(flag, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func ambiguous(flag string, candidates []*column) error {
	return fmt.Errorf("more than one column could be meant: %s\nname one with %s COLUMN, or rename the others",
		strings.Join(namesOf(candidates), ", "), flag)
}

// usual finds a column by its usual names. It never guesses between two.
func (p *profile) usual(flag string, names [][]string, fits func(*column) bool) (*column, error) {
	for _, nested := range []bool{false, true} {
		for _, group := range names {
			found := p.named(group, func(c *column) bool { return atTop(c) != nested && !c.isObject && fits(c) })
			if len(found) == 1 {
				return found[0], nil
			}
			if len(found) > 1 {
				return nil, ambiguous(flag, found)
			}
		}
	}
	remedy := "name it with " + flag + " COLUMN"
	if p.mayLackHeader {
		remedy += "; if the table has no header, add --no-header"
	}
	return nil, fmt.Errorf("cannot tell which column is the %s, among: %s\n%s", strings.TrimPrefix(flag, "--"), p.listed(), remedy)
}

// usualInputs finds the question, and what must go with it.
func (p *profile) usualInputs(isFree func(*column) bool) ([]*column, error) {
	isText := func(c *column) bool { return isFree(c) && (c.structures < c.filled || atTop(c)) }
	if chat := p.first("messages conversations conversation chat", isChat); chat != nil && p.first("question prompt input", atTop) == nil {
		return []*column{chat}, nil
	}
	if instruction := p.first("instruction", isText); instruction != nil && p.first("question prompt", isText) == nil {
		return append([]*column{instruction}, p.named([]string{"input", "context"}, isText)...), nil
	}
	question, err := p.usual("--input", inputNames, isText)
	if err != nil {
		return nil, err
	}
	passages := slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool {
		isPassage := slices.Contains(passageNames, c.key) || strings.HasSuffix(c.key, "passage") || c.key == "sentence"
		return !isPassage || !isFree(c) || c.filled == 0 || c.parent != question.parent || c.sum == question.sum
	})
	return append(passages, question), nil
}

// usualExpected finds the answers.
func (p *profile) usualExpected(isFree func(*column) bool) (*column, error) {
	if holder := p.first("answer answers answersspans", func(c *column) bool { return c.isObject }); holder != nil {
		if field := p.first("aliases text spans value", func(c *column) bool { return c.parent == holder }); field != nil {
			return field, nil
		}
	}
	// Beside a question it would be a tag.
	if class := p.first("category intent class topic", isFree); class != nil && len(p.columns) == 2 && p.first("text", atTop) != nil {
		return class, nil
	}
	// A quiz may call its options "answers", and say apart which is correct.
	isMarked := p.first("correct correctanswer correctindex correctoption answerindex label", atTop) != nil
	return p.usual("--expected", expectedNames, func(c *column) bool {
		return isFree(c) && (c.key != "a" || p.first("b", nil) == nil) && (c.key != "answers" || !isMarked || c.structures == 0) &&
			(atTop(c) || !slices.Contains(optionNames, c.parent.key))
	})
}
