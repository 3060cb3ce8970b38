package term

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/ui"
	"trapstreet/internal/wire"
)

// Tasks lists a server's tasks.
func (p *Printer) Tasks(tasks []wire.Task) {
	rows := make([][]ui.Cell, len(tasks))
	for i, t := range tasks {
		rows[i] = ui.Cells(t.ID, t.Title, strconv.Itoa(t.Latest.CasesTotal), ui.Optional(t.Runs), words.Score(t.BestScore), "")
		if t.Visibility != "public" {
			rows[i][5] = ui.Cell{Text: t.Visibility, Style: ui.Faint}
		}
	}
	p.table([]ui.Column{
		{Title: "id"}, {Title: "title", Shrinks: true}, {Title: "cases", Right: true}, {Title: "runs", Right: true},
		{Title: "best", Right: true}, {},
	}, rows)
}

// Task shows a task at one of its versions, and how to enter.
func (p *Printer) Task(one wire.OneTask) {
	t, v := one.Task, one.Version()
	p.line("%s", p.paint(ui.Bold, ui.Clip(t.Title, p.width)))
	if t.Summary != "" {
		p.wrapped("", ui.Plain, ui.Safe(t.Summary))
	}
	p.line("")
	if v.ID != t.Latest.ID {
		t.URL += "?commit=" + v.ID
	}
	p.Facts([][2]string{
		{"id", t.ID}, {"owner", t.Owner + " (" + t.Visibility + ")"}, {"tags", strings.Join(t.Tags, ", ")},
		{"ranking", words.Ranking(t.Metric, cmp.Or(v.Direction, t.Direction))}, {"cases", casesOf(v)}, {"admission", admissionOf(v)}, {"board", t.URL},
	})
	if v.SiteRuns != nil {
		p.line("\nIt runs solutions on site, with tp submit --run-on-site:")
		p.Facts(ui.Terms(v.SiteRuns))
	}
	if len(t.Versions) > 1 {
		p.line("")
		p.versions(t)
	}
	if len(v.Findings) > 0 {
		p.line("")
	}
	for _, finding := range v.Findings {
		p.Finding(finding)
	}
	if v.Admitted && model.AnyRefuses(v.Findings) {
		p.wrapped("", ui.Yellow, "It was admitted by earlier rules, and would now be refused.")
	}
	p.failedRuns(v.Failed)
	if v.Closed != "" {
		p.line("")
		p.wrapped("", ui.Yellow, ui.Safe(v.Closed))
	}
	if !t.Archived {
		p.line("\nTo enter, put this in your trap.yaml:\n\ntasks:\n  %s:\n    source: %s", ui.Safe(t.ID), ui.Safe(v.Source))
	}
}

func (p *Printer) failedRuns(failed []wire.FailedRun) {
	if len(failed) == 0 {
		return
	}
	rows := make([][]ui.Cell, len(failed))
	for i, run := range failed {
		rows[i] = ui.Cells(run.ID, run.Account, run.Failure)
	}
	p.line("")
	p.table([]ui.Column{{Title: "grading failed"}, {Title: "by", Shrinks: true}, {Title: "why", Shrinks: true}}, rows)
}

func admissionOf(v wire.Version) string {
	switch {
	case v.AwaitsAnswers:
		return "awaits its answers"
	case v.Admitted:
		return string(model.Admitted)
	case v.HiddenAnswers:
		return cmp.Or(v.Admission, "not admitted")
	default:
		return v.Admission
	}
}

func (p *Printer) versions(t wire.Task) {
	rows := make([][]ui.Cell, len(t.Versions))
	for i, v := range t.Versions {
		name := gitsrc.Short(v.Commit)
		state := admissionOf(v)
		if slices.ContainsFunc(t.Versions, func(other wire.Version) bool { return other.Commit == v.Commit && other.ID != v.ID }) {
			name = v.ID
		}
		if v.ID == t.Latest.ID {
			state = strings.TrimSuffix("default, "+state, ", ")
		}
		rows[i] = ui.Cells(name, cmp.Or(v.Path, "."), v.Created.Format(time.DateOnly), strconv.Itoa(v.CasesTotal), state)
	}
	p.table([]ui.Column{{Title: "version"}, {Title: "folder", Shrinks: true}, {Title: "added"}, {Title: "cases", Right: true}, {Shrinks: true}}, rows)
}

// Review says what a change to a task does.
func (p *Printer) Review(review model.Review) {
	for _, change := range review.Changes {
		p.wrapped("  ", ui.Plain, "- "+ui.Safe(change))
	}
	rows := make([][]ui.Cell, len(review.Rows))
	for i, row := range review.Rows {
		rows[i] = ui.Cells(row.Solution, row.Account, strconv.Itoa(row.Runs), "shows")
		if row.Withheld != "" {
			rows[i][3] = ui.Cell{Text: "stays private: " + row.Withheld, Style: ui.Yellow}
		}
	}
	if len(rows) > 0 {
		p.line("")
		p.table([]ui.Column{{Title: "solution", Shrinks: true}, {Title: "by", Shrinks: true}, {Title: "runs", Right: true}, {}}, rows)
		for _, row := range review.Rows {
			if row.Withheld == "" && row.Extras() != "" {
				p.wrapped("  ", ui.Plain, ui.Safe(row.Solution+" of "+row.Account+" shows with "+row.Extras()))
			}
		}
		p.line("")
	}
}

func casesOf(v wire.Version) string {
	if v.SiteRuns == nil || v.SiteRuns.HiddenCases+v.SiteRuns.FinalCases == 0 {
		return strconv.Itoa(v.CasesTotal)
	}
	return fmt.Sprintf("%d, and %d hidden", v.CasesTotal, v.SiteRuns.HiddenCases+v.SiteRuns.FinalCases)
}
