package store

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"trapstreet/internal/base/jsonval"
)

// Each queue has workers of its own, so that none holds up another.
const (
	gradingQueue  = river.QueueDefault
	checkingQueue = "check"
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
	if err := q.lockAccount(ctx, accountID); err != nil {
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
	if err := q.lockAccount(ctx, accountID); err != nil {
		return err
	}
	next, err := all(ctx, q, column[int64], `SELECT id `+ofAccount+` AND state = 'pending' ORDER BY id LIMIT 1`, started.Queue, accountID)
	if len(next) > 0 {
		_, err = q.queue.JobRetryTx(ctx, q.db.(*sql.Tx), next[0])
	}
	return err
}

func (q Queries) lockAccount(ctx context.Context, id string) error {
	return q.exec(ctx, `UPDATE accounts SET disabled = disabled WHERE id = $1`, id)
}

// lacksJob holds for the thing with the column id, if no job is on its way to it.
const lacksJob = `id NOT IN (SELECT args ->> 'id' FROM river_job WHERE finalized_at IS NULL)`

// queueMissing makes the jobs that an upgrade calls for: checks by new rules, and work that an earlier release kept outside the queue.
func (q Queries) queueMissing(ctx context.Context) error {
	versions, err := all(ctx, q, column[string], `SELECT id FROM versions WHERE (`+isDue+`) AND `+lacksJob)
	for _, id := range versions {
		err = cmp.Or(err, q.enqueue(ctx, CheckJob{id}, river.InsertOpts{Queue: checkingQueue, Priority: 2}))
	}
	return cmp.Or(err, q.queueWhere(ctx, `state IN ('queued', 'grading') AND `+lacksJob))
}
