package words

import (
	"slices"
	"unicode/utf8"
)

// Apart shortens names to at most some letters. Where two would then be the same, it cuts them where they are alike.
func Apart(names []string, most int) []string {
	alike := map[string][]string{}
	for _, name := range names {
		if start := fitted(name, most); !slices.Contains(alike[start], name) {
			alike[start] = append(alike[start], name)
		}
	}
	short := map[string]string{}
	for start, group := range alike {
		if len(group) == 1 || most < 8 {
			for _, name := range group {
				short[name] = start
			}
			continue
		}
		// What they share gets a third of the room, and the rest is told apart in turn.
		head := []rune(start)[:most/3]
		from := max(sharedStart(group)-most/8, most/3+2)
		rests := make([]string, len(group))
		for i, name := range group {
			rests[i] = string([]rune(name)[min(from, utf8.RuneCountInString(name)):])
		}
		for i, rest := range Apart(rests, most-len(head)-1) {
			short[group[i]] = string(head) + "…" + rest
		}
	}
	result := make([]string, len(names))
	for i, name := range names {
		result[i] = short[name]
	}
	return result
}

func fitted(name string, most int) string {
	if utf8.RuneCountInString(name) <= most {
		return name
	}
	return Short(name, most-1)
}

// sharedStart counts the letters with which all the texts begin.
func sharedStart(texts []string) int {
	first, last := []rune(slices.Min(texts)), []rune(slices.Max(texts))
	shared := 0
	for shared < min(len(first), len(last)) && first[shared] == last[shared] {
		shared++
	}
	return shared
}
