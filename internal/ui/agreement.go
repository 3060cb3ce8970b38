package ui

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report/compare"
)

// DescribeSelfAgreement says how far a judge agrees with itself, and lists up to most of the cases where it does not.
func DescribeSelfAgreement(a *compare.SelfAgreement, most int) (facts [][2]string, t Table) {
	agreement := "no case was scored twice"
	if a.Agreement != nil {
		agreement = fmt.Sprintf("%s: %d of %s got the same score all %d times", words.Score(a.Agreement),
			a.Cases-len(a.Disagreements), words.Count(a.Cases, "case"), a.K)
	}
	var scores []string
	for _, score := range a.Scores {
		scores = append(scores, words.Score(score))
	}
	t.Columns = []Column{{Title: "case", Shrinks: true}, {Title: "the judge's scores", Shrinks: true}}
	for _, w := range cut(&t, a.Disagreements, most) {
		var each []string
		for _, score := range w.Scores {
			each = append(each, words.Plain(score))
		}
		t.Rows = append(t.Rows, Cells(w.ID, strings.Join(each, ", ")))
	}
	return [][2]string{{"answers", "of run " + a.Source}, {"agreement", agreement}, {"scores", words.Some(scores)}, {"left out", leftOut(a.LeftOut)}}, t
}

// DescribeAgreement says how far a judge agrees with labels, and lists up to most of the cases where it does not.
func DescribeAgreement(a *compare.Agreement, most int) (facts [][2]string, t Table) {
	kappa := "not defined, as every score and label is the same"
	rounded := ""
	if a.Kappa != nil {
		kappa = words.Score(a.Kappa) + " (0 is chance, and 1 full agreement)"
	}
	if a.Rounded {
		rounded = "the labels are 0 or 1, so the judge's scores count as 1 from 0.5 up"
	}
	t.Columns = []Column{{Title: "case", Shrinks: true}, {Title: "judge", Right: true}, {Title: "label", Right: true}, {Title: "the judge's reason", Shrinks: true}}
	for _, d := range cut(&t, a.Disagreements, most) {
		t.Rows = append(t.Rows, Cells(d.ID, words.Plain(d.Judge), words.Plain(d.Label), d.Reason))
	}
	return [][2]string{
		{"run", a.Run},
		{"agreement", fmt.Sprintf("%s: %d of %s, 95%% interval %s", words.Score(&a.Agreement), a.Cases-len(a.Disagreements),
			words.Count(a.Cases, "labelled case"), words.Interval(a.Interval))},
		{"Cohen's κ", kappa},
		{"means", "judge " + words.Score(&a.JudgeMean) + ", labels " + words.Score(&a.LabelMean)},
		{"rounded", rounded},
		{"left out", leftOut(a.LeftOut)},
	}, t
}

func leftOut(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return words.Some(ids) + ", for lack of scores"
}
