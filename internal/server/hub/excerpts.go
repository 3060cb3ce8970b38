package hub

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/server/markdown"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// A page waits up to excerptsWithin for a version's excerpts. A failed fetch is tried again after excerptsAgainAfter.
const excerptsWithin, excerptsAgainAfter = 3 * time.Second, 10 * time.Minute

// excerptBytesPerCase is about what a case adds to a repository's listing and to the questions.
const excerptBytesPerCase = 300

// fetchedQuestions returns the start of each case's question. The first call for a version fetches them, with
// its README's images. Pages do without both while that fails.
func (h *Hub) fetchedQuestions(ctx context.Context, version model.Version) map[string]string {
	questions, err := h.store.Questions(ctx, version.ID)
	if !errors.Is(err, store.ErrNotFound) {
		return questions
	}
	key := "excerpts of " + version.ID + version.AboutCommit
	fetched := h.fetches.DoChan(key, func() (any, error) {
		if h.isDue(key, excerptsAgainAfter) {
			if err := h.fetchExcerpts(context.WithoutCancel(ctx), version); err != nil {
				slog.Warn("cannot fetch a version's questions and images", "task", version.TaskID, "error", err)
			}
		}
		return nil, nil
	})
	if memory.KeepsOthersWaiting(ctx) { // perhaps the fetch too
		return nil
	}
	select {
	case <-fetched:
	case <-time.After(excerptsWithin):
	}
	questions, _ = h.store.Questions(ctx, version.ID)
	return questions
}

func (h *Hub) fetchExcerpts(ctx context.Context, version model.Version) error {
	ctx, cancel := context.WithTimeout(ctx, registerWithin)
	defer cancel()
	ctx, hold := h.Memory.Hold(ctx)
	defer hold.Release()
	if err := memory.Await(ctx, int64(version.CasesTotal)*excerptBytesPerCase); err != nil {
		return err
	}
	stored, err := h.store.Content(ctx, version.ID)
	if err != nil {
		return err
	}
	questions, images, err := h.repos.ReadExcerpts(ctx, version.Described(), stored, markdown.Images(stored.Readme, version.Path))
	if err != nil {
		return err
	}
	packed := store.Pack(jsonval.Of(questions))
	return h.store.Write(ctx, func(q store.Queries) error { return q.SaveExcerpts(ctx, version.ID, packed, images) })
}

// Image returns one that a version's README shows, and its media type.
func (h *Hub) Image(ctx context.Context, task TaskAt, file string) (image []byte, mediaType string, err error) {
	if image, err = h.store.Image(ctx, task.Version.ID, file); errors.Is(err, store.ErrNotFound) {
		h.fetchedQuestions(ctx, task.Version)
		image, err = h.store.Image(ctx, task.Version.ID, file)
	}
	return image, repos.ImageTypes[strings.ToLower(path.Ext(file))], orMissing(err, "image", file)
}
