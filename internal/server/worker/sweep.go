package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/scratch"
	"trapstreet/internal/server/store"
)

const (
	// cacheName is the folder, among a server's data, with a folder for each prepared version and the files of running jobs.
	cacheName = "grading"
	jobPrefix = "job-"

	sweepEvery = 5 * time.Second
	// jobLifetime is far longer than any job, so a job's files that are older are those of a worker that died.
	jobLifetime = 24 * time.Hour
)

var versionID = lazyregexp.New(`^[a-z2-7]{16}$`)

// KeepSweeping removes hidden answers from this machine's disk once they have been replaced or deleted, until ctx ends.
func KeepSweeping(ctx context.Context, s *store.Store, dataDir string) {
	scratch.Sweep()
	for {
		if err := sweep(ctx, s, filepath.Join(dataDir, cacheName)); err != nil && ctx.Err() == nil {
			slog.Warn("cannot remove outdated tasks from the disk", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepEvery):
		}
	}
}

func sweep(ctx context.Context, s *store.Store, cacheDir string) (err error) {
	entries, _ := os.ReadDir(cacheDir) // there is none before the first worker
	for _, entry := range entries {
		path := filepath.Join(cacheDir, entry.Name())
		info, errInfo := entry.Info()
		switch {
		case errInfo != nil: // a job has just ended
		case entry.IsDir() && versionID.MatchString(entry.Name()):
			err = errors.Join(err, sweepVersion(ctx, s, path))
		case strings.HasPrefix(entry.Name(), jobPrefix) && time.Since(info.ModTime()) > jobLifetime:
			err = errors.Join(err, filecopy.RemoveTree(path))
		}
	}
	return err
}

// sweepVersion leaves only what was prepared with a version's present answers. A job that still reads other ones has no result that counts.
func sweepVersion(ctx context.Context, s *store.Store, home string) error {
	if filelock.Held(home) { // by a setup that may take minutes
		return nil
	}
	return filelock.With(ctx, home, func() error {
		version, err := s.Version(ctx, filepath.Base(home))
		if errors.Is(err, store.ErrNotFound) {
			return filecopy.RemoveTree(home)
		}
		entries, errList := os.ReadDir(home)
		if err := cmp.Or(err, errList); err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.Name() == readyName(version) || entry.Name() == questionsName(version) {
				continue
			}
			// Renamed first, as half a folder would pass for a ready one if these answers came back.
			doomed := filepath.Join(home, "outdated-"+rand.Text())
			err = errors.Join(err, os.Rename(filepath.Join(home, entry.Name()), doomed), filecopy.RemoveTree(doomed))
		}
		return err
	})
}
