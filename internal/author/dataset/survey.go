package dataset

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/score/judges"
)

// Answers are a set of labels when only a few different ones are each used several times.
const (
	mostLabels, longestLabel = 200, 60
	leastLabelledRows        = 20
	leastUsesOfALabel        = 4
)

const longestShort = 300

var (
	// Padded numbers such as 007 are codes, and are not equal to 7, except in contests of mathematics.
	inlineMaths = lazyregexp.New(`\$[^$\s](?:[^$]*[^$\s])?\$|\\[(\[]`)
	padded      = lazyregexp.New(`^0\d`)
	formula     = lazyregexp.New(`\\[a-zA-Z{]|\^|^\$.*\$$`)
	working     = lazyregexp.New(`solution|answer|target|rationale|explanation|reason|steps|cot|output|response|note|comment|url|source|licen[cs]e`)
	withUnit    = lazyregexp.New(`^-?[\d.,/]+ \([A-Za-z ]+\)$`)
	totals      = lazyregexp.New(`(?i)^\W*(?:(?:grand|sub) ?)?(?:totals?|sum|summe|gesamt\w*|totale|totaal|suma|average|mean|合计|总计|合計|итого)(?:\W+\w+)?[\s:]*$`)
)

// some are the rows for which something holds. Only the first few are kept.
type some struct {
	count  int
	places []string
}

func (s *some) add(place func() string) {
	s.count++
	if len(s.places) < 3 {
		s.places = append(s.places, place())
	}
}

func (s some) String() string {
	if more := s.count - len(s.places); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(s.places, ", "), more)
	}
	return strings.Join(s.places, ", ")
}

// survey is what all the cases together show.
type survey struct {
	rows, numbers, letters, formulas, lists, numberLists, prose, objects, nearNumbers int
	// short answers fit a line of their own. Recased ones are the question's words in another letter case, which is then the task.
	short, recased int
	// odd are the rows whose answer is not a number, and refused those that the given judge cannot score.
	odd, refused, severalResults, severalLetters, withoutOptions, mixedShots some
	// labels is nil once the answers have proved not to be such.
	labels     map[string]string
	lastLetter string
	// byLetter counts the answers that are each letter, of the rows whose options could be moved.
	byLetter map[string]int
	// isMaths is set once a question has had a formula.
	isMaths bool
	// total is the place of the last row if that looks like one of totals. Sum is that of the rows so far.
	total         string
	sum           float64
	isSurelyTotal bool
}

// survey tries the layout on every row, and chooses a judge. A task's own judge needs no advice on built-in ones.
func (l *layout) survey(ctx context.Context, given judges.Kind, ownJudge bool) (*Imported, error) {
	made := l.describe()
	s := survey{labels: map[string]string{}, byLetter: map[string]int{}}
	err := l.eachCase(ctx, func(c Case, r row) error {
		s.rows++
		if s.rows == 1 {
			made.First = c
		}
		if c.hasMixedShots {
			s.mixedShots.add(func() string { return l.rows.placeOf(r) })
		}
		if len(c.Accepted) > 0 {
			s.add(l, c, r, given)
		}
		return nil
	})
	if err == nil && s.isSurelyTotal && l.totalsRow == 0 {
		l.totalsRow = s.rows
		return l.survey(ctx, given, ownJudge)
	}
	if err == nil && !l.shuffles && s.isLopsided() {
		l.shuffles = true
		return l.survey(ctx, given, ownJudge)
	}
	made.Cases = s.rows
	kind, options := s.chooseJudge(l)
	made.Judge = strings.TrimSpace("tp judge " + kind + " " + options)
	var traits judges.Traits
	switch {
	case given != nil:
		kind = judges.NameOf(given)
		traits = given.Traits()
	case !ownJudge:
		traits = judges.TraitsOf(kind)
		if strings.HasPrefix(options, "--choices") {
			made.Recognised = append(made.Recognised, words.Count(len(s.labels), "label")+", which the judge lists; a solution must be told them")
		}
	}
	made.Warnings = s.warnings(l, kind, traits, given == nil)
	return made, err
}

func (s *survey) add(l *layout, c Case, r row, given judges.Kind) {
	place := func() string { return l.rows.placeOf(r) }
	answer := c.Accepted[0]
	withAnswer := func() string { return fmt.Sprintf("%s (%s)", place(), words.Short(answer, 30)) }
	value, isNumber := 0.0, true
	s.isMaths = s.isMaths || inlineMaths.MatchString(c.asked)
	for _, text := range slices.Backward(c.Accepted) {
		var ok bool
		value, ok = judges.Number(text)
		isNumber = isNumber && ok && (!padded.MatchString(text) || s.isMaths)
		if given != nil && judges.CheckExpected(given, text) != nil {
			s.refused.add(withAnswer)
		}
	}
	switch letter := judges.Letter(answer); {
	case isNumber:
		s.numbers++
	case letter != "" && strings.Contains(answer, letter) || letter != "" && judges.OffersLetters(c.asked):
		s.letters++
		s.lastLetter = max(s.lastLetter, letter)
		if l.options == nil && !judges.OffersLetters(c.asked) {
			s.withoutOptions.add(place)
		}
	case len(judges.Letters(answer)) > 1 && (l.options != nil || judges.OffersLetters(c.asked)):
		s.letters++
		s.severalLetters.add(withAnswer)
	case formula.MatchString(answer), withUnit.MatchString(answer):
		s.formulas++
	case strings.Trim(answer, "0123456789,-") == "":
		s.nearNumbers++
	case answer[0] == '{':
		s.objects++
	case judges.IsProse(answer):
		s.prose++
	}
	if !isNumber {
		s.odd.add(withAnswer)
	}
	if len(c.Accepted) > 1 {
		s.lists++
		if isNumber && len(l.expected) == 1 {
			s.numberLists++
		}
	}
	if len(l.expected) > 0 && l.isWorked(l.expected[0]) && len(judges.Results(r.get(l.expected[0].name).text)) > 1 {
		s.severalResults.add(place)
	}
	s.addLabel(answer)
	if l.options != nil && !l.options.marked && l.optionList(r) != "" {
		s.byLetter[answer]++
	}
	if asked := strings.ToLower(c.asked); strings.Contains(asked, strings.ToLower(answer)) && !strings.Contains(c.asked, answer) {
		s.recased++
	}
	if len(answer) <= longestShort && !strings.Contains(answer, "\n") && answer[0] != '{' && !judges.IsProse(answer) {
		s.short++
	}
	isSum := isNumber && value != 0 && math.Abs(value/s.sum-1) < 1e-9
	isNamedSo := len(c.asked) < 40 && totals.MatchString(c.asked)
	s.total, s.sum = "", s.sum+value
	s.isSurelyTotal = s.rows > 2 && isSum && isNamedSo
	if s.rows > 1 && isNamedSo || s.rows > 3 && isSum && !strings.Contains(c.asked, "?") {
		s.total = fmt.Sprintf("%s (%s)", place(), words.Short(strings.TrimSpace(c.asked), 30))
	}
}

// isLopsided reports whether always giving one letter would do well. Chance seldom does that, even in a small file.
func (s *survey) isLopsided() bool {
	for letter, count := range s.byLetter {
		if 5*count >= 4*s.rows && (s.rows >= 10 || letter == "A" && s.rows >= 3) {
			return true
		}
	}
	return false
}

func (s *survey) addLabel(answer string) {
	if s.labels == nil {
		return
	}
	key := judges.LabelKey(answer)
	other, seen := s.labels[key]
	s.labels[key] = answer
	// <5 and >5 would be one label to the judge.
	if key == "" || seen && !strings.EqualFold(other, answer) || len(s.labels) > mostLabels || len(answer) > longestLabel ||
		strings.ContainsAny(answer, ",\"\n") {
		s.labels = nil
	}
}

func (s *survey) chooseJudge(l *layout) (kind, options string) {
	labels := slices.Sorted(maps.Values(s.labels))
	switch worked := slices.ContainsFunc(l.expected, l.isWorked); {
	case l.code != nil:
		kind, options, _ = strings.Cut(codeJudge, " ")
		return kind, options
	case l.inAnyOrder:
		return "json", "--extract json --any-order --ignore-case"
	case s.numbers == s.rows && l.notation.hasDecimalComma:
		return "number", "--decimal-comma"
	case s.numbers == s.rows && !l.keepsText:
		return "number", ""
	case l.options != nil, s.letters == s.rows && len(labels) != 1 && (s.lastLetter <= "J" || s.withoutOptions.count == 0),
		10*s.letters >= 9*s.rows && s.withoutOptions.count == 0:
		return "choice", ""
	case worked, s.formulas > 0 && 2*(s.formulas+s.numbers) > s.rows:
		return "math", ""
	case s.lists > 0 || slices.ContainsFunc(l.expected, l.listsAnswers):
		return "exact", "--extract final --ignore-case"
	case isYesOrNo(labels, "true", "false"):
		return "choice", "--choices false,true"
	case isYesOrNo(labels, "yes", "no"):
		return "choice", "--choices no,yes"
	case len(labels) > 1 && s.rows >= max(leastLabelledRows, leastUsesOfALabel*len(labels)) && 2*s.numbers < s.rows:
		return "choice", "--choices " + shellquote.Join(strings.Join(labels, ","))
	case 10*s.short < 9*s.rows:
		return "exact", ""
	case 2*s.recased > s.rows:
		return "exact", "--extract final"
	default:
		return "exact", "--extract final --ignore-case"
	}
}

func isYesOrNo(labels []string, yes, no string) bool {
	return labels != nil && !slices.ContainsFunc(labels, func(label string) bool { return !strings.EqualFold(label, yes) && !strings.EqualFold(label, no) })
}

func (s *survey) warnings(l *layout, name string, judge judges.Traits, chosenHere bool) (warnings []string) {
	warn := func(holds bool, format string, args ...any) {
		if holds {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	warn(judge.Verbatim && chosenHere && 2*(s.numbers+s.nearNumbers) >= s.rows,
		"the judge is exact, where 5.0 is not 5, because of the answers at %s\n"+
			"if they are all meant as numbers, correct or remove these, or add --judge number", s.odd)
	warn(judge.Verbatim && 2*s.prose > s.rows, "the answers are sentences, which no model repeats word for word\n"+
		"take a part with --expected-pattern, or have a model judge: --judge 'llm --model ID'")
	warn(judge.Verbatim && 2*s.objects > s.rows, "the answers are JSON objects, and are compared as text\n"+
		"name a field, as in --expected answer.text, or add --judge json")
	warn(2*s.numberLists > s.rows, "any one number of a list is taken as right\nif the whole list is the answer, add --judge json")
	asked := 0
	for _, c := range l.inputs {
		asked += c.bytes
	}
	for _, c := range l.profile.columns {
		isUnused := atTop(c) && l.code == nil && !slices.ContainsFunc(l.used(), func(u *column) bool { return u.within(c) })
		warn(isUnused && !l.inputsGiven && c.structures == 0 && c.bytes > 2*asked && c.bytes > 30*s.rows && !working.MatchString(c.key),
			"%s is not in the questions, and is longer than they are\nif they need it, name each column with --input", c.name)
	}
	warn(s.mixedShots.count > 0, "too few examples share a tag with %s, so those also get examples of other tags", s.mixedShots)
	warn(l.rows.leftOut != nil, "these files are left out, as their names do not say that they are tables: %s\nto import one, name it", words.Some(l.rows.leftOut))
	warn(l.notation.leftInBrackets.count > 0, "the brackets at %s are kept\nif they mean a negative amount, add --answer-as negative", l.notation.leftInBrackets)
	warn(s.refused.count > 0, "the %s judge cannot score the answers at %s\ncorrect them, or change the judge", name, s.refused)
	warn(s.total != "", "the last row looks like one of totals: %s\nif it is no question, remove it and import again with --update", s.total)
	warn(s.severalResults.count > 0, "only the last of several boxed results is expected at %s", s.severalResults)
	warn(judge.Chooses && s.severalLetters.count > 0, "an answer must name all of several options at %s", s.severalLetters)
	warn(judge.Chooses && s.letters > 0 && 2*s.withoutOptions.count > s.rows,
		"the answers are letters, but the questions have no lettered options\nadd the options' columns with --template")
	if l.rows.numbered && l.options != nil && s.rows >= 10*len(l.options.columns) {
		last := letterOf(len(l.options.columns) - 1)
		warn(s.lastLetter < last, "no answer is %s, so column %s may be no option\nif it is none, build the question with --template",
			last, l.options.columns[0].name)
	}
	return warnings
}
