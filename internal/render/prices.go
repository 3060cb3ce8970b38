package render

import (
	"slices"

	"trapstreet/internal/provider/prices"
)

// Prices lists models' rates, under the list that each comes from.
func (p *Printer) Prices(quotes []prices.Quote) {
	var lists []string
	rows := map[string][][]cell{}
	for _, q := range quotes {
		if !slices.Contains(lists, q.List) {
			lists = append(lists, q.List)
		}
		rows[q.List] = append(rows[q.List],
			cells(q.Provider, q.Model, csvCell(q.Input), csvCell(q.Output), csvCell(q.CacheRead), csvCell(q.CacheWrite)))
	}
	for _, list := range lists {
		p.line("%s  %s", p.paint(bold, Safe(list)), p.paint(faint, "dollars for a million tokens"))
		p.table([]column{
			{title: "provider"}, {title: "model", shrinks: true}, {title: "input", right: true}, {title: "output", right: true},
			{title: "cache read", right: true}, {title: "cache write", right: true},
		}, rows[list])
	}
}
