package pages

import (
	"slices"
	"strings"
	"unicode"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report/atif"
)

const (
	// A text of more than this is folded.
	foldAtBytes, foldAtLines = 700, 10
	// A page holds about conversationBytes of a conversation, shared out among its texts.
	conversationBytes = 4 << 20
)

// passage is one text of a step: a message, reasoning, a tool call or a result.
type passage struct {
	class, label, text string
	// The text is folded from the offset fold on. Between from and to it differs from another run's.
	fold, from, to int
}

// shareOf is how many characters each text of a conversation may show.
func shareOf(trajectories ...*atif.Trajectory) int {
	texts := 1
	for _, t := range trajectories {
		for _, each := range t.Conversations() {
			for _, step := range each.Steps {
				texts += 1 + len(step.ToolCalls) + len(step.Results())
			}
		}
	}
	return min(max(conversationBytes/texts, foldAtBytes), 100_000)
}

// passagesOf lists a step's texts, each cut to most characters.
func passagesOf(step *atif.Step, most int) (passages []passage) {
	if step == nil {
		return nil
	}
	add := func(class, label, text string) {
		text = brief(strings.TrimSpace(text), most)
		if text != "" || class == "called" || class == "gave" {
			passages = append(passages, passage{class: class, label: label, text: text, fold: foldOf(text)})
		}
	}
	addResults := func(callID string) {
		for _, result := range step.Results() {
			if result.CallID == callID {
				add("gave", "Result", result.Content)
			}
		}
	}
	add("thought", "Reasoning", step.Reasoning)
	add("", "", step.Message)
	for _, call := range step.ToolCalls {
		add("called", "Calls "+brief(call.Name, 100), argumentsText(call))
		if call.ID != "" {
			addResults(call.ID)
		}
	}
	addResults("")
	return passages
}

func argumentsText(call atif.ToolCall) string {
	if len(call.Arguments) < 80 {
		return string(call.Arguments)
	}
	return call.Arguments.Indented()
}

// foldOf is the length of the start of a text that is shown.
func foldOf(text string) int {
	if len(text) <= foldAtBytes && strings.Count(text, "\n") < foldAtLines {
		return len(text)
	}
	lines := strings.SplitAfterN(strings.TrimSuffix(words.Short(text, foldAtBytes/2), "…"), "\n", foldAtLines/2+1)
	return len(strings.Join(lines[:min(len(lines), foldAtLines/2)], ""))
}

// marked notes in each passage how it differs from the next one of its kind among others. Reasoning differs by chance.
func marked(passages, others []passage) []passage {
	for i, p := range passages {
		if at := slices.IndexFunc(others, func(other passage) bool { return other.label == p.label }); at >= 0 && p.class != "thought" {
			passages[i].from, passages[i].to = difference(p.text, others[at].text)
			others = others[at+1:]
		}
	}
	return passages
}

// difference returns the whole words of a text that lie between the start and the end which it shares with another.
func difference(text, other string) (from, to int) {
	if text == other {
		return 0, 0
	}
	shorter := min(len(text), len(other))
	shared := 0
	for from < shorter && text[from] == other[from] {
		from++
	}
	for from+shared < shorter && text[len(text)-1-shared] == other[len(other)-1-shared] {
		shared++
	}
	// Half a letter decodes as a replacement character, which counts as part of the word.
	inWord := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == unicode.ReplacementChar
	}
	return len(strings.TrimRightFunc(text[:from], inWord)), len(text) - len(strings.TrimLeftFunc(text[len(text)-shared:], inWord))
}

func (p passage) differsInFold() bool { return p.from >= p.fold }

// cut returns a part of the text, split around what is marked in it.
func (p passage) cut(start, end int) (before, mark, after string) {
	from := min(max(p.from, start), end)
	to := min(max(p.to, start), end)
	return p.text[start:from], p.text[from:to], p.text[to:end]
}
