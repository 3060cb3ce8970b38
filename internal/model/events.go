package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// MostLiveCases is how many cases a live run may have.
const MostLiveCases = 100_000

// EventType is what has happened in a live run.
type EventType string

// The types that change how a run stands. The others only show that it is alive.
const (
	RunStarted     EventType = "run_started"
	CaseFinished   EventType = "case_finished"
	GraderFinished EventType = "grader_finished"
	RunFinished    EventType = "run_finished"
	RunFailed      EventType = "run_failed"
	RunCancelled   EventType = "run_cancelled"
	Heartbeat      EventType = "heartbeat"
)

// payloadKeys are all that an event of each type may say, so that none can carry a question or an answer.
var payloadKeys = map[EventType]string{
	RunStarted:       "cases_total",
	"case_started":   "ordinal",
	"judge_started":  "ordinal",
	"judge_finished": "ordinal judge_exit_code score",
	CaseFinished:     "ordinal verdict score duration_ms cost_usd",
	"grader_started": "",
	GraderFinished:   "exit_code score",
	RunFinished:      "exit_code cases_done cases_total score cost_usd",
	RunFailed:        "error_code cases_done",
	RunCancelled:     "error_code cases_done",
	Heartbeat:        "ordinal",
}

// The verdicts on a case. One with a part of the marks has none.
const (
	VerdictPassed = "passed"
	VerdictFailed = "failed"
	VerdictError  = "error"
)

// Event is one message about a live run.
type Event struct {
	ID         string    `json:"event_id"`
	Seq        int64     `json:"client_seq" doc:"Counts from 1 in each generation"`
	Generation int64     `json:"producer_generation"`
	Type       EventType `json:"type"`
	Payload    Payload   `json:"payload"`
	At         string    `json:"client_occurred_at"`
}

// Payload is what an event says.
type Payload struct {
	Ordinal       int      `json:"ordinal,omitempty" doc:"Stands for a case, from 1"`
	CasesDone     *int     `json:"cases_done,omitempty"`
	CasesTotal    *int     `json:"cases_total,omitempty"`
	Verdict       string   `json:"verdict,omitempty" enum:"passed,failed,error"`
	Score         *float64 `json:"score,omitempty"`
	DurationMS    *float64 `json:"duration_ms,omitempty"`
	CostUSD       *float64 `json:"cost_usd,omitempty"`
	ExitCode      *int     `json:"exit_code,omitempty"`
	JudgeExitCode *int     `json:"judge_exit_code,omitempty"`
	ErrorCode     string   `json:"error_code,omitempty"`
}

// UnmarshalJSON refuses other keys.
func (p *Payload) UnmarshalJSON(text []byte) error {
	type plain Payload
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*plain)(p))
}

// Check finds what is wrong with an event by itself.
func (e Event) Check() error {
	keys, isKnown := payloadKeys[e.Type]
	if !isKnown {
		return fmt.Errorf("%.40q is not a type of event", e.Type)
	}
	for key := range jsonval.Of(e.Payload).Members() {
		if !slices.Contains(strings.Fields(keys), key) {
			return fmt.Errorf("%s has no %s in its payload", e.Type, key)
		}
	}
	p := e.Payload
	_, errTime := report.ParseTimestamp(e.At)
	switch {
	case e.Seq < 1 || e.Generation < 1:
		return fmt.Errorf("the client_seq and producer_generation of %s count from 1", e.Type)
	case len(e.ID) > 300 || len(p.ErrorCode) > 40:
		return fmt.Errorf("the event_id or error_code of %s is too long", e.Type)
	case e.At != "" && (errTime != nil || len(e.At) > 40):
		return fmt.Errorf("the client_occurred_at of %s must be a time, such as 2026-05-09T13:30:00+00:00", e.Type)
	case !IsCaseCount(p.Ordinal) || e.Type == CaseFinished && p.Ordinal == 0:
		return fmt.Errorf("the ordinal of %s must be from 1 to 100,000", e.Type)
	case !IsCaseCount(valueOf(p.CasesDone)) || !IsCaseCount(valueOf(p.CasesTotal)):
		return fmt.Errorf("the counts of cases in %s must be from 0 to 100,000", e.Type)
	case !slices.Contains([]string{"", VerdictPassed, VerdictFailed, VerdictError}, p.Verdict):
		return fmt.Errorf("%.40q is not a verdict", p.Verdict)
	case valueOf(p.DurationMS) < 0 || valueOf(p.DurationMS) > 1e12 || valueOf(p.CostUSD) < 0 || valueOf(p.CostUSD) > 1e6:
		return fmt.Errorf("%s has a duration_ms or a cost_usd that is negative, or over the limit", e.Type)
	}
	return nil
}

// IsCaseCount reports whether a number of cases is one that a live run can have.
func IsCaseCount(count int) bool { return count >= 0 && count <= MostLiveCases }

func valueOf[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }
