package workspace

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"

	"trapstreet/internal/report"
)

// Progress is what a journal comes to: the steps that stand.
type Progress struct {
	Solved, Judged map[string]Entry
	Graded         *Entry
	Retries        int
	Calls          map[string][]report.Call
	Carried        map[string]*report.Cost
}

// NewProgress returns the progress of a run that has done nothing yet.
func NewProgress() *Progress {
	return &Progress{
		Solved: map[string]Entry{}, Judged: map[string]Entry{}, Calls: map[string][]report.Call{},
		Carried: map[string]*report.Cost{},
	}
}

// Apply takes one more entry into account.
func (p *Progress) Apply(e Entry) {
	switch e.Event {
	case Solved:
		p.Solved[e.Case] = e
		delete(p.Judged, e.Case)
		if e.Carried != nil {
			p.Carried[e.Case] = e.Carried
		}
	case Spent:
		if e.Call != nil {
			p.Calls[e.Case] = append(p.Calls[e.Case], *e.Call)
		}
	case Judged:
		p.Judged[e.Case] = e
	case Graded:
		p.Graded = &e
	case RetrySolution:
		delete(p.Solved, e.Case)
		fallthrough
	case RetryJudge:
		delete(p.Judged, e.Case)
		p.Retries++
	case RejudgeAll:
		clear(p.Judged)
		p.Graded = nil
	}
}

// Progress reads the run's journal.
func (r RunDir) Progress() (*Progress, error) {
	file, err := os.Open(r.StatePath(journalFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	progress := NewProgress()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		// A line that a crash cut short is a step that did not finish.
		if entry := (Entry{}); json.Unmarshal(line, &entry) == nil {
			progress.Apply(entry)
		}
		if errors.Is(err, io.EOF) {
			return progress, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// Result is how a case stands, if it has an answer.
func (p *Progress) Result(caseID string) (result report.CaseResult, isSolved bool) {
	solved, isSolved := p.Solved[caseID]
	result = report.CaseResult{
		ID: caseID, ExitCode: solved.ExitCode, Duration: solved.Duration,
		Cost: report.SumCalls(p.Carried[caseID], p.Calls[caseID]),
	}
	if judged, isJudged := p.Judged[caseID]; isJudged {
		result.Metrics, result.JudgeExitCode = judged.Metrics, &judged.ExitCode
	}
	return result, isSolved
}
