package export

import (
	"context"
	"io"
	"net/url"

	"trapstreet/internal/report/compare"
	"trapstreet/internal/ui"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

var standalone = pages.Frame{URL: &url.URL{}, Local: true, Standalone: true}

// HTML writes one file that needs nothing else: the page of a run or a suite, or the grid of several solutions.
func HTML(ctx context.Context, w io.Writer, solutions [][]ui.StoredRun) error {
	if ui.IsSuite(solutions) {
		return pages.Suite(standalone, ui.NewSuite(solutions)).Render(ctx, w)
	}
	if len(solutions) == 1 && len(solutions[0]) == 1 {
		return pages.Run(standalone, runView(solutions[0][0]).ReadingAhead()).Render(ctx, w)
	}
	return pages.Grid(standalone, pages.LocalGrid(solutions, workspace.Tail)).Render(ctx, w)
}

// ComparisonHTML writes the page of a comparison as one file.
func ComparisonHTML(ctx context.Context, w io.Writer, c *compare.Comparison, base, next []ui.StoredRun) error {
	return pages.Comparison(standalone, sideView(base), sideView(next), c, nil).Render(ctx, w)
}

func sideView(runs []ui.StoredRun) pages.RunView {
	view := runView(runs[0])
	for _, run := range runs {
		view.Repeats = append(view.Repeats, runView(run))
	}
	return view
}

func runView(run ui.StoredRun) pages.RunView {
	question, _ := run.Given()
	return pages.RunView{
		ID: run.ID, Solution: run.Title(), Task: run.Task(), Report: run.Report,
		Question: question,
		Answer:   func(id string) string { return pages.EndOfAnswer(run.RunDir, id, 4000, workspace.Tail) },
	}
}

// FindingsHTML writes a few facts and a table.
func FindingsHTML(ctx context.Context, w io.Writer, title string, facts [][2]string, t ui.Table) error {
	return pages.Findings(standalone, title, facts, t).Render(ctx, w)
}
