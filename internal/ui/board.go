package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/report/compare"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/wire"
)

// ByKind keeps the kinds of score apart.
func ByKind(board wire.Leaderboard) (parts []wire.Leaderboard) {
	if board.Kind() != "" {
		return []wire.Leaderboard{board}
	}
	for _, kind := range rank.Kinds {
		part, other := board, func(e wire.Entry) bool { return e.Kind() != kind }
		part.Makers = kind.Makers()
		part.Entries = slices.DeleteFunc(slices.Clone(board.Entries), other)
		part.Unranked = slices.DeleteFunc(slices.Clone(board.Unranked), other)
		if len(part.Entries)+len(part.Unranked) > 0 {
			parts = append(parts, part)
		}
	}
	if parts == nil {
		return []wire.Leaderboard{board}
	}
	return parts
}

// BoardTitle names a board by its task, version and kind of score.
func BoardTitle(board wire.Leaderboard) string {
	parts := []string{board.Title, gitsrc.Short(board.Commit), board.Kind().Label()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// BoardTable lists the ranked rows.
func BoardTable(entries []wire.Entry) ([]Column, [][]Cell) {
	columns := []Column{
		{Title: "#", Right: true}, {Title: "solution", Shrinks: true}, {Title: "by", Shrinks: true},
		{Title: "score", Right: true}, {},
		{Title: "95% interval"}, {Title: "cost", Right: true}, {Title: "time", Right: true}, {Title: "runs", Right: true},
	}
	metrics := MetricNames(entries)
	for _, name := range metrics {
		columns = append(columns, Column{Title: Clip(name, 32), Shrinks: true})
	}
	rows := make([][]Cell, len(entries))
	namesakes := map[[2]string]int{}
	for _, e := range entries {
		namesakes[[2]string{e.Account, e.SolutionName}]++
	}
	for i, e := range entries {
		switch hasNamesake := namesakes[[2]string{e.Account, e.SolutionName}] > 1; {
		case hasNamesake && e.Uncommitted:
			e.SolutionName += "@" + rank.EditOf(e.SolutionID)
		case hasNamesake && e.Commit != "":
			e.SolutionName += "@" + gitsrc.Short(e.Commit)
		}
		if e.Uncommitted {
			e.SolutionName = "* " + strings.TrimSuffix(e.SolutionName+" · "+e.Note, " · ")
		}
		rows[i] = Cells(Optional(e.Rank), e.SolutionName, e.Account, words.Score(e.Score), signs(e), "",
			entryCost(e), describe.Time(float64(e.LatencyMS)/1000, e.Replayed), strconv.Itoa(e.Runs))
		if e.Interval != nil {
			rows[i][5] = Cell{Text: words.Interval(*e.Interval), Style: Faint}
		}
		for _, name := range metrics {
			rows[i] = append(rows[i], Cell{Text: e.Metrics[name]})
		}
	}
	if !slices.ContainsFunc(entries, func(e wire.Entry) bool { return signs(e) != "" }) {
		t := Table{Columns: columns, Rows: rows}
		t.dropColumn(4)
		return t.Columns, t.Rows
	}
	return columns, rows
}

func signs(e wire.Entry) string {
	sign := LikenessMarkOf(compare.Likeness(e.AgainstLeader)).Sign
	if len(caveats(e)) > 0 {
		sign += "!"
	}
	return sign
}

// Labels are what a reader should know of a run that ranks.
func Labels(run rank.Submission) []string {
	var list []string
	if run.Uncommitted {
		list = append(list, "uncommitted")
	}
	if run.NoCode {
		list = append(list, "no code to inspect")
	}
	if run.Unpublished > 0 {
		list = append(list, words.Count(run.Unpublished, "graded run")+" not published")
	}
	if run.Unjudged > 0 {
		list = append(list, words.Count(run.Unjudged, "unjudged case")+" as 0")
	}
	if run.Unanswered.Total() > 0 {
		list = append(list, "unanswered: "+describe.Unanswered(run.Unanswered))
	}
	if run.Retries > 0 {
		list = append(list, "retried "+words.Count(run.Retries, "time"))
	}
	return list
}

// caveats are an entry's labels, but for the one that has a mark of its own.
func caveats(e wire.Entry) []string {
	return Labels(rank.Submission{Unjudged: e.Unjudged, Unanswered: e.Unanswered, Retries: e.Retries, NoCode: e.NoCode, Unpublished: e.Unpublished})
}

// BoardLegend explains the marks in BoardTable.
func BoardLegend(entries []wire.Entry) []string {
	var likenesses []compare.Likeness
	for _, e := range entries {
		likenesses = append(likenesses, compare.Likeness(e.AgainstLeader))
	}
	legend := likenessLegend(likenesses)
	for _, e := range entries {
		if labels := caveats(e); len(labels) > 0 {
			legend = append(legend, fmt.Sprintf("! %s of %s: %s", Clip(e.SolutionName, 40), Clip(e.Account, 40), strings.Join(labels, "; ")))
		}
	}
	for _, e := range entries {
		if e.AccountEntries > 0 {
			legend = append(legend, fmt.Sprintf("%s of %s called %s; the account has made %s",
				Clip(e.SolutionName, 40), Clip(e.Account, 40), cmp.Or(e.Model, "no model"), CountEntries(e.AccountEntries)))
		}
	}
	if slices.ContainsFunc(entries, func(e wire.Entry) bool { return e.Uncommitted }) {
		legend = append(legend, "* uncommitted: its code is in no commit that others can fetch")
	}
	return legend
}

// Regrading says why a board's ranks are not final.
func Regrading(rows int) string {
	return "the task's answers have changed, and the ranks are not final: " + words.Count(rows, "row") + " must still be graded again"
}

// BoardNotes say what is going on with a whole board.
func BoardNotes(board wire.Leaderboard) (notes []string) {
	if board.Regrading > 0 {
		notes = append(notes, Regrading(board.Regrading))
	}
	if board.Stale {
		notes = append(notes, "its rules have changed, and some rows are still being ranked again")
	}
	if board.Hidden > 0 {
		notes = append(notes, words.Count(board.Hidden, "row")+" hidden by "+cmp.Or(board.HiddenBy, rank.Moderator("").Name()))
	}
	if len(board.OtherBoards) > 0 {
		notes = append(notes, "other versions have rows too; see one with --commit "+words.Some(board.OtherBoards))
	}
	return notes
}

// MetricNames are the further columns of a board that has no ranking.
func MetricNames(entries []wire.Entry) []string {
	all := map[string]string{}
	for _, e := range entries {
		maps.Copy(all, e.Metrics)
	}
	delete(all, "score")
	names := slices.Sorted(maps.Keys(all))
	return names[:min(len(names), rank.MostMetrics)]
}

func entryCost(e wire.Entry) string {
	text := describe.ShortCost(e.CostUSD, e.CostAtLeastUSD, report.CostSource(e.CostSource))
	if source := report.CostSource(e.CostSource); source == report.Declared || source == report.Mixed {
		text += " " + e.CostSource
	}
	return text
}

// UnrankedTable lists the other rows, with the reasons.
func UnrankedTable(entries []wire.Entry) ([]Column, [][]Cell) {
	rows := make([][]Cell, len(entries))
	for i, e := range entries {
		rows[i] = Cells(e.SolutionName, e.Account, words.Score(e.Score), e.Reason)
	}
	return []Column{
		{Title: "solution", Shrinks: true}, {Title: "by", Shrinks: true}, {Title: "score", Right: true},
		{Title: "why", Shrinks: true},
	}, rows
}
