package dataset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/score/judges"
)

const mostOptions = 26

var (
	optionNames = strings.Fields("choices options endings candidates alternatives answerchoices answeroptions choicelist multiplechoicetargets")
	// A series is the columns that share one of these, and end in a letter or a number.
	seriesNames     = append(strings.Fields("option choice op opt answer ans sol ending alternative answeroption answerchoice"), "")
	distractorName  = lazyregexp.New(`^(?:distractors?|(?:incorrect|wrong)answers?)\d*$`)
	labelInItsText  = lazyregexp.New(`^\(?([A-Za-z]) ?[).:．] *`)
	namesOthers     = lazyregexp.New(`(?i:of the above)|\b[A-D] (?:and|or) [B-E]\b`)
	markAtEnd       = lazyregexp.New(`(?:^|[^a-z])([a-z]) ?[).:\]．、）-][\s*]*$`)
	numberedLine    = lazyregexp.New(`^\s*\(?(\d+)[.):] +(.*?)\s*$`)
	optionSeparator = []string{"\n", "|", ";"}
)

// option is one of the choices of a question.
type option struct {
	// label is the file's own name for it, if it has one.
	label, text string
	// place is where the file has it.
	place int
	// right is set where the options themselves say which is.
	right bool
}

// optionSource is where a file keeps its options.
type optionSource struct {
	// columns is one that holds them all, or one for each.
	columns []*column
	// marked is set when the options say which is right. With correct, they are the wrong ones to add to it.
	marked  bool
	correct *column
	// guessed is set where only their shape suggests that they are options.
	guessed bool
}

// findOptions goes by names. Where the answers are letters or small numbers, any name will do.
func (p *profile) findOptions(expected *column, isFree func(*column) bool) *optionSource {
	if scores := p.first("targetscores mc1targets", func(c *column) bool { return c.structures == c.filled }); scores != nil && expected == nil {
		return &optionSource{columns: []*column{scores}, marked: true}
	}
	if list := cmp.Or(p.first(strings.Join(optionNames, " "), isFree), p.first("answers", func(c *column) bool {
		return isFree(c) && c.structures == c.filled && expected != nil && !expected.within(c) && (expected.letters > 0 || expected.key != "answer")
	})); list != nil {
		return &optionSource{columns: []*column{list}, marked: expected == nil}
	}
	if expected == nil {
		return nil
	}
	byLetter := expected.letters == p.rows
	byIndex := expected.digits == p.rows
	for _, anyName := range []bool{false, true} {
		for _, c := range p.columns {
			series := p.seriesFrom(c, isFree)
			if len(series) > 1 && !anyName && slices.Contains(seriesNames, c.key[:len(c.key)-1]) && c.key > "9" {
				return &optionSource{columns: series, guessed: c.key == "a"}
			}
			if anyName && (byLetter && len(series) > 1 || byIndex && len(series) > 2 && c.digits == 0) {
				return &optionSource{columns: series, guessed: byIndex}
			}
		}
	}
	lists := slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool { return !isFree(c) || c.lists < p.rows })
	if len(lists) == 1 && !slices.Contains(tagNames, lists[0].key) && (byLetter || byIndex && lists[0].bytes > 16*p.rows) {
		return &optionSource{columns: lists, guessed: byIndex}
	}
	if wrong := slices.DeleteFunc(slices.Clone(p.columns), func(c *column) bool { return !distractorName.MatchString(c.key) }); len(wrong) > 0 &&
		expected.key == "correctanswer" {
		return &optionSource{columns: wrong, marked: true, correct: expected}
	}
	return nil
}

// seriesFrom returns the columns that count on from one, such as choice0 or option_a.
func (p *profile) seriesFrom(start *column, isFree func(*column) bool) (series []*column) {
	if start.key == "" || !strings.Contains("a01", start.key[len(start.key)-1:]) {
		return nil
	}
	stem := start.key[:len(start.key)-1]
	first := start.key[len(start.key)-1]
	beside := func(c *column) bool { return c.parent == start.parent && isFree(c) }
	if first == '1' && p.first(stem+"0", beside) != nil {
		return nil
	}
	for i := range mostOptions {
		suffix := strconv.Itoa(int(first-'0') + i)
		if first == 'a' {
			suffix = string(rune('a' + i))
		}
		at := slices.IndexFunc(p.columns, func(c *column) bool { return c.key == stem+suffix && beside(c) })
		if at < 0 {
			break
		}
		series = append(series, p.columns[at])
	}
	return series
}

// optionsBetween takes the columns of a table without a header that lie between the question and its letter.
func (p *profile) optionsBetween(question, expected *column) *optionSource {
	from := slices.Index(p.columns, question) + 1
	to := slices.Index(p.columns, expected)
	if 2*expected.letters <= p.rows || to-from < 2 {
		return nil
	}
	return &optionSource{columns: p.columns[from:to]}
}

// read returns a row's options. There are none where its cell is one text, such as "A) 4 B) 5".
func (s *optionSource) read(r row) (options []option) {
	for _, c := range s.columns {
		if content := r.get(c.name); len(s.columns) == 1 && (s.correct == nil || content.isList()) {
			options = optionsIn(content, s.marked)
		} else {
			options = append(options, option{text: content.trimmed()})
		}
	}
	for len(options) > 0 && options[len(options)-1].text == "" {
		options = options[:len(options)-1]
	}
	if s.correct != nil {
		options = slices.DeleteFunc(options, func(o option) bool { return o.text == "" })
		options = append(options, option{text: r.get(s.correct.name).trimmed(), right: true})
	}
	for i := range options {
		options[i].place = i
	}
	return withoutLabels(options)
}

// shuffled always gives the same row the same order. Options that refer to each other keep theirs.
func shuffled(options []option, question string) []option {
	if slices.ContainsFunc(options, func(o option) bool { return namesOthers.MatchString(o.text) }) {
		return options
	}
	place := func(o option) string { return filehash.Bytes([]byte(o.text + question)) }
	return slices.SortedStableFunc(slices.Values(options), func(a, b option) int { return cmp.Compare(place(a), place(b)) })
}

// relettered gives letters to the options that a question ends in, where it numbers them.
func relettered(question string, options []option) string {
	lines := strings.Split(strings.TrimRight(question, "\n "), "\n")
	first := len(lines) - len(options)
	if first < 1 || len(options) < 2 {
		return question
	}
	for i, o := range options {
		number := strconv.Itoa(i + 1)
		line := numberedLine.FindStringSubmatch(lines[first+i])
		if line == nil || line[1] != number || o.text != number && o.text != line[2] {
			return question
		}
		lines[first+i] = letterOf(i) + ". " + line[2]
	}
	return strings.Join(lines, "\n")
}

// areListedIn reports whether a question has the options already, each after its letter. They may be just those letters.
func areListedIn(options []option, question string) bool {
	question = strings.ToLower(question)
	for i, o := range options {
		letter, text := strings.ToLower(letterOf(i)), strings.ToLower(o.text)
		if text == "" || judges.Letter(text) == letterOf(i) || text == strconv.Itoa(i+1) && strings.Contains(question, "\n"+letter+". ") {
			continue
		}
		before := strings.Split(question, text)
		if !slices.ContainsFunc(before[:len(before)-1], func(part string) bool {
			mark := markAtEnd.FindStringSubmatch(part[max(len(part)-20, 0):])
			return mark != nil && mark[1] == letter
		}) {
			return false
		}
	}
	return len(options) > 0 && judges.OffersLetters(strings.ToUpper(question))
}

func optionsIn(content cell, marked bool) (options []option) {
	field := func(of cell, names string) cell {
		for name, value := range of.structure().Members() {
			if slices.Contains(strings.Fields(names), plainName(name)) {
				return cellOf(value)
			}
		}
		return cell{}
	}
	switch texts := field(content, "text texts choices").items(); {
	case len(texts) > 0: // {"label": ["A", "B"], "text": ["4", "5"]}
		labels := textsOf(field(content, "label labels").items())
		for i, text := range textsOf(texts) {
			options = append(options, option{text: text})
			if i < len(labels) {
				options[i].label, options[i].right = labels[i], labels[i] == "1"
			}
		}
	case content.structure().IsObject(): // {"A": "4", "B": "5"}, or {"4": 1, "5": 0}
		for name, value := range content.structure().Members() {
			if score, isScore := value.Number(); isScore && marked {
				options = append(options, option{text: strings.TrimSpace(name), right: score == 1})
			} else {
				options = append(options, option{label: name, text: cellOf(value).trimmed()})
			}
		}
	case content.structure() != nil:
		for _, item := range content.items() {
			if text := field(item, "text content value option answer"); item.value.IsObject() && text.value != nil {
				options = append(options, option{
					label: field(item, "label key letter id").trimmed(), text: text.trimmed(), right: field(item, "correct iscorrect").text == "true",
				})
			} else {
				options = append(options, option{text: item.trimmed()})
			}
		}
	default:
		if i := slices.IndexFunc(optionSeparator, func(separator string) bool { return strings.Contains(content.trimmed(), separator) }); i >= 0 {
			for text := range strings.SplitSeq(content.trimmed(), optionSeparator[i]) {
				options = append(options, option{text: strings.TrimSpace(text)})
			}
		}
	}
	return options
}

// withoutLabels takes the letters out of texts such as "A) 4", when every option has the one that is its due.
func withoutLabels(options []option) []option {
	bare := slices.Clone(options)
	for i, o := range options {
		label := labelInItsText.FindStringSubmatch(o.text)
		if label == nil || judges.Letter(label[1]) != letterOf(i) {
			return options
		}
		bare[i].text = o.text[len(label[0]):]
	}
	return bare
}

func letterOf(index int) string { return string(rune('A' + index)) }

// lettered writes options as they go into a question.
func lettered(options []option) string {
	lines := make([]string, len(options))
	for i, o := range options {
		lines[i] = strings.TrimSpace(letterOf(i) + ". " + o.text)
	}
	return strings.Join(lines, "\n")
}
