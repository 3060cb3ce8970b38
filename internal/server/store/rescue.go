package store

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river/rivertype"
)

// River takes a job back only after the longest time that it may take, which for a run is hours. So a worker
// keeps its job's attempted_at fresh, and a job where that is older than this goes back in line.
const (
	longestSilence = 15 * time.Second
	beat           = longestSilence / 5
)

// onEachBeat calls a function until stop is called.
func onEachBeat(ctx context.Context, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(beat):
				do(ctx)
			}
		}
	})
	return func() { cancel(); running.Wait() }
}

// ago is SQL for an earlier time by the database's clock, as River stores times.
func (s *Store) ago(seconds string) string {
	if s.location.URL == "" {
		return `datetime('now', 'subsec', '-' || ` + seconds + ` || ' seconds')`
	}
	return `now() - make_interval(secs => ` + seconds + `)`
}

func (s *Store) keepAlive(ctx context.Context, job *rivertype.JobRow) (stop func()) {
	return onEachBeat(ctx, func(ctx context.Context) {
		_ = s.Write(ctx, func(q Queries) error { // keepRescuing tells of a database that is away
			return q.exec(ctx, `UPDATE river_job SET attempted_at = `+s.ago("0")+` WHERE id = $1 AND attempt = $2 AND state = 'running'`, job.ID, job.Attempt)
		})
	})
}

// keepRescuing waits a few beats after the database has been away, in which the other workers show that they are alive.
func (s *Store) keepRescuing(ctx context.Context) (stop func()) {
	reachedSince := time.Now()
	return onEachBeat(ctx, func(ctx context.Context) {
		err := s.Write(ctx, func(q Queries) error {
			if time.Since(reachedSince) < 3*beat {
				return nil
			}
			return q.exec(ctx, `UPDATE river_job SET state = 'available' WHERE state = 'running' AND attempted_at < `+s.ago("$1"), longestSilence.Seconds())
		})
		if err != nil && ctx.Err() == nil {
			slog.Warn("the queue cannot be reached", "error", err)
			reachedSince = time.Now()
		}
	})
}
