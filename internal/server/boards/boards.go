// Package boards keeps leaderboards in memory: their rows in order, and what is worked out from the rows' reports.
// It knows nothing of who may see a board. The hub has decided that before it asks.
package boards

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

const cachedVersions = 64

// Source is where rows and reports are stored.
type Source struct {
	// RowsSince returns a version's rows that have changed after a sequence number.
	RowsSince func(ctx context.Context, versionID string, sequence int64) ([]rank.Row, error)
	// Scores reads a run's score on each case.
	Scores func(ctx context.Context, runID string, version model.Version) (report.Scores, error)
}

// Cache has the boards that were asked for lately. It is safe for concurrent use.
type Cache struct {
	source   Source
	boards   *lru.Cache[string, *liveBoard]
	marks    *lru.Cache[boardKey, marks]
	marking  singleflight.Group
	scores   *lru.Cache[scoreKey, report.Scores]
	tagMeans *lru.Cache[scoreKey, []*float64]
}

// NewCache returns an empty one.
func NewCache(source Source) *Cache {
	c := &Cache{source: source}
	c.boards, _ = lru.New[string, *liveBoard](cachedVersions)
	c.marks, _ = lru.New[boardKey, marks](16 * cachedVersions)
	c.scores, _ = lru.New[scoreKey, report.Scores](4 * rank.TopRows)
	c.tagMeans, _ = lru.New[scoreKey, []*float64](10_000)
	return c
}
