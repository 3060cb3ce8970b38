package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/score/judges"
)

// layout says how a file's rows become cases.
type layout struct {
	rows    rows
	profile *profile

	// inputs are joined, unless there is a template for them.
	inputs      []*column
	template    *template
	inputsGiven bool
	expected    []*column
	pattern     *regexp.Regexp
	id, tags    *column
	// system has the system's message, where that stands apart from the others.
	system *column
	// vars go with the inputs. Others names the columns that go with the expected files, as any may give the answer away.
	vars   []*column
	others []string

	options *optionSource
	// answerForm is how an answer names an option.
	answerForm string
	// shuffles is set where the right option is nearly always in one place.
	shuffles bool
	// totalsRow is the number of a last row that is named so, and has the sum of the others. It is no case.
	totalsRow int
	code      *codeSource
	// wholeLists is set where a list is one answer, and not several that are accepted.
	wholeLists, inAnyOrder bool
	takesAnyItem           bool
	// keepsText is set where even such a list stays as it was typed.
	keepsText bool
	notation  notation
	shots     *shots
}

// recognise works out what the settings leave open. The judge is nil when it is not yet known.
func recognise(ctx context.Context, t rows, s Settings, judge judges.Kind, needsExpected bool) (_ *layout, err error) {
	traits := traitsOf(judge)
	l := &layout{rows: t, wholeLists: traits.WholeLists}
	if l.profile, err = profileOf(ctx, t); err != nil {
		return nil, err
	}
	if t.numbered && endsInLetters(t.top) {
		s = s.forLetteredRows(t.top)
	}
	if t.numbered && len(t.header) == 2 && len(s.Inputs)+len(s.Expected) == 0 && s.Template == "" {
		s.Inputs, s.Expected = t.header[:1], t.header[1:]
	}
	if err := l.takeGiven(s); err != nil {
		return nil, err
	}
	if len(s.Expected) == 0 && (judge == nil || traits.RunsTests) {
		l.takeCode()
	}
	if l.code == nil {
		if err := l.takeUsual(needsExpected); err != nil {
			return nil, err
		}
	}
	for _, c := range l.used() {
		if err := l.profile.measure(ctx, t, c); err != nil {
			return nil, err
		}
	}
	if l.tags == nil {
		if found := l.profile.named(tagNames, func(c *column) bool { return l.isFree(c) && atTop(c) && !l.isAnAnswer(c) }); len(found) == 1 {
			l.tags = found[0]
		}
	}
	if i := slices.IndexFunc(l.inputs, func(c *column) bool { return slices.Contains(l.expected, c) }); i >= 0 && l.template != nil && l.pattern == nil {
		return nil, fmt.Errorf("--template would put the answer, %s, into the question\n"+
			`take it out; for the braces themselves, write \{ and \}`, l.inputs[i].name)
	}
	if i := slices.IndexFunc(l.vars, func(c *column) bool {
		return slices.ContainsFunc(l.expected, func(answer *column) bool { return answer.within(c) })
	}); i >= 0 {
		return nil, fmt.Errorf("--vars would show solutions the answer, in %s\ntake it out", l.vars[i].name)
	}
	if err := l.settleAnswerForm(ctx, s.AnswerAs); err != nil || l.options != nil || len(l.expected) == 0 {
		return l, err
	}
	if err := l.settleLists(s.AnswerAs); err != nil || judge != nil && !traits.ReadsNumbers {
		return l, err
	}
	return l, l.settleNotation(ctx, s.AnswerAs)
}

func traitsOf(judge judges.Kind) judges.Traits {
	if judge == nil {
		return judges.Traits{}
	}
	return judge.Traits()
}

var idLike = lazyregexp.New(`^[\w./-]*$`)

// forLetteredRows names the columns of a table without a header: the last, and the first that is not an id.
func (s Settings) forLetteredRows(top [][]string) Settings {
	last, question := width(top[0]), 1
	for question < last-3 && !slices.ContainsFunc(top, func(cells []string) bool {
		return len(cells) <= question || !idLike.MatchString(cells[question-1]) || idLike.MatchString(cells[question])
	}) {
		question++
	}
	if len(s.Inputs) == 0 && s.Template == "" {
		s.Inputs = []string{fmt.Sprint(question)}
	}
	if len(s.Expected) == 0 {
		s.Expected = []string{fmt.Sprint(last)}
	}
	return s
}

func (l *layout) takeGiven(s Settings) (err error) {
	p, flag := l.profile, "--input"
	if s.Template != "" {
		l.template = new(parseTemplate(s.Template))
		switch {
		case len(s.Inputs) > 0:
			return errors.New("--template and --input both say what the question is\nuse one of them")
		case len(l.template.names) == 0:
			return errors.New("--template names no column, so every question would be the same\nwrite a column as {NAME}")
		}
		s.Inputs, flag = l.template.names, "--template"
	}
	if s.Pattern != "" {
		if l.pattern, err = regexp.Compile(s.Pattern); err != nil {
			return fmt.Errorf("--expected-pattern: %w\nuse Go's syntax", err)
		}
	}
	l.inputsGiven = len(s.Inputs) > 0
	var errs [5]error
	l.inputs, errs[0] = p.allGiven(flag, s.Inputs...)
	l.expected, errs[1] = p.allGiven("--expected", s.Expected...)
	l.vars, errs[4] = p.allGiven("--vars", s.Vars...)
	if s.ID != "" { // a file's own ids often give the answer away, so they are used only when asked for
		l.id, errs[2] = p.given("--id", s.ID)
	}
	if s.Tags != "" {
		l.tags, errs[3] = p.given("--tags", s.Tags)
	}
	return cmp.Or(errs[:]...)
}

func (l *layout) takeUsual(needsExpected bool) (err error) {
	p := l.profile
	if l.inputs == nil {
		if l.inputs, err = p.usualInputs(l.isFree); err != nil {
			return err
		}
		l.system = p.first("system systemprompt systemmessage", func(c *column) bool {
			return atTop(c) && c.structures == 0 && l.isFree(c) && (l.chat() != nil || c.bytes > 10*c.filled)
		})
	}
	mayBeOption := func(c *column) bool { return !slices.ContainsFunc(l.expected, c.within) && c != l.id && c != l.tags }
	if l.expected == nil {
		l.options = p.findOptions(nil, mayBeOption)
		expected, err := p.usualExpected(func(c *column) bool { return l.isFree(c) || l.template != nil && c.key == "answer" })
		if err != nil && l.chat() != nil && needsExpected {
			expected, err = l.chat().part("-1").part(l.chat().itemKey), nil
		}
		switch scored := l.options != nil && !slices.Contains(optionNames, l.options.columns[0].key); {
		case scored, err != nil && l.options != nil && needsExpected && l.options.columns[0].lists == 0 && l.marksItsAnswers():
			return nil
		case err != nil && needsExpected && l.mayHaveAnswers():
			return fmt.Errorf("%w; for prompts that have no answers, add --judge %s", err, noJudge)
		case err != nil:
			l.options = nil
			return nil
		}
		l.expected = []*column{expected}
		if expected.key == "aliases" {
			l.expected = append(p.named([]string{"value"}, func(c *column) bool { return c.parent == expected.parent }), expected)
		}
		if expected.itemKey != "" && expected.key == "answers" { // a list of spans
			l.expected[0] = expected.part(expected.itemKey)
		}
		if l.options == nil {
			l.expected = append(l.expected, p.named(aliasNames, func(c *column) bool { return c.parent == expected.parent && l.isFree(c) })...)
		}
		if number := p.first("answernumber", atTop); number != nil && expected.bytes > 4*number.bytes { // beside a worked solution
			l.expected[0] = number
		}
	}
	l.options = p.findOptions(l.expected[0], mayBeOption)
	if l.rows.numbered && len(l.inputs) == 1 {
		l.options = p.optionsBetween(l.inputs[0], l.expected[0])
	}
	return nil
}

// mayHaveAnswers reports whether there is any column besides the prompts, their ids and their tags.
func (l *layout) mayHaveAnswers() bool {
	return l.options != nil || slices.ContainsFunc(l.profile.columns, func(c *column) bool {
		return l.isFree(c) && (c.filled > 0 || c.key != "") && !slices.Contains(tagNames, c.key) && !strings.HasSuffix(c.key, "id")
	})
}

// marksItsAnswers reports whether the first row's options say which of them is right.
func (l *layout) marksItsAnswers() bool {
	for r := range l.rows.file.Rows() {
		return r.Keys != nil && strings.Contains(strings.ToLower(row{Row: r, header: r.Keys}.get(l.options.columns[0].name).text), `correct":true`)
	}
	return false
}

func (l *layout) settleAnswerForm(ctx context.Context, given string) (err error) {
	switch {
	case given != "" && !slices.Contains(AnswerForms, given):
		return fmt.Errorf("--answer-as must be one of %s", strings.Join(AnswerForms, ", "))
	case l.profile.rows == 0:
		return errNoRows
	case given != "" && l.options != nil && !slices.Contains(optionForms, given):
		return fmt.Errorf("--answer-as %s is not for a file with options\nuse one of %s", given, strings.Join(optionForms, ", "))
	case given != byText && slices.Contains(optionForms, given) && l.options == nil:
		return errors.New("--answer-as says how an answer names an option, and no options were found\nname their column choices or options")
	case l.options == nil || l.options.marked:
		return nil
	case l.optionsArePlaced() && l.template != nil && !judges.OffersLetters(strings.Join(l.template.texts, "x")):
		l.options = nil // the template has its own names for them, which the answers may well use
		return nil
	case given != "":
		l.answerForm = given
		return nil
	}
	l.answerForm, err = l.findAnswerForm(ctx)
	if l.answerForm != "" || err != nil {
		return err
	}
	if series := l.options.columns; l.options.guessed {
		if series[0].key == "a" && !l.optionsArePlaced() && l.template == nil { // such as the terms of a sum
			l.inputs = append(l.inputs, series...)
		}
		l.options = nil
	}
	l.answerForm = byEither
	return nil
}

// optionsArePlaced reports whether the user has put the options into the question one by one.
func (l *layout) optionsArePlaced() bool {
	return slices.ContainsFunc(l.inputs, func(c *column) bool {
		return slices.ContainsFunc(l.options.columns, func(o *column) bool { return c.within(o) && (c != o || len(l.options.columns) > 1) })
	})
}

func (l *layout) used() []*column {
	used := slices.Concat(l.inputs, l.expected, l.vars, []*column{l.id, l.tags, l.system})
	if l.options != nil {
		used = append(used, l.options.columns...)
	}
	if l.code != nil {
		used = append(used, l.code.columns()...)
	}
	return slices.DeleteFunc(used, func(c *column) bool { return c == nil })
}

func (l *layout) isFree(c *column) bool { return !slices.ContainsFunc(l.used(), c.within) }

func (l *layout) isAnAnswer(c *column) bool {
	return slices.ContainsFunc(l.expected, func(expected *column) bool { return expected.sum == c.sum })
}

// isWorked reports whether a column holds worked solutions, whose results are the answers.
func (l *layout) isWorked(c *column) bool { return l.pattern == nil && 2*c.worked > c.filled }

// listsAnswers reports whether a column's lists are of accepted answers. Spelled out in text, they are so only if every cell is one.
func (l *layout) listsAnswers(c *column) bool {
	return !l.wholeLists && c.lists > 0 && (c.lists == c.filled || l.rows.header == nil)
}

// describe says what was chosen.
func (l *layout) describe() *Imported {
	made := &Imported{Inputs: namesOf(l.inputs), Expected: namesOf(l.expected), Vars: namesOf(l.vars), Recognised: slices.Clone(l.rows.file.Notes)}
	note := func(holds bool, text string) {
		if holds {
			made.Recognised = append(made.Recognised, text)
		}
	}
	note(len(l.rows.parts) > 1, words.Count(len(l.rows.parts), "file"))
	note(l.rows.numbered, "no header, so columns go by number")
	note(l.rows.titles > 0, "skipped "+words.Count(l.rows.titles, "row")+" at the top, as titles")
	note(l.totalsRow > 0, "skipped the last row, as one of totals")
	note(l.rows.nest != nil, "a case for each item of "+strings.Join(l.rows.nest, "."))
	note(l.chat() != nil, "messages, which a model gets as a conversation")
	if l.shots != nil {
		note(true, words.Count(l.shots.count, "example")+" before each question")
	}
	note(l.inAnyOrder, "lists of which every item is needed, in any order")
	note(l.notation.hasDecimalComma, "numbers with a decimal comma")
	note(l.notation.bracketsNegate, "amounts in brackets, which are negative")
	note(l.system != nil, "a system message for each question")
	note(l.hasUnanswerable(), "rows that list no answer: "+noAnswer+" is expected")
	note(slices.ContainsFunc(l.expected, l.isWorked), `worked solutions: what follows #### or stands in \boxed{} is expected`)
	note(l.options == nil && slices.ContainsFunc(l.expected, l.listsAnswers), "lists of accepted answers: any one is right")
	if l.options != nil {
		made.Options = namesOf(l.options.columns)
		note(l.options.marked, "multiple choice, with the options shuffled and lettered")
		note(!l.options.marked, "multiple choice, with the answer as "+formNames[l.answerForm])
		note(l.shuffles, "the right option is nearly always in one place, so the options are shuffled")
	}
	if l.code != nil {
		made.Expected = namesOf(l.code.columns())
		note(true, "Python code with tests, in "+l.code.name+"'s layout")
	}
	if l.id != nil {
		made.ID = l.id.name
	}
	if l.tags != nil {
		made.Tags = l.tags.name
	}
	if l.rows.tagsBySubject {
		made.Tags = strings.TrimSuffix("the files' names, "+made.Tags, ", ")
	}
	used := l.used()
	for _, c := range l.profile.columns {
		if atTop(c) && c.key != "" && !slices.ContainsFunc(used, func(u *column) bool { return u.within(c) }) {
			made.Unused = append(made.Unused, c.name)
		}
	}
	return made
}
