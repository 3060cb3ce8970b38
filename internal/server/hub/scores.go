package hub

import (
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// mostTagColumns is what a board has room for.
const mostTagColumns = 5

// Grid returns the case scores of a board's top rows.
func (h *Hub) Grid(ctx context.Context, actor model.Account, task TaskAt, board *model.Board) ([]report.Scores, error) {
	if keptFrom(actor, task.Task, task.Version) {
		return nil, errOwnersOnly
	}
	if task.Version.Hides(board.Kind) {
		return nil, Refuse(Conflict, "a board of hidden cases has no grid; each run's page has its cases")
	}
	return h.Boards.CaseScores(ctx, task.Version, board.Top())
}

// TagScores returns the commonest tags of a version's cases, and for each of these rows' runs its mean score on them.
func (h *Hub) TagScores(ctx context.Context, actor model.Account, task TaskAt, rows []rank.Placed) (tags []string, byRun map[string][]*float64, err error) {
	if keptFrom(actor, task.Task, task.Version) {
		return nil, nil, errOwnersOnly
	}
	content, err := h.content(ctx, task.Version)
	if err != nil {
		return nil, nil, err
	}
	means, err := h.Boards.TagMeans(ctx, task.Version, rows, content.meansByTag)
	if err != nil {
		return nil, nil, err
	}
	byRun = map[string][]*float64{}
	for i, row := range rows {
		byRun[row.Shown.ID] = means[i]
	}
	return content.topTags, byRun, nil
}

func (h *Hub) scoresOf(ctx context.Context, runID string, version model.Version) (scores report.Scores, err error) {
	err = h.peek(ctx, runID, version, func(r *report.Report) { scores = report.Group{r}.Scores() })
	return scores, err
}
