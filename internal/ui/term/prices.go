package term

import (
	"slices"

	"trapstreet/internal/provider/prices"
	"trapstreet/internal/ui"
)

// Prices lists models' rates, under the list that each comes from.
func (p *Printer) Prices(quotes []prices.Quote) {
	var lists []string
	rows := map[string][][]ui.Cell{}
	for _, q := range quotes {
		if !slices.Contains(lists, q.List) {
			lists = append(lists, q.List)
		}
		rows[q.List] = append(rows[q.List],
			ui.Cells(q.Provider, q.Model, ui.Optional(q.Input), ui.Optional(q.Output), ui.Optional(q.CacheRead), ui.Optional(q.CacheWrite)))
	}
	for _, list := range lists {
		p.line("%s  %s", p.paint(ui.Bold, ui.Safe(list)), p.paint(ui.Faint, "dollars for a million tokens"))
		p.table([]ui.Column{
			{Title: "provider"}, {Title: "model", Shrinks: true}, {Title: "input", Right: true}, {Title: "output", Right: true},
			{Title: "cache read", Right: true}, {Title: "cache write", Right: true},
		}, rows[list])
	}
}
