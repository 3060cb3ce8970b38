package term

import (
	"strconv"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/ui"
	"trapstreet/internal/wire"
)

// Board shows a leaderboard.
func (p *Printer) Board(board wire.Leaderboard) {
	for i, part := range ui.ByKind(board) {
		if i > 0 {
			p.line("")
		}
		p.board(part)
	}
}

func (p *Printer) board(board wire.Leaderboard) {
	p.line("%s\n", p.paint(ui.Bold, ui.Clip(ui.BoardTitle(board), p.width)))
	if len(board.Entries) > 0 {
		p.table(ui.BoardTable(board.Entries))
	} else if len(board.Unranked) == 0 {
		p.line("  no runs yet")
	}
	if len(board.Unranked) > 0 {
		p.line("\n  %s", p.paint(ui.Faint, "not ranked"))
		p.table(ui.UnrankedTable(board.Unranked))
	}
	if board.Hidden > 0 {
		p.line("\n  %s", p.paint(ui.Faint, words.Count(board.Hidden, "row")+" hidden by the task's owner"))
	}
}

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

// Task shows a task, and how to enter.
func (p *Printer) Task(t wire.Task) {
	p.line("%s", p.paint(ui.Bold, ui.Clip(t.Title, p.width)))
	if t.Summary != "" {
		p.wrapped("", ui.Plain, ui.Safe(t.Summary))
	}
	p.line("")
	p.Facts([][2]string{
		{"id", t.ID}, {"owner", t.Owner + " (" + t.Visibility + ")"}, {"tags", strings.Join(t.Tags, ", ")},
		{"ranking", words.Ranking(t.Metric, t.Direction)}, {"cases", strconv.Itoa(t.Latest.CasesTotal)}, {"board", t.URL},
	})
	p.line("\nTo enter, put this in your trap.yaml:\n\ntasks:\n  %s:\n    source: %s", ui.Safe(t.ID), ui.Safe(t.Latest.Source))
}

// Facts writes labelled values, leaving out the empty ones.
func (p *Printer) Facts(facts [][2]string) {
	for _, fact := range facts {
		if fact[1] != "" {
			p.line("  %s %s", p.paint(ui.Faint, pad(fact[0], 9)), ui.Safe(gitsrc.Redact(fact[1])))
		}
	}
}
