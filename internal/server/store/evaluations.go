package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
)

const (
	evaluationsQuery = `
		SELECT e.id, e.account_id, a.name, e.header, e.state, e.answered, e.bytes, e.failure, e.created, e.published,
			e.personal, e.client_run_id, e.context, e.claimed, e.kind, e.spent, e.chosen,
			` + taskColumns + `, ` + versionColumns + `
		FROM evaluations e JOIN accounts a ON a.id = e.account_id JOIN versions v ON v.id = e.version_id
		JOIN tasks t ON t.id = v.task_id JOIN accounts o ON o.id = t.owner_id `
)

func evaluationFields(e *model.Evaluation) []any {
	own := []any{
		&e.ID, &e.AccountID, &e.Account, asJSON(&e.Header), &e.Status, &e.Answered, &e.Bytes,
		&e.Failure, asTime(&e.Created), &e.Published, &e.Personal, &e.ClientRunID, asValue(&e.Context), &e.Claimed, &e.Kind, &e.Spent, asTime(&e.Chosen),
	}
	return slices.Concat(own, taskFields(&e.Task), versionFields(&e.Version))
}

// AddEvaluation returns ErrExists when the client's id for it is in use.
func (q Queries) AddEvaluation(ctx context.Context, e model.Evaluation) error {
	return q.insert(ctx, `
		INSERT INTO evaluations (id, version_id, account_id, client_run_id, header, state, created, published, personal, context)
		VALUES ($1, $2, $3, $4, $5, 'answering', $6, $7, $8, $9)`,
		e.ID, e.Version.ID, e.AccountID, e.ClientRunID, string(jsonval.Of(e.Header)), time.Now(), e.Published, e.Personal, cmp.Or(string(e.Context), "{}"))
}

// Evaluation finds one by its id.
func (q Queries) Evaluation(ctx context.Context, id string) (model.Evaluation, error) {
	return one(ctx, q, evaluationFields, evaluationsQuery+`WHERE e.id = $1`, id)
}

// EvaluationOfClient finds one by the id that its submitter gave it. Without a version, it finds the newest on any.
func (q Queries) EvaluationOfClient(ctx context.Context, accountID, versionID, clientID string) (model.Evaluation, error) {
	return one(ctx, q, evaluationFields, evaluationsQuery+`
		WHERE e.account_id = $1 AND $2 IN ('', e.version_id) AND e.client_run_id = $3 ORDER BY e.created DESC LIMIT 1`, accountID, versionID, clientID)
}

// Unfinished lists the newest evaluations that wait for a worker, are with one, or have failed.
func (q Queries) Unfinished(ctx context.Context) ([]model.Evaluation, error) {
	return all(ctx, q, evaluationFields,
		evaluationsQuery+`WHERE e.state IN ('entered', 'running', 'queued', 'grading', 'failed')
		OR e.state = 'stopped' AND e.kind = 'site_run_final' ORDER BY e.created DESC LIMIT 200`)
}

// Failed lists the newest evaluations of a version whose grading has failed, but for personal ones.
func (q Queries) Failed(ctx context.Context, versionID string) ([]model.Evaluation, error) {
	return all(ctx, q, evaluationFields, evaluationsQuery+`WHERE e.state = 'failed' AND NOT e.personal AND e.version_id = $1 ORDER BY e.created DESC LIMIT 100`, versionID)
}

// Ungraded lists an account's newest evaluations that are no runs yet, on the tasks that it may see.
func (q Queries) Ungraded(ctx context.Context, accountID string) ([]model.Evaluation, error) {
	return all(ctx, q, evaluationFields, evaluationsQuery+`
		WHERE `+visible+` AND e.account_id = $1 AND NOT EXISTS (SELECT 1 FROM runs WHERE id = e.id) ORDER BY e.created DESC LIMIT 100`, accountID)
}

// HasEvaluations reports whether anyone has sent all the answers of a run to a version.
func (q Queries) HasEvaluations(ctx context.Context, versionID string) (bool, error) {
	return one(ctx, q, column[bool], `SELECT EXISTS (SELECT 1 FROM evaluations WHERE version_id = $1 AND state <> 'answering')`, versionID)
}

// Charged counts an account's runs on a task that were complete after a time.
func (q Queries) Charged(ctx context.Context, accountID, taskID string, since time.Time) (int, error) {
	return one(ctx, q, column[int], `
		SELECT COUNT(*) FROM evaluations e JOIN versions v ON v.id = e.version_id
		WHERE e.account_id = $1 AND v.task_id = $2 AND e.charged >= $3`, accountID, taskID, since)
}

// AddAnswer returns ErrExists when the case has an answer.
func (q Queries) AddAnswer(ctx context.Context, evaluationID, caseID, digest string, answer Packed) error {
	return q.insert(ctx, `INSERT INTO answers (evaluation_id, case_id, digest, answer) VALUES ($1, $2, $3, $4)`,
		evaluationID, caseID, digest, []byte(answer))
}

// AnswerDigest returns the digest of a case's answer.
func (q Queries) AnswerDigest(ctx context.Context, evaluationID, caseID string) (string, error) {
	return one(ctx, q, column[string],
		`SELECT digest FROM answers WHERE evaluation_id = $1 AND case_id = $2`, evaluationID, caseID)
}

// Answer returns a case's answer, as JSON.
func (q Queries) Answer(ctx context.Context, evaluationID, caseID string) ([]byte, error) {
	return one(ctx, q, unpacked, `SELECT answer FROM answers WHERE evaluation_id = $1 AND case_id = $2`, evaluationID, caseID)
}

// JudgeStderr returns the end of what the judge said of a case's answer.
func (q Queries) JudgeStderr(ctx context.Context, evaluationID, caseID string) (string, error) {
	return one(ctx, q, column[string], `SELECT judge_stderr FROM answers WHERE evaluation_id = $1 AND case_id = $2`, evaluationID, caseID)
}

// SetJudgeStderr replaces that for all of an evaluation's cases.
func (q Queries) SetJudgeStderr(ctx context.Context, evaluationID string, byCase map[string]string) error {
	err := q.exec(ctx, `UPDATE answers SET judge_stderr = '' WHERE evaluation_id = $1 AND judge_stderr <> ''`, evaluationID)
	for caseID, text := range byCase {
		if err == nil {
			err = q.exec(ctx, `UPDATE answers SET judge_stderr = $3 WHERE evaluation_id = $1 AND case_id = $2`, evaluationID, caseID, text)
		}
	}
	return err
}

// CountAnswers records how much an evaluation holds, and charges it when that is all.
func (q Queries) CountAnswers(ctx context.Context, e model.Evaluation) error {
	var charged any = 0
	if e.Answered == e.Version.CasesTotal {
		charged = time.Now()
	}
	return q.exec(ctx, `UPDATE evaluations SET answered = $2, bytes = $3, charged = $4, last_answered = $5 WHERE id = $1`, e.ID,
		e.Answered, e.Bytes, charged, time.Now())
}

// ExpireUploads deletes the evaluations that lack answers, and have got none since a time.
func (q Queries) ExpireUploads(ctx context.Context, since time.Time) error {
	return q.exec(ctx, `DELETE FROM evaluations WHERE state = 'answering' AND last_answered < $1 AND created < $1`, since)
}

// QueueOne has an evaluation graded.
func (q Queries) QueueOne(ctx context.Context, id string) error {
	return q.queueWhere(ctx, `id = $1`, id)
}

// QueueVersion has all of a version's fully answered evaluations graded again.
func (q Queries) QueueVersion(ctx context.Context, versionID string) error {
	return q.queueWhere(ctx, `version_id = $1 AND state <> 'answering' AND (kind = 'site' OR answered > 0)`, versionID)
}

func (q Queries) queueWhere(ctx context.Context, condition string, args ...any) error {
	jobs, err := all(ctx, q, func(job *GradeJob) []any { return []any{&job.ID, &job.AccountID} },
		`UPDATE evaluations SET state = 'queued' WHERE `+condition+` RETURNING id, account_id`, args...)
	// All transactions lock accounts in one order.
	slices.SortStableFunc(jobs, func(a, b GradeJob) int { return cmp.Compare(a.AccountID, b.AccountID) })
	for _, job := range jobs {
		if err == nil {
			err = q.enqueueInTurn(ctx, job, gradingQueue, job.AccountID)
		}
	}
	return err
}

// BeginGrading returns ErrNotFound unless the evaluation lacks its grade, and its version is admitted.
func (q Queries) BeginGrading(ctx context.Context, id string) error {
	return q.change(ctx, ErrNotFound, `
		UPDATE evaluations SET state = 'grading'
		WHERE id = $1 AND state IN ('queued', 'grading') AND version_id IN (SELECT id FROM versions WHERE admission = 'admitted')`, id)
}

// Conclude ends the grading of an evaluation as a worker read it. It returns ErrNotFound when
// another worker was first, or the version has changed since.
func (q Queries) Conclude(ctx context.Context, e model.Evaluation, status model.EvaluationStatus, failure string) error {
	err := q.change(ctx, ErrNotFound, `
		UPDATE evaluations SET state = $2, failure = $3 WHERE id = $1 AND state IN ('queued', 'grading')
		AND version_id IN (SELECT id FROM versions WHERE id = $4 AND epoch = $5)`,
		e.ID, string(status), failure, e.Version.ID, e.Version.Epoch)
	if err != nil || status == model.Sealed {
		return err
	}
	return q.exec(ctx, `UPDATE runs SET outdated = FALSE WHERE id = $1`, e.ID)
}
