package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/author"
	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/score/judges"
)

// The files of a case.
const (
	questionFile = "question.txt"
	answerFile   = "answer.txt"
	answersFile  = "answer.json"
)

// Case is one row as a case.
type Case struct {
	ID, Question string
	// Accepted are the right answers. A case that tests or a rubric score has none.
	Accepted []string
	tags     []string
	// tests are the expected files of a case that is code.
	tests map[string]string
	// vars and others are JSON objects, or empty.
	vars, others string
}

func (c Case) expectedFiles() map[string]string {
	files := map[string]string{}
	maps.Copy(files, c.answerFiles())
	if c.others != "" {
		files[config.RowFile] = c.others
	}
	return files
}

func (c Case) answerFiles() map[string]string {
	switch len(c.Accepted) {
	case 0:
		return c.tests
	case 1:
		return map[string]string{answerFile: c.Accepted[0] + "\n"}
	default:
		return map[string]string{answersFile: string(jsonval.Of(map[string]any{"answer": c.Accepted})) + "\n"}
	}
}

// eachCase hands on every row as a case.
func (l *layout) eachCase(ctx context.Context, use func(Case, row) error) error {
	number, used := 0, l.used()
	return l.rows.each(ctx, func(r row) error {
		for _, c := range used {
			if len(r.get(c.name).text) > table.MaxCellBytes {
				return errors.New("a cell is larger than the limit of 1 MiB")
			}
			if i := slices.Index(r.header, c.name); slices.Contains(r.Faulty, i) {
				return fmt.Errorf("a cell holds the error %s\ncorrect its formula, or remove the row", r.Cells[i])
			}
		}
		number++
		c, err := l.caseOf(r, number)
		if err != nil {
			return err
		}
		return use(c, r)
	})
}

func isEmpty(columns []*column) error {
	return fmt.Errorf("%s is empty\nfill it in, or remove the row", strings.Join(namesOf(columns), ", "))
}

func (l *layout) caseOf(r row, number int) (c Case, err error) {
	c.ID = author.CaseID(number)
	if l.id != nil {
		c.ID = r.get(l.id.name).trimmed()
	}
	if c.ID == "" || !config.ValidID(c.ID) || path.Clean(c.ID) != c.ID || strings.ContainsFunc(c.ID, func(r rune) bool { return r < ' ' }) {
		return c, fmt.Errorf("the id %.80q cannot name a case's folder\nchange it, or leave out --id", c.ID)
	}
	if l.tags != nil {
		c.tags = tagsIn(r.get(l.tags.name))
	}
	if subject := r.from.subject; l.rows.tagsBySubject && subject != "" && !slices.Contains(c.tags, subject) {
		c.tags = slices.Insert(c.tags, 0, subject)
	}
	if !slices.ContainsFunc(l.inputs, func(input *column) bool { return !r.get(input.name).isBlank() }) {
		return c, fmt.Errorf("%w, as you would one of totals", isEmpty(l.inputs))
	}
	c.vars = objectOf(r, namesOf(l.vars))
	c.others = objectOf(r, l.others)
	var options []option
	if l.options != nil {
		options = l.options.read(r, r.get(l.inputs[len(l.inputs)-1].name).trimmed())
	}
	c.Question = l.question(r, options)
	if r.from.file.Instruction != "" && l.template == nil {
		c.Question = strings.TrimSpace(r.from.file.Instruction) + "\n\n" + c.Question
	}
	if l.code != nil {
		return c, l.code.complete(&c, r, l.template == nil)
	}
	c.Accepted, err = l.answers(r)
	if err == nil && len(l.expected) > 0 && len(c.Accepted) == 0 {
		err = isEmpty(l.expected)
	}
	if err == nil && l.options != nil {
		c.Accepted, err = l.letters(options, c.Accepted)
	}
	return c, err
}

// objectOf writes some of a row's cells as a line of JSON.
func objectOf(r row, names []string) string {
	if len(names) == 0 {
		return ""
	}
	object := map[string]jsonval.Value{}
	for _, name := range names {
		content := r.get(name)
		object[name] = content.value
		if content.value == nil {
			object[name] = jsonval.Of(content.text)
		}
	}
	return string(jsonval.Of(object)) + "\n"
}

func (l *layout) question(r row, options []option) string {
	var list string
	if l.options != nil && !l.optionsArePlaced() {
		list = lettered(options)
		if len(options) == 0 && !r.get(l.options.columns[0].name).isBlank() {
			list = r.get(l.options.columns[0].name).trimmed()
		}
	}
	var parts, names []string
	for _, c := range l.inputs {
		text := r.get(c.name).lines()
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

// answers returns what a row's columns accept, each once.
func (l *layout) answers(r row) (accepted []string, err error) {
	for _, c := range l.expected {
		content := r.get(c.name)
		texts := []string{content.trimmed()}
		if content.isBlank() || l.listsAnswers(c) && content.isList() && (c.lists == c.filled || !content.value.IsString()) {
			texts = textsOf(content.items())
		}
		if len(texts) == 1 && content.structure() == nil && (c.key == "correctanswers" || c.key == "acceptedanswers") {
			texts = strings.Split(texts[0], "; ")
		}
		for _, text := range texts {
			if text, err = l.resultOf(c, text); err != nil {
				return nil, err
			}
			if text != "" && !slices.Contains(accepted, text) {
				accepted = append(accepted, text)
			}
		}
	}
	return accepted, nil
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

// letters turns answers into the letters of their options.
func (l *layout) letters(options []option, answers []string) (letters []string, err error) {
	var places []int
	switch {
	case len(options) > mostOptions:
		return nil, fmt.Errorf("it has %d options, and there are only 26 letters\nbuild the question with --template", len(options))
	case len(options) == 0 && !l.options.marked && (l.answerForm != fromZero && l.answerForm != fromOne):
		return answers, nil
	case l.options.marked:
		answers = nil
		for i, o := range options {
			if o.right {
				places = append(places, i)
			}
		}
	case len(answers) == 1 && l.answerForm == byLetter && len(judges.Letters(answers[0])) > 1:
		answers = judges.Letters(answers[0])
	}
	for _, answer := range answers {
		picked := pick(options, answer, l.answerForm)
		if picked == nil {
			return nil, fmt.Errorf("the answer %q is not %s, among the row's %s\ncorrect it, or remove the row",
				words.Short(answer, 80), formNames[l.answerForm], words.Count(len(options), "option"))
		}
		places = append(places, picked...)
	}
	if len(places) == 0 {
		return nil, errors.New("none of its options is marked as right\nmark one, or remove the row")
	}
	for _, place := range slices.Compact(slices.Sorted(slices.Values(places))) {
		letters = append(letters, letterOf(place))
	}
	if len(answers) > 1 && len(l.expected) == 1 { // several options in one cell are all to be chosen
		return []string{strings.Join(letters, "")}, nil
	}
	return letters, nil
}

func tagsIn(content cell) (tags []string) {
	texts := textsOf(content.items())
	if content.structure() == nil {
		texts = strings.FieldsFunc(content.text, func(r rune) bool { return strings.ContainsRune(",;|\n", r) })
	}
	for _, tag := range texts {
		tag = strings.TrimSpace(tag)
		if tag != "" {
			tags = append(tags, tag)
		}
	}
	return tags
}
