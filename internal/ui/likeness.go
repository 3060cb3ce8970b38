package ui

import (
	"slices"

	"trapstreet/internal/report/compare"
)

// LikenessMark says how a row compares with the leader. A table has its Sign, and a page its Label.
type LikenessMark struct {
	compare.Likeness
	Sign, Label, Meaning string
}

// LikenessMarks are all that there are.
var LikenessMarks = []LikenessMark{
	{compare.Alike, "≈", "≈ leader", "cannot be told apart from the leader on these cases, and any difference is small"},
	{compare.TooFewCases, "~", "too few cases to tell", "too few cases to tell it from the leader; a large difference is possible too"},
	{compare.DiffersAlone, "?", "differs alone", DiffersAlone},
}

// LikenessMarkOf is the zero LikenessMark for a row that has none.
func LikenessMarkOf(likeness compare.Likeness) LikenessMark {
	if i := slices.IndexFunc(LikenessMarks, func(m LikenessMark) bool { return m.Likeness == likeness }); i >= 0 {
		return LikenessMarks[i]
	}
	return LikenessMark{}
}

func likenessLegend(used []compare.Likeness) (legend []string) {
	for _, mark := range LikenessMarks {
		if slices.Contains(used, mark.Likeness) {
			legend = append(legend, mark.Sign+" "+mark.Meaning)
		}
	}
	return legend
}
