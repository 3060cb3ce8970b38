package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"trapstreet/internal/stats"
)

// What counts as a small set of labels, and how many confusions a summary lists.
const (
	mostLabels     = 200
	longestLabel   = 100
	mostConfusions = 10
)

// Labels is how a run did as a classifier.
type Labels struct {
	// MacroF1 is the mean F1 of the Count labels that were expected or given. Cases counts those that it rests on.
	MacroF1 float64 `json:"macro_f1"`
	Count   int     `json:"count"`
	Cases   int     `json:"cases"`
	// Confusions are the commonest, and AllConfusions all of them.
	Confusions    []Confusion `json:"confusions"`
	AllConfusions []Confusion `json:"-"`
	// Each has the weakest first.
	Each []Label `json:"-"`
}

// Confusion counts the cases that got one label in place of another. Got is empty for an answer that is no label.
type Confusion struct {
	Expected string `json:"expected"`
	Got      Text   `json:"got"`
	Cases    int    `json:"cases"`
}

// Label counts the cases in which one label was expected, given, and both.
type Label struct {
	Name                   string
	Expected, Given, Right int
}

// F1 is the harmonic mean of the label's precision and recall.
func (l Label) F1() float64 { return 2 * float64(l.Right) / float64(l.Expected+l.Given) }

// labelKey is equal for ways of writing one label, such as B and (b). It keeps a sign, as in -1 and C++.
func labelKey(text string) string {
	key := strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("()[].*\"'`", r) })
	return strings.ToLower(key)
}

// labelled is one judged case. Chosen is set when the judge itself has said which label the answer is.
type labelled struct {
	expected, got string
	right, chosen bool
}

// labelled returns false unless the judge gave 0 or 1, and a short expected value.
func (c CaseResult) labelled() (labelled, bool) {
	score, scored := c.Score()
	_, expected := c.expected()
	answer := c.Metrics.Get("agent_answer")
	chosen := c.Metrics.Get("chosen")
	l := labelled{expected: expected.TextOrEmpty(), got: answer.TextOrEmpty(), right: score == 1, chosen: chosen != nil}
	if l.chosen {
		l.got = chosen.TextOrEmpty()
	}
	isShort := !expected.IsNull() && len(l.expected) <= longestLabel && !strings.ContainsAny(l.expected, "\n{[")
	return l, scored && (score == 0 || l.right) && isShort && (l.chosen || answer != nil || c.ExitCode != 0)
}

// Chosen is the label that the judge took the answer for. It is empty where the judge names none.
func (c CaseResult) Chosen() string { return c.Metrics.Get("chosen").TextOrEmpty() }

// Confuses reports whether the case is one of a confusion's.
func (l *Labels) Confuses(c CaseResult, expected, got string) bool {
	each, ok := c.labelled()
	given := slices.IndexFunc(l.Each, func(label Label) bool { return labelKey(label.Name) == labelKey(each.got) })
	isLabel := given >= 0 && labelKey(each.got) != labelKey(each.expected)
	return ok && c.Fault == "" && !each.right && labelKey(each.expected) == labelKey(expected) && (isLabel && labelKey(got) == labelKey(each.got) || !isLabel && got == "")
}

// deriveLabels goes by what the judge printed, and leaves out the cases that it or a provider failed on.
func (r *Report) deriveLabels() {
	var cases []labelled
	byKey, allChosen := map[string]*Label{}, true
	know := func(name string) {
		if key := labelKey(name); key != "" && byKey[key] == nil {
			byKey[key] = &Label{Name: strings.Clone(name)}
		}
	}
	for _, c := range r.Cases {
		if c.JudgeFailed() || c.Fault != "" {
			continue
		}
		each, ok := c.labelled()
		know(each.expected)
		if !ok || labelKey(each.expected) == "" || len(byKey) > mostLabels {
			return
		}
		cases = append(cases, each)
		allChosen = allChosen && each.chosen
	}
	if len(byKey) < 2 || !allChosen && 2*len(byKey) > len(cases) || r.Run.Direction == LowerIsBetter {
		return
	}
	for _, each := range cases {
		if each.chosen && len(each.got) <= longestLabel && len(byKey) < 2*mostLabels { // one that no case of a sample expects
			know(each.got)
		}
	}
	r.Summary.Labels = countLabels(cases, byKey)
}

// countLabels returns nil when most wrong answers are sentences, as any label in those would be missed.
func countLabels(cases []labelled, byKey map[string]*Label) *Labels {
	confused, wrong, sentences := map[Confusion]int{}, 0, 0
	for _, each := range cases {
		expected := byKey[labelKey(each.expected)]
		got := byKey[labelKey(each.got)]
		expected.Expected++
		if each.right {
			expected.Given, expected.Right = expected.Given+1, expected.Right+1
			continue
		}
		confusion := Confusion{Expected: expected.Name}
		wrong++
		if got != nil && got != expected {
			got.Given++
			confusion.Got = Text(got.Name)
		} else if !each.chosen && strings.Count(each.got, " ") > 2 {
			sentences++
		}
		confused[confusion]++
	}
	if 2*sentences > wrong {
		return nil
	}
	l := &Labels{Cases: len(cases), AllConfusions: []Confusion{}}
	var f1 []float64
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if label := *byKey[key]; label.Expected+label.Given > 0 {
			l.Each = append(l.Each, label)
			f1 = append(f1, label.F1())
		}
	}
	slices.SortStableFunc(l.Each, func(a, b Label) int { return cmp.Or(cmp.Compare(a.F1(), b.F1()), b.Expected-a.Expected) })
	for confusion, count := range confused {
		confusion.Cases = count
		l.AllConfusions = append(l.AllConfusions, confusion)
	}
	slices.SortFunc(l.AllConfusions, func(a, b Confusion) int {
		return cmp.Or(b.Cases-a.Cases, cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Got, b.Got))
	})
	l.MacroF1 = stats.Mean(f1)
	l.Count = len(f1)
	l.Confusions = l.AllConfusions[:min(len(l.AllConfusions), mostConfusions)]
	return l
}
