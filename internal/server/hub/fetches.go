package hub

import (
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

// fetchedTree fetches an anchored origin, unless that has worked before, and returns its folder's tree.
func (h *Hub) fetchedTree(ctx context.Context, who string, o report.Origin) (string, error) {
	repo := string(o.Repo)
	commit := string(o.Commit)
	path := string(o.Subdirectory)
	if tree, err := h.store.FetchedTree(ctx, repo, commit, path); !errors.Is(err, store.ErrNotFound) {
		return tree, err
	}
	if err := h.limits.allow(fetching, who); err != nil {
		return "", err
	}
	return h.fetchOnce(ctx, digest(repo, commit, path), repo, func(ctx context.Context) (string, error) {
		tree, err := h.repos.Tree(ctx, gitsrc.Source{Repo: repo, Rev: commit, Subdir: path})
		if err != nil {
			return "", err
		}
		return tree, h.store.Write(ctx, func(q store.Queries) error { return q.RememberFetched(ctx, repo, commit, path, tree) })
	})
}

// fetchOnce shares a fetch among all who ask for its key. It outlives a caller who gives up, so that the next attempt finds it done.
func (h *Hub) fetchOnce(ctx context.Context, key, repo string, fetch func(context.Context) (string, error)) (string, error) {
	fetched := h.fetches.DoChan(key, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), registerWithin)
		defer cancel()
		return fetch(ctx)
	})
	select {
	case result := <-fetched:
		if !errors.Is(result.Err, context.DeadlineExceeded) {
			return result.Val.(string), result.Err
		}
	case <-time.After(fetchWithin):
	}
	return "", fetchTookTooLong(repo)
}

func fetchTookTooLong(repo string) error {
	return &Error{Unavailable, "fetching " + repo + " took too long; try again", 5}
}

// fetchInputs stores all of a version's, the first time that one is needed.
func (h *Hub) fetchInputs(ctx context.Context, actor model.Account, version model.Version) error {
	if has, err := h.store.HasInputs(ctx, version.ID); has || err != nil {
		return err
	}
	if err := h.limits.allow(fetching, actor.ID); err != nil {
		return err
	}
	_, err := h.fetchOnce(ctx, "inputs of "+version.ID, version.Repo, func(ctx context.Context) (string, error) {
		ctx, hold := h.Memory.Hold(ctx)
		defer hold.Release()
		if err := memory.Await(ctx, repos.MostInputBytes); err != nil {
			return "", err
		}
		inputs, err := h.repos.ReadInputs(ctx, version)
		if err != nil {
			return "", err
		}
		packed := make(map[string]store.Packed, len(inputs))
		for id, files := range inputs {
			packed[id] = store.Pack(jsonval.Of(asInput(files)))
		}
		return "", h.store.Write(ctx, func(q store.Queries) error { return q.AddInputs(ctx, version.ID, packed) })
	})
	if refusal, isRefusal := errors.AsType[repos.Refusal](err); isRefusal {
		return Refuse(Conflict, "this task's cases cannot be handed out: %s; run it with tp", refusal)
	}
	return err
}

func asInput(files map[string]string) wire.Input {
	input := wire.Input{Texts: map[string]string{}, Others: map[string][]byte{}}
	for name, content := range files {
		if utf8.ValidString(content) {
			input.Texts[name] = content
		} else {
			input.Others[name] = []byte(content)
		}
	}
	return input
}
