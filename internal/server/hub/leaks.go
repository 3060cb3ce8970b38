package hub

import (
	"context"
	"errors"

	"trapstreet/internal/author/check"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/repos"
)

func (h *Hub) checkUnpublished(ctx context.Context, version model.Version, overlay model.Overlay) ([]model.Finding, error) {
	if err := memory.Reserve(ctx, memory.MediumBytes+1); err != nil { // for the files that are searched
		return nil, err
	}
	published, err := FindLeaks(ctx, h.repos, version, overlay)
	if err != nil { // admission looks again
		published = append(published, check.NotSearched(err))
	}
	if model.AnyRefuses(published) {
		return nil, Refuse(Invalid, "%s; %s", published[0].Message, published[0].Remedy)
	}
	return published, nil
}

// FindLeaks looks for hidden answers in their version's repository, at both of its commits. An error is one that may pass.
func FindLeaks(ctx context.Context, fetcher *repos.Fetcher, version model.Version, overlay model.Overlay) ([]model.Finding, error) {
	found, err := publishedAt(ctx, fetcher, version, overlay)
	if err != nil || version.AboutCommit == "" || model.AnyRefuses(found) {
		return found, err
	}
	return publishedAt(ctx, fetcher, version.Described(), overlay)
}

func publishedAt(ctx context.Context, fetcher *repos.Fetcher, version model.Version, overlay model.Overlay) (found []model.Finding, err error) {
	ctx, cancel := context.WithTimeout(ctx, registerWithin)
	defer cancel()
	err = fetcher.With(ctx, repos.SourceOf(version), repos.History, func(ctx context.Context, s gitsrc.Snapshot) (err error) {
		found, err = check.Published(ctx, s, overlay)
		return err
	})
	if _, unreached := errors.AsType[repos.Refusal](err); err != nil && (!unreached || errors.Is(err, repos.ErrTooLarge)) {
		return append(found, check.NotSearched(err)), nil
	}
	return found, err
}
