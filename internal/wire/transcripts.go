package wire

import "encoding/json"

// Limits on transcripts: one case's, a request's, and all of a run's.
const (
	MaxTranscriptBytes      = 16 << 20
	MaxTranscriptBatchBytes = 32 << 20
	MaxRunTranscriptBytes   = 256 << 20
)

// Transcripts are the conversations of some cases of a run.
type Transcripts struct {
	Transcripts []Transcript `json:"transcripts"`
	Private     bool         `json:"private,omitempty" doc:"Refuse them if the task is public"`
}

// Transcript is one case's.
type Transcript struct {
	CaseID     string          `json:"case_id"`
	Trajectory json.RawMessage `json:"trajectory" doc:"The solution's trajectory.json"`
}

// TranscriptsReceipt says how many were taken.
type TranscriptsReceipt struct {
	Accepted int `json:"accepted"`
}
