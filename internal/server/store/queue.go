package store

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

// warningsOnly leaves out River's routine messages.
type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func queueLogger() *slog.Logger { return slog.New(warningsOnly{slog.Default().Handler()}) }

func (s *Store) driver() riverdriver.Driver[*sql.Tx] {
	if s.location.URL == "" {
		return riversqlite.New(s.writer)
	}
	return riverdatabasesql.New(s.writer)
}

func (s *Store) openQueue(ctx context.Context) error {
	migrator, err := rivermigrate.New(s.driver(), &rivermigrate.Config{Logger: queueLogger()})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	s.queue, err = river.NewClient(s.driver(), &river.Config{Logger: queueLogger()})
	return err
}

// Work does jobs until ctx ends: atOnce at a time of each queue, but one check.
func (s *Store) Work(ctx context.Context, workers *river.Workers, atOnce int) error {
	driver := s.driver()
	if s.location.URL != "" { // a listener saves polling
		listener, err := pgxpool.New(ctx, s.location.URL)
		if err != nil {
			return err
		}
		defer listener.Close()
		driver = riverdatabasesql.NewWithPgxListener(s.writer, listener)
	}
	client, err := river.NewClient(driver, &river.Config{
		Logger: queueLogger(), Workers: workers,
		Queues:      map[string]river.QueueConfig{gradingQueue: {MaxWorkers: atOnce}, solvingQueue: {MaxWorkers: atOnce}, checkingQueue: {MaxWorkers: 1}},
		Middleware:  []rivertype.Middleware{river.WorkerMiddlewareFunc(s.around)},
		RetryPolicy: doubling{}, JobTimeout: -1, FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
	})
	if err != nil {
		return err
	}
	if err := s.Write(ctx, func(q Queries) error { return q.queueMissing(ctx) }); err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	defer s.keepRescuing(ctx)()
	<-client.Stopped()
	return nil
}

// around is what goes with every job.
func (s *Store) around(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
	if err := s.Write(ctx, func(q Queries) error { return q.passTurn(ctx, job) }); err != nil {
		return err
	}
	defer s.keepAlive(ctx, job)()
	err := work(ctx)
	if ctx.Err() != nil { // a worker that is stopped hands it on, and that counts as no attempt
		return river.JobSnooze(0)
	}
	return err
}

// doubling waits 2 s after a job's first failure, and twice as long after each further one, up to an hour.
type doubling struct{}

func (doubling) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(time.Second<<min(job.Attempt, 12), time.Hour))
}
