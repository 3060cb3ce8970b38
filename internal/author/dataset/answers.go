package dataset

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/score/judges"
)

// The ways in which an answer can name an option, as --answer-as takes them.
const (
	byLetter = "letter"
	byText   = "text"
	fromZero = "index0"
	fromOne  = "index1"
	// byEither is for a file that has letters in some rows and texts in others.
	byEither = "either"
)

var optionForms = []string{byLetter, byText, fromZero, fromOne}

// AnswerForms are the values of Settings.AnswerAs.
var AnswerForms = slices.Concat(optionForms, []string{anyItem, allItems, decimalPoint, decimalComma, negative})

var formNames = map[string]string{
	byLetter: "an option's letter", byText: "an option's text", byEither: "an option's letter or text",
	fromZero: "an index from 0", fromOne: "an index from 1",
}

// pick returns the places of the options that an answer names. Two options may have one text.
func pick(options []option, answer, form string) (places []int) {
	where := func(holds func(int, option) bool) []int {
		for i, o := range options {
			if holds(i, o) {
				places = append(places, i)
			}
		}
		return places
	}
	switch form {
	case byLetter:
		letter := judges.Letter(strings.TrimPrefix(strings.ToLower(answer), "option "))
		label := labelInItsText.FindStringSubmatch(answer)
		if where(func(_ int, o option) bool {
			return o.label != "" && (o.label == answer || letter != "" && judges.Letter(o.label) == letter)
		}) != nil {
			return places
		}
		return where(func(i int, o option) bool {
			return letterOf(i) == letter || label != nil && judges.Letter(label[1]) == letterOf(i) && answer[len(label[0]):] == o.text
		})
	case byText:
		if where(func(_ int, o option) bool { return o.text == answer }) != nil {
			return places
		}
		return where(func(_ int, o option) bool { return strings.EqualFold(o.text, answer) })
	case byEither:
		places = pick(options, answer, byLetter)
		if places == nil {
			places = pick(options, answer, byText)
		}
		return places
	}
	index, err := strconv.ParseFloat(answer, 64)
	if form == fromOne {
		index--
	}
	return where(func(i int, _ option) bool { return err == nil && float64(i) == index })
}

// findAnswerForm returns the form that fits every row. Where none does, it is the one that fits the most,
// so that the first misfit is reported, and "" if that is under half.
func (l *layout) findAnswerForm(ctx context.Context) (string, error) {
	forms := []string{byLetter, byText, byEither, fromZero, fromOne}
	fits, withOptions := map[string]int{}, 0
	// differs is set for a form that names another option than the text does.
	differs := map[string]bool{}
	err := l.rows.each(ctx, func(r row) error {
		answers, err := l.answers(r)
		options := l.options.read(r)
		if len(options) > 1 && len(answers) > 0 {
			withOptions++
			for _, form := range forms {
				places := pick(options, answers[0], form)
				if several := judges.Letters(answers[0]); form == byLetter && len(several) > 1 && pick(options, answers[0], byText) == nil {
					places = pick(options, several[len(several)-1], form)
				}
				fits[form] += min(len(places), 1)
				differs[form] = differs[form] || !slices.Equal(places, pick(options, answers[0], byText))
			}
		}
		return err
	})
	best := slices.MaxFunc(forms, func(a, b string) int { return fits[a] - fits[b] })
	rivals := slices.DeleteFunc([]string{byText, fromZero, fromOne}, func(form string) bool {
		numberedFromZero := strings.HasSuffix(l.options.columns[0].key, "0")
		return fits[form] < fits[best] || form != best && !differs[form] && best == byText ||
			form == fromOne && numberedFromZero && fits[fromZero] == fits[best]
	})
	switch {
	case err != nil || 2*fits[best] < withOptions, l.options.guessed && l.options.columns[0].key != "a" && fits[best] < l.profile.rows:
		return "", err
	case best == byLetter || best == byEither || len(rivals) < 2:
		return best, nil
	}
	var readings, flags []string
	for _, form := range rivals {
		readings = append(readings, formNames[form])
		flags = append(flags, "--answer-as "+form)
	}
	return "", fmt.Errorf("cannot tell whether %s is %s\nsay which with %s",
		l.expected[0].name, strings.Join(readings, " or "), strings.Join(flags, " or "))
}
