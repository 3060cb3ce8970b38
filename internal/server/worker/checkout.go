package worker

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"math"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/tarball"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
)

// mostKeptBytes bounds a commit that goes into the database, which it does in one piece.
const mostKeptBytes = 64 << 20

// checkOut writes the files of an entry's commit into a folder. Where a final is to come, it fetches them once
// and keeps them, so that a force-push or a deleted repository costs nobody their final.
func (w *Worker) checkOut(ctx context.Context, e model.Evaluation, dir string) error {
	archive, err := w.store.KeptCommit(ctx, e)
	if err == nil {
		limits := tarball.Limits{Bytes: mostKeptBytes, Files: math.MaxInt64}
		return tarball.Unpack(bytes.NewReader(archive), dir, limits, func(*tar.Header) bool { return true })
	}
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := w.fetchCommit(ctx, e, dir); err != nil {
		return err
	}
	return w.keepCommit(ctx, e, dir)
}

func (w *Worker) fetchCommit(ctx context.Context, e model.Evaluation, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchWithin)
	defer cancel()
	origin := e.Header.Provenance.Solution
	source := gitsrc.Source{Repo: string(origin.Repo), Rev: string(origin.Commit)}
	err := w.repos.With(ctx, source, repos.Files, func(ctx context.Context, snapshot gitsrc.Snapshot) error {
		return snapshot.Export(ctx, dir, mostDiskBytes/2)
	})
	if errors.Is(err, repos.ErrTooLarge) || errors.Is(err, gitsrc.ErrTooLarge) {
		return broken("its repository cannot be fetched: " + err.Error())
	}
	if refusal, ok := errors.AsType[repos.Refusal](err); ok {
		return undelivered("its commit could not be fetched: " + string(refusal))
	}
	return err
}

func (w *Worker) keepCommit(ctx context.Context, e model.Evaluation, dir string) error {
	if terms := e.Version.SiteRuns; terms.Deadline.IsZero() || filehash.DiskUse(dir) > mostKeptBytes {
		return nil
	}
	var archive bytes.Buffer
	if err := tarball.Pack(&archive, dir, nil); err != nil {
		return err
	}
	packed := store.Pack(archive.Bytes())
	return w.store.Write(ctx, func(q store.Queries) error { return q.KeepCommit(ctx, e, packed) })
}
