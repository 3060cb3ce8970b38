package boards

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// scoreKey names a run's scores. They change when it is graded again, and with what ranks.
type scoreKey struct {
	runID, score string
	epoch        int64
}

func keyOf(row rank.Placed, version model.Version) scoreKey {
	return scoreKey{row.Shown.ID, string(jsonval.Of(row.Shown.Score)), version.Epoch}
}

// CaseScores returns the scores of each row's shown run.
func (c *Cache) CaseScores(ctx context.Context, version model.Version, rows []rank.Placed) ([]report.Scores, error) {
	return derive(ctx, c, c.scores, version, rows, func(scores report.Scores) report.Scores { return scores })
}

// TagMeans returns what meansOf makes of the scores of each row's shown run.
func (c *Cache) TagMeans(ctx context.Context, version model.Version, rows []rank.Placed, meansOf func(report.Scores) []*float64) ([][]*float64, error) {
	return derive(ctx, c, c.tagMeans, version, rows, meansOf)
}

// derive reads a run's report only when the cache lacks what is made from it.
func derive[T any](
	ctx context.Context, c *Cache, cache *lru.Cache[scoreKey, T], version model.Version, rows []rank.Placed, from func(report.Scores) T,
) ([]T, error) {
	all := make([]T, len(rows))
	for i, row := range rows {
		key := keyOf(row, version)
		value, isCached := cache.Get(key)
		if !isCached {
			scores, err := c.source.Scores(ctx, row.Shown.ID, version)
			if err != nil {
				return nil, err
			}
			value = from(scores)
			cache.Add(key, value)
		}
		all[i] = value
	}
	return all, nil
}
