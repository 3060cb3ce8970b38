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
	// asked is the question without any instruction or examples.
	asked         string
	hasMixedShots bool
	// endsInCue is set for a question that a model is to go on from, as from "Answer:".
	endsInCue bool
	// history has the messages that come before the question.
	history []config.Message
	// Accepted are the right answers. A case that tests or a rubric score has none.
	Accepted []string
	tags     []string
	// tests are the expected files of a case that is code.
	tests map[string]string
	// vars and others are JSON objects, or empty.
	vars, others string
}

func (c Case) messages() []config.Message {
	return append(slices.Clip(c.history), config.Message{Role: config.User, Content: c.Question})
}

// Text is all that a solution is asked.
func (c Case) Text() string { return asText(c.messages()) }

// inputFiles are in the order of importedInputs. One that is empty is not written.
func (c Case) inputFiles() []string {
	var messages string
	if len(c.history) > 0 {
		messages = string(jsonval.Of(c.messages())) + "\n"
	}
	if c.endsInCue { // a line end after it would be another prompt than other harnesses send
		return []string{c.Text(), c.vars, messages}
	}
	return []string{c.Text() + "\n", c.vars, messages}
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
		if number == l.totalsRow {
			return nil
		}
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
	if c.history, c.Question, err = l.question(r); err != nil {
		return c, err
	}
	if err = l.complete(&c, r); err != nil {
		return c, err
	}
	c.asked = c.Question
	if l.shots != nil {
		err = l.addShots(&c, r)
	}
	if r.from.file.Instruction != "" && l.template == nil {
		c.Question = strings.TrimSpace(r.from.file.Instruction) + "\n\n" + c.Question
	}
	return c, err
}

// complete adds what a case is scored by.
func (l *layout) complete(c *Case, r row) (err error) {
	if l.code != nil {
		return l.code.complete(c, r, l.template == nil)
	}
	c.Accepted, err = l.answers(r)
	if err == nil && len(l.expected) > 0 && len(c.Accepted) == 0 {
		err = isEmpty(l.expected)
	}
	if err == nil && l.options != nil {
		options, _ := l.optionsOf(r)
		c.Accepted, err = l.letters(options, c.Accepted)
	}
	return err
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
	inFile := slices.SortedFunc(slices.Values(options), func(a, b option) int { return a.place - b.place })
	for _, answer := range answers {
		picked := pick(inFile, answer, l.answerForm)
		if picked == nil {
			return nil, fmt.Errorf("the answer %q is not %s, among the row's %s\ncorrect it, or remove the row",
				words.Short(answer, 80), formNames[l.answerForm], words.Count(len(options), "option"))
		}
		for _, place := range picked {
			places = append(places, slices.Index(options, inFile[place]))
		}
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
