package hub

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"sync"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/markdown"
	"trapstreet/internal/stats"
)

// content is a version's content, ready for use. It changes only with the commit that describes it, so it is cached.
type content struct {
	cases   []model.CaseInfo
	leftOut []string
	isCase  map[string]bool
	// topTags are the commonest of the tags that set some cases apart.
	topTags    []string
	readmeHTML func() string
}

func (h *Hub) content(ctx context.Context, version model.Version) (*content, error) {
	key := version.ID + version.AboutCommit
	if cached, ok := h.contents.Get(key); ok {
		return cached, nil
	}
	loaded, err, _ := h.fetches.Do("content of "+key, func() (any, error) {
		stored, err := h.store.Content(context.WithoutCancel(ctx), version.ID)
		if err != nil {
			return (*content)(nil), err
		}
		c := newContent(version.Described(), stored)
		h.contents.Add(key, c)
		return c, nil
	})
	return loaded.(*content), err
}

func newContent(version model.Version, stored model.Content) *content {
	c := &content{cases: stored.Cases, leftOut: stored.LeftOut, isCase: make(map[string]bool, len(stored.Cases))}
	tagged := map[string]int{}
	for _, each := range stored.Cases {
		c.isCase[each.ID] = true
		for _, tag := range each.Tags {
			tagged[tag]++
		}
	}
	maps.DeleteFunc(tagged, func(_ string, cases int) bool { return cases >= len(stored.Cases) })
	c.topTags = slices.SortedFunc(maps.Keys(tagged), func(a, b string) int { return cmp.Or(tagged[b]-tagged[a], cmp.Compare(a, b)) })
	c.topTags = c.topTags[:min(len(c.topTags), mostTagColumns)]
	c.readmeHTML = sync.OnceValue(func() string {
		return markdown.HTML(stored.Readme, markdown.Place{
			Folder: version.Path,
			Page:   func(file string) string { return gitsrc.WebPage(version.Repo, version.Commit, file) },
			Image: func(file string) string {
				return "/tasks/" + version.TaskID + "/image?" + url.Values{"commit": {version.ID}, "path": {file}, "at": {gitsrc.Short(version.Commit)}}.Encode()
			},
		})
	})
	return c
}

// meansByTag has nil for a tag on some of whose cases there is no score.
func (c *content) meansByTag(scores report.Scores) []*float64 {
	means := make([]*float64, len(c.topTags))
	for i, tag := range c.topTags {
		var values []float64
		isWhole := true
		for _, each := range c.cases {
			if score, has := scores.ByCase[each.ID]; slices.Contains(each.Tags, tag) {
				values = append(values, score)
				isWhole = isWhole && has
			}
		}
		if isWhole {
			means[i] = new(stats.Mean(values))
		}
	}
	return means
}

// About is what a task's page says of its version. ReadmeHTML has been sanitised.
type About struct {
	ReadmeHTML string
	Cases      []model.CaseInfo
	LeftOut    []string
	HasTags    bool
}

// About describes a task's version.
func (h *Hub) About(ctx context.Context, task TaskAt) (About, error) {
	c, err := h.content(ctx, task.Version)
	if err != nil {
		return About{}, err
	}
	return About{ReadmeHTML: c.readmeHTML(), Cases: c.cases, LeftOut: c.leftOut, HasTags: len(c.topTags) > 0}, nil
}
