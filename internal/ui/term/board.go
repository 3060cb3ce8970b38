package term

import (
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
	for _, note := range ui.BoardNotes(board) {
		p.line("")
		p.wrapped("  ", ui.Yellow, ui.Safe(note))
	}
}

func (p *Printer) board(board wire.Leaderboard) {
	p.line("%s\n", p.paint(ui.Bold, ui.Clip(ui.BoardTitle(board), p.width)))
	if len(board.Entries) > 0 {
		p.table(ui.BoardTable(board.Entries))
		for _, line := range ui.BoardLegend(board.Entries) {
			p.wrapped("  ", ui.Faint, line)
		}
	} else if len(board.Unranked)+board.Hidden == 0 {
		p.line("  no runs yet")
	}
	if len(board.Unranked) > 0 {
		p.line("\n  %s", p.paint(ui.Faint, "not ranked"))
		p.table(ui.UnrankedTable(board.Unranked))
	}
}

// Facts writes labelled values, leaving out the empty ones.
func (p *Printer) Facts(facts [][2]string) {
	for _, fact := range facts {
		if fact[1] != "" {
			p.line("  %s %s", p.paint(ui.Faint, pad(fact[0], 9)), ui.Safe(gitsrc.Redact(fact[1])))
		}
	}
}
