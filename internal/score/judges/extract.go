package judges

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/report"
)

var (
	answerLine  = lazyregexp.New(`(?im)(?:^[ \t>*_#-]*(?:final )?answer|(?-i:\b(?:FINAL )?ANSWER))[*_ ]*[:：](?:[*_]+\s)?\s*(.*?)(?:\*\*)?[ \t]*$`)
	fencedBlock = lazyregexp.New("(?s)```[^\n`]*\n(.*?)```")
)

// extractor takes one part of an answer.
type extractor func(answer string) (part string, _ report.Doubt)

func extractorFor(name string) (extractor, error) {
	switch name {
	case "":
		return func(text string) (string, report.Doubt) { return text, "" }, nil
	case "final":
		return func(text string) (string, report.Doubt) { return finalAnswer(text), "" }, nil
	case "last-line":
		return func(text string) (string, report.Doubt) { return text[strings.LastIndexByte(text, '\n')+1:], "" }, nil
	case "answer-line":
		return func(text string) (string, report.Doubt) {
			part, doubt := lastGroup(answerLine.Compiled())(text)
			return strings.TrimPrefix(part, "**"), doubt
		}, nil
	case "fenced":
		return lastGroup(fencedBlock.Compiled()), nil
	case "json":
		return lastJSON, nil
	}
	if strings.HasPrefix(name, byModel) {
		return nil, errors.New("--extract llm:MODEL is for exact, number, math, choice and json\nleave it out, or name a part such as final")
	}
	expression, isPattern := strings.CutPrefix(name, "regex:")
	pattern, err := regexp.Compile(expression)
	if !isPattern || err != nil {
		return nil, fmt.Errorf("--extract %s is not valid\n"+
			"use final, last-line, answer-line, fenced, json, llm: and a model, or regex: and a pattern in Go's syntax", name)
	}
	return lastGroup(pattern), nil
}

func lastGroup(pattern *regexp.Regexp) extractor {
	return func(text string) (string, report.Doubt) {
		part, found := LastGroup(pattern, text)
		return part, doubtIf(!found, report.NotFound)
	}
}

func doubtIf(holds bool, doubt report.Doubt) report.Doubt {
	if holds {
		return doubt
	}
	return ""
}

// LastGroup takes the first group of the last match, or all of the match when there is no group.
func LastGroup(pattern *regexp.Regexp, text string) (string, bool) {
	matches := pattern.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return "", false
	}
	return matches[len(matches)-1][min(pattern.NumSubexp(), 1)], true
}

var (
	objectStart    = lazyregexp.New(`\{\s*["}]`)
	structureStart = lazyregexp.New(`\{\s*["}]|\[\s*[-\d"{\[\]tfn]`)
	// citation is a list that prose has too, as in "see [1]" and "- [ ] to do".
	citation = lazyregexp.New(`^\[\s*\d*\s*\]$`)
)

// lastJSON takes the last object or list that is inside no other.
func lastJSON(text string) (string, report.Doubt) {
	found := jsonIn(text, structureStart, false)
	if likely := slices.DeleteFunc(slices.Clone(found), citation.MatchString); len(likely) > 0 {
		found = likely
	}
	if len(found) == 0 {
		return "", report.NotFound
	}
	return found[len(found)-1], doubtIf(len(slices.Compact(slices.Clone(found))) > 1, report.Guessed)
}

func jsonObjectsIn(text string) []string { return jsonIn(text, objectStart, true) }

func jsonIn(text string, opening lazyregexp.Regexp, evenInBrokenOnes bool) (values []string) {
	// A start that leads nowhere costs what was read, and effort bounds that for the whole answer.
	for effort := 8*len(text) + 1<<20; effort > 0; {
		start := opening.FindStringIndex(text)
		if start == nil {
			break
		}
		reader := strings.NewReader(text[start[0]:])
		var value json.RawMessage
		err := json.NewDecoder(reader).Decode(&value)
		passed := len(value)
		if err == nil {
			values = append(values, string(bytes.TrimSpace(value)))
		} else if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); evenInBrokenOnes {
			effort -= int(reader.Size()) - reader.Len()
		} else if isSyntax {
			passed = int(syntax.Offset) - 1
		} else { // it was cut short
			break
		}
		text = text[start[0]+max(passed, 1):]
	}
	return values
}
