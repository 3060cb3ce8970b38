package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"trapstreet/internal/base/jsonval"
)

// Each queue has workers of its own, so that none holds up another.
const (
	gradingQueue  = river.QueueDefault
	checkingQueue = "check"
	solvingQueue  = "solve"
)

// attemptsOfRiver is more than any job needs. A worker gives up by itself, as it has to record why.
const attemptsOfRiver = 1000

// GradeJob asks for an evaluation to be graded. Like any job, it is harmless when it finds nothing to do.
type GradeJob struct {
	ID        string `json:"id"`
	AccountID string `json:"account"`
}

// Kind implements river.JobArgs.
func (GradeJob) Kind() string { return "grade" }

// CheckJob asks for a version to be checked.
type CheckJob struct {
	VersionID string `json:"id"`
}

// Kind implements river.JobArgs.
func (CheckJob) Kind() string { return "check" }

// SolveJob asks for an entry, or a final, to be run.
type SolveJob struct {
	ID        string `json:"id"`
	AccountID string `json:"account"`
}

// Kind implements river.JobArgs.
func (SolveJob) Kind() string { return "solve" }

// FinalJob asks for a version's finals to be begun, and shown once all are graded.
type FinalJob struct {
	VersionID string `json:"version"`
}

// Kind implements river.JobArgs.
func (FinalJob) Kind() string { return "final" }

// enqueue adds a job within a transaction, so that there is one exactly when the change is stored.
func (q Queries) enqueue(ctx context.Context, job river.JobArgs, opts river.InsertOpts) error {
	opts.MaxAttempts = attemptsOfRiver
	_, err := q.queue.InsertTx(ctx, q.db.(*sql.Tx), job, &opts)
	return err
}

// ofAccount picks the jobs in the queue $1 of the account $2.
const ofAccount = `FROM river_job WHERE queue = $1 AND args ->> 'account' = $2`

// enqueueInTurn lets accounts take turns. Each has one job in line, and its others are pending until that one starts.
func (q Queries) enqueueInTurn(ctx context.Context, job river.JobArgs, queue, accountID string) error {
	if err := q.lockLine(ctx, accountID); err != nil {
		return err
	}
	isInLine, err := one(ctx, q, column[bool], `SELECT EXISTS (SELECT 1 `+ofAccount+` AND state IN ('available', 'pending') AND attempt = 0)`, queue, accountID)
	if err != nil {
		return err
	}
	return q.enqueue(ctx, job, river.InsertOpts{Queue: queue, Pending: isInLine})
}

// passTurn puts the next job of an account at the end of the line, as one of its jobs starts.
func (q Queries) passTurn(ctx context.Context, started *rivertype.JobRow) error {
	accountID := jsonval.Value(started.EncodedArgs).Get("account").TextOrEmpty()
	if err := q.lockLine(ctx, accountID); err != nil {
		return err
	}
	next, err := all(ctx, q, column[int64], `SELECT id `+ofAccount+` AND state = 'pending' ORDER BY id LIMIT 1`, started.Queue, accountID)
	if len(next) > 0 {
		_, err = q.queue.JobRetryTx(ctx, q.db.(*sql.Tx), next[0])
	}
	return err
}

// lockLine keeps a job from being left pending behind one that is just starting. A job may be of no account, or of a deleted one.
func (q Queries) lockLine(ctx context.Context, accountID string) error {
	if err := q.LockAccount(ctx, accountID); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// lacksJob holds for the thing with the column id, if no job is on its way to it.
const lacksJob = `id NOT IN (SELECT COALESCE(args ->> 'id', '') FROM river_job WHERE finalized_at IS NULL)`

// queueMissing makes the jobs that an upgrade calls for: checks by new rules, and work that an earlier release kept outside the queue.
func (q Queries) queueMissing(ctx context.Context) error {
	versions, err := all(ctx, q, column[string], `SELECT id FROM versions WHERE (`+isDue+`) AND `+lacksJob)
	for _, id := range versions {
		err = cmp.Or(err, q.enqueue(ctx, CheckJob{id}, river.InsertOpts{Queue: checkingQueue, Priority: 2}))
	}
	return cmp.Or(err, q.queueWhere(ctx, `state IN ('queued', 'grading') AND `+lacksJob))
}
