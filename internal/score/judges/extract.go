package judges

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

var (
	answerLine  = lazyregexp.New(`(?im)(?:^[ \t>*_#-]*(?:final )?answer|(?-i:\b(?:FINAL )?ANSWER))[*_ ]*[:：](?:[*_]+\s)?\s*(.*?)(?:\*\*)?[ \t]*$`)
	fencedBlock = lazyregexp.New("(?s)```[^\n`]*\n(.*?)```")
)

func extractorFor(name string) (func(string) (string, bool), error) {
	switch name {
	case "":
		return func(text string) (string, bool) { return text, true }, nil
	case "final":
		return func(text string) (string, bool) { return finalAnswer(text), true }, nil
	case "last-line":
		return func(text string) (string, bool) { return text[strings.LastIndexByte(text, '\n')+1:], true }, nil
	case "answer-line":
		return func(text string) (string, bool) {
			part, found := lastGroup(answerLine.Compiled())(text)
			return strings.TrimPrefix(part, "**"), found
		}, nil
	case "fenced":
		return lastGroup(fencedBlock.Compiled()), nil
	case "json":
		return lastJSONObject, nil
	}
	expression, isPattern := strings.CutPrefix(name, "regex:")
	pattern, err := regexp.Compile(expression)
	if !isPattern || err != nil {
		return nil, fmt.Errorf("--extract %s is not valid\n"+
			"use final, last-line, answer-line, fenced, json, or regex: and a pattern in Go's syntax", name)
	}
	return lastGroup(pattern), nil
}

func lastGroup(pattern *regexp.Regexp) func(string) (string, bool) {
	return func(text string) (string, bool) { return LastGroup(pattern, text) }
}

// LastGroup takes the first group of the last match, or all of the match when there is no group.
func LastGroup(pattern *regexp.Regexp, text string) (string, bool) {
	matches := pattern.FindAllStringSubmatch(text, -1)
	if len(matches) == 0 {
		return "", false
	}
	return matches[len(matches)-1][min(pattern.NumSubexp(), 1)], true
}

var objectStart = lazyregexp.New(`\{\s*["}]`)

func lastJSONObject(text string) (string, bool) {
	objects := jsonObjectsIn(text)
	if len(objects) == 0 {
		return "", false
	}
	return objects[len(objects)-1], true
}

func jsonObjectsIn(text string) (objects []string) {
	// A start that leads nowhere costs what was read, and effort bounds that for the whole answer.
	for effort := 8*len(text) + 1<<20; effort > 0; {
		start := objectStart.FindStringIndex(text)
		if start == nil {
			break
		}
		reader := strings.NewReader(text[start[0]:])
		var object json.RawMessage
		if json.NewDecoder(reader).Decode(&object) == nil {
			objects = append(objects, string(bytes.TrimSpace(object)))
		} else {
			effort -= int(reader.Size()) - reader.Len()
		}
		text = text[start[0]+max(len(object), 1):]
	}
	return objects
}
