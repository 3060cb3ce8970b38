package workspace

import (
	"encoding/json"
	"os"
	"path/filepath"

	"trapstreet/internal/base/paths"
)

const sessionFile = "live.json"

// Session ties a run to the server that it is sent to while it lasts. There is no queue: what
// the server lacks is derived from the journal. The first three keys are the Python tool's.
type Session struct {
	ClientRunID string `json:"client_run_id"`
	Server      string `json:"server"`
	// UserID is empty until the server has answered.
	UserID string `json:"user_id"`
	// TokenHash then tells whether a later command is the same user's.
	TokenHash string `json:"token_hash,omitempty"`
	// Progress and Answers say what is sent. Sent is set while the server has all of that.
	Progress bool `json:"progress"`
	Answers  bool `json:"answers"`
	Sent     bool `json:"sent"`
}

// Session is empty for a run that was never sent anywhere while it lasted.
func (r RunDir) Session() (s Session) {
	if r.Dir == "" || r.readState(sessionFile, &s) == nil {
		return s
	}
	pythons := filepath.Join(r.Dir, "live")
	if json.Unmarshal([]byte(Head(pythons+"/session.json", 1<<20).Text), &s) != nil {
		return Session{}
	}
	s.Progress, s.Answers = true, paths.Exists(pythons+"/grading.json")
	return s
}

// SaveSession replaces it.
func (r RunDir) SaveSession(s Session) error {
	if err := os.MkdirAll(r.StatePath(""), 0o777); err != nil {
		return err
	}
	return r.writeState(sessionFile, s)
}

// SessionOfAnswers is the run's own, or else that of the run whose answers it took over.
func (r FinishedRun) SessionOfAnswers() Session {
	if own := r.Session(); own.ClientRunID != "" || !IsRunID(r.Report.Run.Origin) {
		return own
	}
	return RunDir{Dir: filepath.Join(filepath.Dir(r.Dir), r.Report.Run.Origin)}.Session()
}
