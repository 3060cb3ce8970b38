package model

import (
	"cmp"
	"slices"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

const (
	// StaleAfter is how long a run that is going on may be silent. A client speaks every ten seconds.
	StaleAfter = 45 * time.Second
	// LiveLifetime is how long progress is kept after its last event.
	LiveLifetime = 7 * 24 * time.Hour
	// SiteSuffix turns a client's id for a live run into its id for the same run's answers. More may follow it, for those of a retry.
	SiteSuffix = "-site"
	// mostEarly events wait for a gap before them to be filled. Any more are not acknowledged, and so come again.
	mostEarly = 200
)

// LiveStatus is how far a live run has come.
type LiveStatus string

// The statuses of a live run. Stale is never stored.
const (
	LiveCreated   LiveStatus = "created"
	LiveRunning   LiveStatus = "running"
	LiveFinished  LiveStatus = "finished"
	LiveFailed    LiveStatus = "failed"
	LiveCancelled LiveStatus = "cancelled"
	LiveStale     LiveStatus = "stale"
)

// HasEnded is false for a stale run, which may yet go on.
func (s LiveStatus) HasEnded() bool {
	return s == LiveFinished || s == LiveFailed || s == LiveCancelled
}

// LiveRun is what a server has heard of a run on someone's machine.
type LiveRun struct {
	ID, AccountID, ClientRunID string
	LiveProgress
	Revision int64
	Context  jsonval.Value
	// Published lets anyone with its address watch it.
	Published bool
	// RunID is set once its report has been submitted.
	RunID          string
	Heard, Created time.Time
}

// StatusAt is its status, unless it has gone silent.
func (r LiveRun) StatusAt(now time.Time) LiveStatus {
	if !r.Status.HasEnded() && now.Sub(r.Heard) > StaleAfter {
		return LiveStale
	}
	return r.Status
}

// LiveProgress is what a run's events come to, but for its cases. Databases hold it as JSON, so its keys are fixed.
type LiveProgress struct {
	// Generation rises with each checkpoint, the last of which had this id. Acked is the highest number in it with no gap below.
	Generation int64   `json:"generation"`
	Checkpoint string  `json:"checkpoint,omitempty"`
	Acked      int64   `json:"acked"`
	Early      []Event `json:"early,omitempty"`

	Status LiveStatus `json:"status"`
	// CasesDone is the client's own count, as of its last checkpoint or its end.
	CasesDone  int `json:"cases_done"`
	CasesTotal int `json:"cases_total"`
	// Began is when it was last started or resumed, by the client's clock.
	Began time.Time `json:"began,omitzero"`
	// Score is that of the whole run.
	Score *float64 `json:"score,omitempty"`
}

// LiveCase is a case that has ended, at a time by the client's clock.
type LiveCase struct {
	Ordinal        int
	IsError        bool
	Score, CostUSD *float64
	Seconds        float64
	// Replayed is set for one that came with no time, as that would not be a real one.
	Replayed bool
	Ended    time.Time
}

// Take applies events of its generation, each once and in their order, however they arrive. It returns the cases that have ended.
func (p *LiveProgress) Take(events []Event) (ended []LiveCase) {
	waiting := slices.Concat(p.Early, events)
	slices.SortStableFunc(waiting, func(a, b Event) int { return cmp.Compare(a.Seq, b.Seq) })
	p.Early = nil
	for _, e := range slices.CompactFunc(waiting, func(a, b Event) bool { return a.Seq == b.Seq }) {
		switch {
		case e.Seq == p.Acked+1:
			p.Acked++
			ended = append(ended, p.apply(e)...)
		case e.Seq > p.Acked && len(p.Early) < mostEarly:
			p.Early = append(p.Early, e)
		}
	}
	return ended
}

func (p *LiveProgress) apply(e Event) []LiveCase {
	at, _ := report.ParseTimestamp(e.At)
	said := e.Payload
	p.CasesDone = *cmp.Or(said.CasesDone, &p.CasesDone)
	p.CasesTotal = *cmp.Or(said.CasesTotal, &p.CasesTotal)
	if p.Status == LiveCreated {
		p.Status = LiveRunning
	}
	switch e.Type {
	case RunStarted:
		p.Status, p.Began, p.Score = LiveRunning, at, nil
	case CaseFinished:
		return []LiveCase{{
			Ordinal: said.Ordinal, IsError: said.Verdict == VerdictError, Score: said.Score, CostUSD: said.CostUSD,
			Seconds: valueOf(said.DurationMS) / 1000, Replayed: said.DurationMS == nil, Ended: at,
		}}
	case GraderFinished:
		p.Score = said.Score
	case RunFinished:
		p.Status, p.Score = LiveFinished, cmp.Or(said.Score, p.Score)
	case RunFailed:
		p.Status = LiveFailed
	case RunCancelled:
		p.Status = LiveCancelled
	}
	return nil
}

// TimeLeft goes by the pace since the run last began. It is 0 where that is not known.
func (p LiveProgress) TimeLeft(cases []LiveCase) time.Duration {
	since, last := 0, p.Began
	for _, c := range cases {
		if c.Ended.After(p.Began) {
			since++
		}
		if c.Ended.After(last) {
			last = c.Ended
		}
	}
	if since == 0 || p.Began.IsZero() {
		return 0
	}
	left := max(p.CasesTotal-max(len(cases), p.CasesDone), 0)
	return time.Duration(min(float64(last.Sub(p.Began))/float64(since)*float64(left), 1e18))
}

// LiveView is a live run as its page shows it.
type LiveView struct {
	LiveRun
	Account string
	// Report has its cases so far under their ordinals, and what its context says.
	Report *report.Report
	// Task is the one that the run is of, if the reader can see that.
	Task Task
	Done int
	Left time.Duration
	// HidesScore is set until a run on hidden answers has finished.
	HidesScore bool
	// GradingID is that of the evaluation which gets its answers.
	GradingID string
	// Successor is the run that takes the place of its page: its report's, or that evaluation once it has all the answers.
	Successor string
}
