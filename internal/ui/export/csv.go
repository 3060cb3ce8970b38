// Package export writes results for other programs: CSV, JUnit and Markdown. What solutions,
// judges and users wrote stays text in each, never a formula, a tag or a mention.
package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

// writeCSV writes strings as inert text, and numbers, or pointers to them, as numbers.
func writeCSV(w io.Writer, rows [][]any) error {
	out := csv.NewWriter(w)
	for _, row := range rows {
		record := make([]string, len(row))
		for i, value := range row {
			record[i] = csvCell(value)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func csvCell(value any) string {
	switch v := value.(type) {
	case string:
		return words.Inert(v)
	case *float64:
		return ui.Optional(v)
	case *int:
		return ui.Optional(v)
	default:
		return fmt.Sprint(v)
	}
}

func heading(titles string) []any {
	var row []any
	for title := range strings.FieldsSeq(titles) {
		row = append(row, title)
	}
	return row
}

func ends(interval *[2]float64) (low, high *float64) {
	if interval == nil {
		return nil, nil
	}
	return &interval[0], &interval[1]
}

// realTime puts a word in place of a replayed time, so that no sum takes it in.
func realTime(time any, replayed bool) any {
	if replayed {
		return describe.Replayed
	}
	return time
}

// longestCell is as much as a spreadsheet's cell holds.
const longestCell = 32_000

// rowsAtOnce are read side by side, as most of a row is in small files.
const rowsAtOnce = 512

// CSV writes a row for each case of each run.
func CSV(w io.Writer, runs []ui.StoredRun) error {
	named := map[string]report.Slice{}
	for _, run := range runs {
		maps.Copy(named, run.Report.Summary.Scores)
	}
	names := slices.Sorted(maps.Keys(named))
	titles := heading(report.CaseColumns)
	for _, name := range names {
		titles = append(titles, "score."+name)
	}
	isSuite := ui.IsSuite(slices.Collect(slices.Chunk(runs, 1)))
	if isSuite {
		titles = append(titles, "task")
	}
	if err := writeCSV(w, [][]any{titles}); err != nil {
		return err
	}
	for _, run := range runs {
		question, expected := run.Given()
		for cases := range slices.Chunk(run.Report.Cases, rowsAtOnce) {
			rows := make([][]any, len(cases))
			parallel.OnAllCores(len(cases), func(i int) {
				rows[i] = append(caseRow(run, cases[i], question, expected), scoreCells(cases[i], names)...)
				if isSuite {
					rows[i] = append(rows[i], run.Task())
				}
			})
			if err := writeCSV(w, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func scoreCells(c report.CaseResult, names []string) []any {
	scores := maps.Collect(c.NamedScores)
	cells := make([]any, len(names))
	for i, name := range names {
		cells[i] = ""
		if score, has := scores[name]; has {
			cells[i] = score
		}
	}
	return cells
}

func caseRow(run ui.StoredRun, c report.CaseResult, question, expected func(caseID string, limit int) string) []any {
	var score, cost *float64
	if value, scored := c.Score(); scored {
		score = &value
	}
	if usd, source, whole := c.Dollars(); whole && source != report.Unknown {
		cost = &usd
	}
	text := func(value jsonval.Value) string { return words.Short(value.TextOrEmpty(), longestCell) }
	answer, partial := run.AnswerText(c.ID, longestCell, workspace.Head)
	if partial {
		answer += "…"
	}
	v := c.Feedback()
	wanted := text(v.Expected)
	if wanted == "" {
		wanted = expected(c.ID, longestCell)
	}
	return []any{
		c.ID, score, c.ExitCode, c.JudgeExitCode, realTime(c.Duration, c.WasReplayed()), cost, text(v.Answer), wanted,
		text(v.Reason), run.Title(), run.ID, question(c.ID, longestCell), answer, strings.Join(c.Tags, ", "),
	}
}

// BoardCSV writes a leaderboard for a spreadsheet.
func BoardCSV(w io.Writer, board wire.Leaderboard) error {
	rows := [][]any{heading("rank solution_name account model score interval_low interval_high cost_usd cost_source " +
		"latency_ms runs graded_by repo_url commit_sha repo_path run_id unranked_reason unanswered run_by final")}
	metrics := ui.MetricNames(board.Entries)
	for _, name := range metrics {
		rows[0] = append(rows[0], name)
	}
	for _, e := range slices.Concat(board.Entries, board.Unranked) {
		low, high := ends(e.Interval)
		row := []any{
			e.Rank, e.SolutionName, e.Account, e.Model, e.Score, low, high, e.CostUSD, e.CostSource,
			realTime(e.LatencyMS, e.Replayed), e.Runs, e.GradedBy, e.Repo, e.Commit, e.Path, e.RunID, e.Reason, e.Unanswered.Total(), e.RunBy, e.Final,
		}
		for _, name := range metrics {
			row = append(row, e.Metrics[name])
		}
		rows = append(rows, row)
	}
	return writeCSV(w, rows)
}
