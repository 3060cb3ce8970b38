package dataset

import (
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/score/judges"
)

// answers returns what a row's columns accept, each once.
func (l *layout) answers(r row) (accepted []string, err error) {
	for i, c := range l.expected {
		content, err := l.answerCell(r, i)
		if err != nil {
			return nil, err
		}
		for _, text := range l.textsIn(c, content) {
			if text, err = l.resultOf(c, text); err != nil {
				return nil, err
			}
			if text != "" && !slices.Contains(accepted, text) {
				accepted = append(accepted, text)
			}
		}
	}
	if accepted == nil && l.hasUnanswerable() && l.listsNone(r) {
		return []string{noAnswer}, nil
	}
	return accepted, nil
}

// listsNone tells an empty list of answers from a cell that was left out.
func (l *layout) listsNone(r row) bool {
	for c := l.expected[0]; c != nil; c = c.parent {
		if string(r.get(c.name).value) == "[]" {
			return true
		}
	}
	return false
}

func (l *layout) answerCell(r row, column int) (cell, error) {
	if _, isOne := l.expectedMessage(); isOne && column == 0 {
		_, reply, err := l.splitChat(r)
		return cell{text: reply}, err
	}
	return r.get(l.expected[column].name), nil
}

func (l *layout) textsIn(c *column, content cell) []string {
	isAliases := slices.Contains(aliasNames, c.key)
	switch {
	case content.isChat():
		messages, _ := chatIn(content) // one that cannot be read leaves the answer empty, which is reported
		return []string{strings.TrimSpace(asText(messages[max(len(messages)-1, 0):]))}
	case content.isBlank(), content.isList() && (isAliases || l.takesAnyItem || l.listsAnswers(c) && (c.lists == c.filled || !content.value.IsString())):
		return textsOf(content.items())
	case content.structure() == nil && isAliases && !strings.ContainsAny(content.text, "|;"):
		return append([]string{content.trimmed()}, strings.Split(content.trimmed(), ", ")...)
	case content.structure() == nil && (isAliases || c.key == "correctanswers"):
		return strings.Split(strings.NewReplacer(" | ", "|", "; ", "|").Replace(content.trimmed()), "|")
	case l.wholeLists && !l.keepsText && content.isSpelled() && content.structure() != nil: // perhaps as Python prints it
		return []string{string(content.structure())}
	default:
		return []string{l.notation.plain(content.trimmed())}
	}
}

// resultOf returns the part of a cell that is the answer.
func (l *layout) resultOf(c *column, text string) (string, error) {
	if l.pattern != nil && text != "" {
		if part, found := judges.LastGroup(l.pattern, text); found {
			return strings.TrimSpace(part), nil
		}
		return "", fmt.Errorf("--expected-pattern finds nothing in %q\ncorrect the pattern, or remove the row", words.Short(text, 80))
	}
	if !l.isWorked(c) {
		return text, nil
	}
	if results := judges.Results(text); results != nil {
		return results[0], nil
	}
	if len(strings.Fields(text)) > 3 {
		return "", fmt.Errorf(`%s has no #### line or \boxed{} with a result, as most rows have`+
			"\nadd one, remove the row, or say where the result is with --expected-pattern", c.name)
	}
	return text, nil
}
