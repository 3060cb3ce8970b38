package check

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/task"
)

const (
	longestShared = 16 << 20
	// mostLookedUp cases are looked for in a shared file, and their answer within answerReach bytes after them.
	mostLookedUp, answerReach = 40, 400
)

// checkSharedInputs finds a file that most cases are given, and that holds their answers.
func (c *Checked) checkSharedInputs(all []task.Case) {
	cases := spread(all, mostLookedUp)
	answers := []string{}
	for _, each := range cases {
		answers = append(answers, spaced(likelyAnswer(each)))
	}
	distinct := distinctAnswers(answers)
	if len(distinct) < 2 {
		return
	}
	shared := sharedFiles(cases)
	for _, name := range slices.Sorted(maps.Keys(shared)) {
		raw := shared[name].Head(name, longestShared)
		text := spaced(unescapedJSON(raw))
		keyed, held := 0, 0
		for i, each := range cases {
			if strings.Contains(text, answers[i]) {
				held++
			}
			if slices.ContainsFunc(keysOf(each, name), func(key string) bool { return answerAfter(text, key, distinct) == answers[i] }) {
				keyed++
			}
		}
		switch most := func(count int) bool { return 5*count >= 4*len(cases) }; {
		case most(keyed) || len(all) > 3 && len(distinct) < len(all) && isListOfAnswers(text, all):
			c.add(Error, "answers-shared", nil, "the input "+name+", which the cases share, gives each case's answer", "move it out of the inputs")
		// Most answers must differ, as a few labels may well be listed in a shared file. It is no error, as searching the file may be the task.
		case most(held) && most(len(distinct)) && len(slices.MaxFunc(distinct, func(a, b string) int { return len(a) - len(b) })) > len(" 9 "):
			c.add(Warning, "answers-shared", nil, "the input "+name+", which the cases share, holds their answers",
				"unless finding them there is the task, move it out of the inputs")
		}
	}
}

func distinctAnswers(answers []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(answers))), func(answer string) bool { return answer == " " })
}

// sharedFiles names the inputs that more than half of the cases have alike, each with the files of a case that has it.
func sharedFiles(cases []task.Case) map[string]task.Files {
	shared, counts := map[string]task.Files{}, map[[2]string]int{}
	for _, each := range cases {
		for _, file := range each.Inputs.Files[:min(len(each.Inputs.Files), 200)] {
			if file.Size > longestShared {
				continue
			}
			key := [2]string{file.Name, each.Inputs.HashOf(file.Name)}
			counts[key]++
			if 2*counts[key] > len(cases) {
				shared[file.Name] = each.Inputs
			}
		}
	}
	return shared
}

// spaced leaves a text's words, in lower case and each between spaces, so that a search finds whole words in any format.
func spaced(text string) string {
	fields := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(append(fields, ""), " ")
}

func unescapedJSON(text string) string {
	var all strings.Builder
	for _, part := range [][]string{{text}, strings.Split(strings.TrimSpace(text), "\n")} { // one value, or one on each line
		for _, line := range part {
			value, err := jsonval.Clean([]byte(line), jsonval.MaxDepth)
			if err != nil {
				all.Reset()
				break
			}
			all.Write(value.Unescaped())
		}
		if all.Len() > 0 {
			return all.String()
		}
	}
	return text
}

// keysOf returns what a case could be looked up by: its id, and its own inputs.
func keysOf(c task.Case, shared string) []string {
	keys := []string{spaced(c.ID)}
	for _, file := range c.Inputs.Files[:min(len(c.Inputs.Files), 5)] {
		if file.Name != shared {
			keys = append(keys, spaced(c.Inputs.Head(file.Name, 64<<10)))
		}
	}
	return keys
}

// answerAfter returns the answer that comes first after a key, or "".
func answerAfter(text, key string, answers []string) (first string) {
	_, after, found := strings.Cut(text, key)
	if !found || key == " " {
		return ""
	}
	nearest := answerReach
	for _, answer := range answers {
		at := strings.Index(" "+after[:min(len(after), answerReach+len(answer))], answer)
		if at >= 0 && (at < nearest || at == nearest && len(answer) > len(first)) {
			first, nearest = answer, at
		}
	}
	return first
}

// answerBefore returns the answer that comes last before a key, or "".
func answerBefore(text, key string, answers []string) (last string) {
	before, _, found := strings.Cut(text, key)
	if !found || key == " " {
		return ""
	}
	nearest := answerReach
	for _, answer := range answers {
		near := before[max(len(before)-answerReach-len(answer), 0):] + " "
		at := strings.LastIndex(near, answer)
		if gap := len(near) - at - len(answer); at >= 0 && (gap < nearest || gap == nearest && len(answer) > len(last)) {
			last, nearest = answer, gap
		}
	}
	return last
}

// isListOfAnswers reports whether a text has the answers of the first cases one after another.
func isListOfAnswers(text string, all []task.Case) bool {
	var list []string
	for _, each := range all[:min(len(all), mostLookedUp)] {
		list = append(list, likelyAnswer(each))
	}
	return strings.Contains(text, spaced(strings.Join(list, " ")))
}
