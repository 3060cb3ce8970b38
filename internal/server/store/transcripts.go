package store

import "context"

// Transcript is one case's conversations. Question is the start of its first message.
type Transcript struct {
	CaseID, Question string
	Bytes            int
	Trajectory       Packed
	Published        bool
}

// AddTranscript stores one, unless its case has one already. A published one takes the place of one that is not.
func (q Queries) AddTranscript(ctx context.Context, runID string, t Transcript) error {
	return q.exec(ctx, `
		INSERT INTO transcripts (run_id, case_id, bytes, question, trajectory, published) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (run_id, case_id) DO UPDATE SET bytes = excluded.bytes, question = excluded.question, trajectory = excluded.trajectory, published = TRUE
		WHERE excluded.published AND NOT transcripts.published`,
		runID, t.CaseID, t.Bytes, t.Question, []byte(t.Trajectory), t.Published)
}

// PublishTranscripts lets whoever can read a run read its transcripts too.
func (q Queries) PublishTranscripts(ctx context.Context, runID string) error {
	return q.exec(ctx, `UPDATE transcripts SET published = TRUE WHERE run_id = $1`, runID)
}

// TranscriptBytes adds up the sizes of a run's transcripts, as they were sent.
func (q Queries) TranscriptBytes(ctx context.Context, runID string) (int64, error) {
	return one(ctx, q, column[int64], `SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM transcripts WHERE run_id = $1`, runID)
}

// Transcripts lists a run's, without their trajectories.
func (q Queries) Transcripts(ctx context.Context, runID string) ([]Transcript, error) {
	return all(ctx, q, func(t *Transcript) []any { return []any{&t.CaseID, &t.Question, &t.Published} },
		`SELECT case_id, question, published FROM transcripts WHERE run_id = $1`, runID)
}

// Trajectory returns a case's trajectory.json.
func (q Queries) Trajectory(ctx context.Context, runID, caseID string) ([]byte, error) {
	return one(ctx, q, unpacked, `SELECT trajectory FROM transcripts WHERE run_id = $1 AND case_id = $2`, runID, caseID)
}

// Transcript finds a case's, without its trajectory.
func (q Queries) Transcript(ctx context.Context, runID, caseID string) (Transcript, error) {
	return one(ctx, q, func(t *Transcript) []any { return []any{&t.Bytes, &t.Published} },
		`SELECT bytes, published FROM transcripts WHERE run_id = $1 AND case_id = $2`, runID, caseID)
}
