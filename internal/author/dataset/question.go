package dataset

import (
	"slices"
	"strings"

	"trapstreet/internal/config"
)

// noAnswer is expected where a row lists no answers, as its passage has none.
const noAnswer = "unanswerable"

// question returns what a row asks, and any messages before that.
func (l *layout) question(r row) (history []config.Message, question string, err error) {
	texts := make([]string, len(l.inputs))
	for i, c := range l.inputs {
		texts[i] = r.get(c.name).lines()
	}
	if l.chat() != nil {
		asked, _, err := l.splitChat(r)
		if err != nil {
			return nil, "", err
		}
		history, texts[0] = asked[:len(asked)-1], asked[len(asked)-1].Content
	}
	if l.system != nil && !r.get(l.system.name).isBlank() {
		history = slices.Insert(history, 0, config.Message{Role: config.System, Content: r.get(l.system.name).lines()})
	}
	if last := len(texts) - 1; l.options != nil && !l.optionsArePlaced() {
		texts[last] = relettered(texts[last], l.options.read(r))
	}
	question = l.joined(texts, l.optionList(r))
	if l.hasUnanswerable() && l.template == nil {
		question += "\n\nIf the text does not say, the answer is: " + noAnswer
	}
	return history, question, nil
}

func (l *layout) hasUnanswerable() bool {
	return len(l.inputs) > 1 && len(l.expected) == 1 && l.options == nil && l.rows.header == nil &&
		l.listsAnswers(l.expected[0]) && l.expected[0].filled < l.profile.rows
}

// optionList is empty where the question has the options already.
func (l *layout) optionList(r row) string {
	if l.options == nil || l.optionsArePlaced() {
		return ""
	}
	options, areListed := l.optionsOf(r)
	if areListed && !slices.Contains(l.inputs, l.options.columns[0]) {
		return ""
	}
	if len(options) == 0 && !r.get(l.options.columns[0].name).isBlank() {
		return r.get(l.options.columns[0].name).trimmed()
	}
	return lettered(options)
}

// optionsOf returns a row's options in the order of their letters, and whether its question lists them itself.
func (l *layout) optionsOf(r row) (_ []option, areListed bool) {
	question := r.get(l.inputs[len(l.inputs)-1].name).trimmed()
	options := l.options.read(r)
	if areListedIn(options, relettered(question, options)) {
		return options, true
	}
	if l.shuffles || l.options.marked { // files of that kind tend to have the right one first
		options = shuffled(options, question)
	}
	return options, false
}

// joined puts together the texts of the inputs, and a list of options.
func (l *layout) joined(texts []string, list string) string {
	var parts, names []string
	for i, c := range l.inputs {
		text := texts[i]
		if isOptions := list != "" && c == l.options.columns[0]; isOptions && l.template != nil {
			text, list = list, ""
		} else if l.template == nil && (isOptions || strings.TrimSpace(text) == "") {
			continue
		}
		parts = append(parts, text)
		names = append(names, c.name)
	}
	if l.template != nil {
		parts = []string{l.template.fill(parts)}
	}
	for i := range parts {
		if len(parts) > 1 {
			parts[i] = names[i] + ": " + parts[i]
		}
	}
	if list == "" {
		return strings.Join(parts, "\n\n")
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")) + "\n\n" + list
}
