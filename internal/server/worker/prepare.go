package worker

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/task"
)

const fetchWithin = 5 * time.Minute

func readyName(version model.Version) string {
	return "ready-" + version.Overlay[:min(len(version.Overlay), 16)]
}

// prepare returns a folder with the version's files and overlay, set up. That is done once on each worker.
func (w *Worker) prepare(ctx context.Context, version model.Version) (string, error) {
	home := filepath.Join(w.cacheDir, version.ID)
	ready := filepath.Join(home, readyName(version))
	if err := os.MkdirAll(home, 0o700); err != nil {
		return "", err
	}
	return ready, filelock.With(ctx, home, func() error {
		if paths.Exists(ready) {
			return nil
		}
		dir := filepath.Join(home, "partial")
		if err := filecopy.RemoveTree(dir); err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
		defer func() { _ = filecopy.RemoveTree(dir) }() // or else the next sweep does
		if err := w.fetch(ctx, version, dir); err != nil {
			return err
		}
		if err := w.layOver(ctx, version, dir); err != nil {
			return err
		}
		policy := w.policy(env.Mount{Source: dir, At: repoDir, Writable: true})
		policy.Network = w.SetupNetwork
		if _, err := w.run(ctx, policy, setUpAction, version.Path, ""); err != nil {
			return err
		}
		return os.Rename(dir, ready)
	})
}

func (w *Worker) fetch(ctx context.Context, version model.Version, dir string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchWithin)
	defer cancel()
	source := gitsrc.Source{Repo: version.Repo, Rev: version.Commit}
	err := w.repos.With(ctx, source, repos.Files, func(ctx context.Context, snapshot gitsrc.Snapshot) error {
		// A private judge may use code from anywhere in the repository.
		if version.Tree != "" && !version.HasHiddenAnswers() {
			snapshot.Source.Subdir = version.Path
		}
		if err := checkWhole(ctx, snapshot, version); err != nil {
			return err
		}
		return snapshot.Export(ctx, dir, mostDiskBytes/2)
	})
	if errors.Is(err, repos.ErrTooLarge) || errors.Is(err, gitsrc.ErrTooLarge) {
		return taskFault(err.Error())
	}
	return err
}

func (w *Worker) layOver(ctx context.Context, version model.Version, dir string) error {
	if version.Overlay == "" {
		return nil
	}
	overlay, err := w.store.Overlay(ctx, version)
	if err != nil {
		return err
	}
	if err := task.LayOver(dir, version.Path, overlay); err != nil {
		return taskFault(err.Error())
	}
	return nil
}

// checkWhole refuses a task with submodules, which would be empty folders here. The task's own
// check finds the pointers of Git LFS among its cases' files.
func checkWhole(ctx context.Context, snapshot gitsrc.Snapshot, version model.Version) error {
	snapshot.Source.Subdir = version.Path
	entries, err := snapshot.List(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsSubmodule {
			return taskFault(entry.Path + " is a submodule, which the server does not fetch; commit its files instead")
		}
	}
	return nil
}
