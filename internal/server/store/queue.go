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
)

// GradeJob asks for an evaluation to be graded. One that finds nothing to do is harmless.
type GradeJob struct {
	ID string `json:"id"`
}

// Kind implements river.JobArgs.
func (GradeJob) Kind() string { return "grade" }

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

// Enqueue adds a job within a transaction, so that there is one exactly when the change is stored.
func (q Queries) Enqueue(ctx context.Context, job river.JobArgs) error {
	_, err := q.queue.InsertTx(ctx, q.db.(*sql.Tx), job, &river.InsertOpts{MaxAttempts: 3})
	return err
}

// Work does jobs, atOnce at a time, until ctx ends.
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
		Logger: queueLogger(), Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: atOnce}},
		JobTimeout: -1, FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
	})
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	<-client.Stopped()
	return nil
}
