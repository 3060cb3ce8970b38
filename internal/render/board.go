package render

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
)

// Board shows a leaderboard.
func (p *Printer) Board(board wire.Leaderboard) {
	for i, part := range byKind(board) {
		if i > 0 {
			p.line("")
		}
		p.board(part)
	}
}

// byKind keeps the two kinds of score apart.
func byKind(board wire.Leaderboard) (parts []wire.Leaderboard) {
	if board.GradedBy != "" {
		return []wire.Leaderboard{board}
	}
	for _, kind := range []string{rank.GradedBySite, rank.GradedBySelf} {
		part, other := board, func(e wire.Entry) bool { return e.GradedBy != kind }
		part.GradedBy = kind
		part.Entries = slices.DeleteFunc(slices.Clone(board.Entries), other)
		part.Unranked = slices.DeleteFunc(slices.Clone(board.Unranked), other)
		parts = append(parts, part)
	}
	return parts
}

func (p *Printer) board(board wire.Leaderboard) {
	p.line("%s\n", p.paint(bold, clip(boardTitle(board), p.width)))
	if len(board.Entries) > 0 {
		p.table(boardTable(board.Entries))
	} else if len(board.Unranked) == 0 {
		p.line("  no runs yet")
	}
	if len(board.Unranked) > 0 {
		p.line("\n  %s", p.paint(faint, "not ranked"))
		p.table(unrankedTable(board.Unranked))
	}
	if board.Hidden > 0 {
		p.line("\n  %s", p.paint(faint, words.Count(board.Hidden, "row")+" hidden by the task's owner"))
	}
}

func boardTitle(board wire.Leaderboard) string {
	parts := []string{board.Title, gitsrc.Short(board.Commit), words.GradedBy(board.GradedBy)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func boardTable(entries []wire.Entry) ([]column, [][]cell) {
	columns := []column{
		{title: "#", right: true}, {title: "solution", shrinks: true}, {title: "by", shrinks: true},
		{title: "score", right: true},
		{title: "95% interval"}, {title: "cost", right: true}, {title: "time", right: true}, {title: "runs", right: true},
	}
	metrics := metricNames(entries)
	for _, name := range metrics {
		columns = append(columns, column{title: clip(name, 32), shrinks: true})
	}
	rows, namesakes := make([][]cell, len(entries)), map[[2]string]int{}
	for _, e := range entries {
		namesakes[[2]string{e.Account, e.SolutionName}]++
	}
	for i, e := range entries {
		if namesakes[[2]string{e.Account, e.SolutionName}] > 1 && e.Commit != "" {
			e.SolutionName += "@" + gitsrc.Short(e.Commit)
		}
		rows[i] = cells(csvCell(e.Rank), e.SolutionName, e.Account, words.Score(e.Score), "",
			entryCost(e), words.Seconds(float64(e.LatencyMS)/1000), strconv.Itoa(e.Runs))
		if e.Interval != nil {
			rows[i][4] = cell{words.Interval(*e.Interval), faint}
		}
		for _, name := range metrics {
			rows[i] = append(rows[i], cell{text: e.Metrics[name]})
		}
	}
	return columns, rows
}

func metricNames(entries []wire.Entry) []string {
	all := map[string]string{}
	for _, e := range entries {
		maps.Copy(all, e.Metrics)
	}
	delete(all, "score")
	names := slices.Sorted(maps.Keys(all))
	return names[:min(len(names), 6)]
}

func entryCost(e wire.Entry) string {
	text := words.None
	if e.CostUSD != nil {
		text = words.Dollars(*e.CostUSD)
	} else if e.CostAtLeastUSD != nil {
		text = "≥" + words.Dollars(*e.CostAtLeastUSD)
	}
	if source := report.CostSource(e.CostSource); source == report.Declared || source == report.Mixed {
		text += " " + e.CostSource
	}
	return text
}

func unrankedTable(entries []wire.Entry) ([]column, [][]cell) {
	rows := make([][]cell, len(entries))
	for i, e := range entries {
		rows[i] = cells(e.SolutionName, e.Account, words.Score(e.Score), e.Reason)
	}
	return []column{
		{title: "solution", shrinks: true}, {title: "by", shrinks: true}, {title: "score", right: true},
		{title: "why", shrinks: true},
	}, rows
}

// BoardMarkdown writes a leaderboard as Markdown.
func BoardMarkdown(w io.Writer, board wire.Leaderboard) error {
	var out strings.Builder
	for _, part := range byKind(board) {
		out.WriteString("### " + markdownText(boardTitle(part)) + "\n\n")
		columns, rows := boardTable(part.Entries)
		markdownTable(&out, columns, rows)
		if len(part.Unranked) > 0 {
			out.WriteString("\nNot ranked:\n\n")
			columns, rows = unrankedTable(part.Unranked)
			markdownTable(&out, columns, rows)
		}
		out.WriteString("\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// BoardCSV writes a leaderboard for a spreadsheet.
func BoardCSV(w io.Writer, board wire.Leaderboard) error {
	rows := [][]any{heading("rank solution_name account model score interval_low interval_high cost_usd cost_source " +
		"latency_ms runs graded_by repo_url commit_sha repo_path run_id unranked_reason")}
	metrics := metricNames(board.Entries)
	for _, name := range metrics {
		rows[0] = append(rows[0], name)
	}
	for _, e := range slices.Concat(board.Entries, board.Unranked) {
		low, high := ends(e.Interval)
		row := []any{
			e.Rank, e.SolutionName, e.Account, e.Model, e.Score, low, high, e.CostUSD, e.CostSource,
			e.LatencyMS, e.Runs, e.GradedBy, e.Repo, e.Commit, e.Path, e.RunID, e.Reason,
		}
		for _, name := range metrics {
			row = append(row, e.Metrics[name])
		}
		rows = append(rows, row)
	}
	return writeCSV(w, rows)
}

// Tasks lists a server's tasks.
func (p *Printer) Tasks(tasks []wire.Task) {
	rows := make([][]cell, len(tasks))
	for i, t := range tasks {
		rows[i] = cells(t.ID, t.Title, strconv.Itoa(t.Latest.CasesTotal), csvCell(t.Runs), words.Score(t.BestScore), "")
		if t.Visibility != "public" {
			rows[i][5] = cell{t.Visibility, faint}
		}
	}
	p.table([]column{
		{title: "id"}, {title: "title", shrinks: true}, {title: "cases", right: true}, {title: "runs", right: true},
		{title: "best", right: true}, {},
	}, rows)
}

// Task shows a task, and how to enter.
func (p *Printer) Task(t wire.Task) {
	p.line("%s", p.paint(bold, clip(t.Title, p.width)))
	if t.Summary != "" {
		p.wrapped("", plain, Safe(t.Summary))
	}
	p.line("")
	p.Facts([][2]string{
		{"id", t.ID}, {"owner", t.Owner + " (" + t.Visibility + ")"}, {"tags", strings.Join(t.Tags, ", ")},
		{"ranking", words.Ranking(t.Metric, t.Direction)}, {"cases", strconv.Itoa(t.Latest.CasesTotal)}, {"board", t.URL},
	})
	p.line("\nTo enter, put this in your trap.yaml:\n\ntasks:\n  %s:\n    source: %s", Safe(t.ID), Safe(t.Latest.Source))
}

// Facts writes labelled values, leaving out the empty ones.
func (p *Printer) Facts(facts [][2]string) {
	for _, fact := range facts {
		if fact[1] != "" {
			p.line("  %s %s", p.paint(faint, pad(fact[0], 9)), Safe(gitsrc.Redact(fact[1])))
		}
	}
}
