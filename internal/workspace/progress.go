package workspace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
)

// Progress is what a journal comes to: the steps that stand.
type Progress struct {
	Solved, Judged map[string]Entry
	Graded         *Entry
	// Retries counts the steps that were redone.
	Retries int
	// Solving is what the solution has spent on each case, and Judging what its judge has.
	// The grader's spending is under no case's id.
	Solving, Judging map[string]*Spending

	// failedByItself has the steps that are being retried after a failure of their own, and not of a provider's.
	failedByItself map[retry]bool
}

type retry struct {
	event  Event
	caseID string
}

// Spending is what all attempts at one step have cost.
type Spending struct {
	Calls []report.Call
	// Carried is the cost that it had in another run.
	Carried *report.Cost
}

// Cost sums it up. It is nil where nothing was spent.
func (s *Spending) Cost() *report.Cost {
	if s == nil {
		return nil
	}
	return report.SumCalls(s.Carried, s.Calls)
}

func spendingOf(byCase map[string]*Spending, caseID string) *Spending {
	if byCase[caseID] == nil {
		byCase[caseID] = &Spending{}
	}
	return byCase[caseID]
}

// remove drops the earlier record of a call, which is among the latest.
func (s *Spending) remove(id string) {
	for i := len(s.Calls) - 1; i >= 0 && id != ""; i-- {
		if s.Calls[i].ID == id {
			s.Calls = slices.Delete(s.Calls, i, i+1)
			return
		}
	}
}

// NewProgress returns the progress of a run that has done nothing yet.
func NewProgress() *Progress {
	return &Progress{
		Solved: map[string]Entry{}, Judged: map[string]Entry{}, Solving: map[string]*Spending{}, Judging: map[string]*Spending{},
		failedByItself: map[retry]bool{},
	}
}

// Apply takes one more entry into account.
func (p *Progress) Apply(e Entry) {
	switch e.Event {
	case Solved:
		p.Solved[e.Case] = e
		delete(p.Judged, e.Case)
		delete(p.failedByItself, retry{RetrySolution, e.Case})
		if e.Carried != nil {
			spendingOf(p.Solving, e.Case).Carried = e.Carried
		}
	case Spent, Judging, Voided:
		p.applyCall(e)
	case Judged:
		if _, solved := p.Solved[e.Case]; !solved { // the answer was taken back while it was judged
			break
		}
		p.Judged[e.Case] = e
		delete(p.failedByItself, retry{RetryJudge, e.Case})
		if e.Carried != nil {
			spendingOf(p.Judging, e.Case).Carried = e.Carried
		}
	case Redacted:
		if solved, ok := p.Solved[e.Case]; ok {
			solved.HoldsKey, solved.WasMasked = false, true
			p.Solved[e.Case] = solved
		}
	case SolutionNotRun:
		delete(p.Solved, e.Case)
		fallthrough
	case JudgeNotRun:
		delete(p.Judged, e.Case)
	case Graded:
		p.Graded = &e
	case GraderNotRun:
		p.Graded = nil
	case RetrySolution:
		p.failedByItself[retry{RetrySolution, e.Case}] = p.Solved[e.Case].failedByItself()
		delete(p.Solved, e.Case)
		fallthrough
	case RetryJudge:
		p.failedByItself[retry{RetryJudge, e.Case}] = p.Judged[e.Case].failedByItself()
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

func (p *Progress) applyCall(e Entry) {
	if e.Call == nil {
		return
	}
	for event, byCase := range map[Event]map[string]*Spending{Spent: p.Solving, Judging: p.Judging} {
		if spending := byCase[e.Case]; spending != nil {
			spending.remove(e.Call.ID)
		}
		if e.Event == event {
			spending := spendingOf(byCase, e.Case)
			spending.Calls = append(spending.Calls, *e.Call)
		}
	}
}

// Spent sums up the costs so far, on all cases whether they have finished or not.
func (p *Progress) Spent() report.Summary {
	r := report.Report{}
	for _, spending := range p.Solving {
		r.Cases = append(r.Cases, report.CaseResult{Cost: spending.Cost()})
	}
	for _, spending := range p.Judging {
		r.Cases = append(r.Cases, report.CaseResult{JudgeCost: spending.Cost()})
	}
	r.Summarize(0)
	return r.Summary
}

// Result is how a case stands, if it has an answer. Where 1 is full marks, a case that has them has lost
// nothing by its solution's calls. Trouble with a judge's calls may have raised a score as well as lowered it.
func (p *Progress) Result(caseID string, hasPassMark bool) (result report.CaseResult, isSolved bool) {
	solved, isSolved := p.Solved[caseID]
	result = report.CaseResult{
		ID: caseID, ExitCode: solved.ExitCode, Duration: solved.Duration,
		Cost: p.Solving[caseID].Cost(), JudgeCost: p.Judging[caseID].Cost(), Waited: solved.Waited,
		Limit: solved.Limit, Latency: solved.Latency,
	}
	judged, isJudged := p.Judged[caseID]
	if isJudged {
		result.Metrics = judged.Metrics
		result.JudgeExitCode = &judged.ExitCode
	}
	if result.Outcome(hasPassMark) == report.Passed {
		solved.CallError = nil
		solved.Unanswered = ""
	}
	result.Fault = cmp.Or(solved.fault(), judged.fault())
	if result.Fault == "" {
		result.Unanswered = solved.Unanswered
	}
	return result, isSolved
}

func (e Entry) failedByItself() bool { return e.ExitCode != 0 && e.CallError == nil }

func (e Entry) fault() string {
	if e.CallError != nil && !slices.Contains([]string{report.EnvironmentFault, report.ServiceFault, report.UserFault}, e.Fault) {
		return report.ProviderFault
	}
	return e.Fault
}

// SoFar makes a report of the cases that an unfinished run has done. It reads the judge's output with head.
func (r RunDir) SoFar(head func(path string, limit int64) Excerpt) (*report.Report, error) {
	header, errHeader := r.Header()
	plan, errPlan := r.PlanRecord()
	progress, errProgress := r.Progress()
	if cmp.Or(errHeader, errPlan, errProgress) != nil {
		return nil, fmt.Errorf("run %s was stopped before it had recorded anything", r.ID)
	}
	partial := header.Report()
	var hashes []string
	for _, id := range plan.Cases {
		solved, isSolved := progress.Solved[id]
		judged, isJudged := progress.Judged[id]
		if !isSolved || !isJudged && header.HasJudge || !config.ValidID(id) {
			continue
		}
		hashes = append(hashes, report.CaseHash{Inputs: solved.Given, Expected: judged.Given}.String())
		if isJudged {
			judged.Metrics, _ = jsonval.Clean([]byte(head(r.Judge(id).Stdout(), judged.StdoutBytes).Text), jsonval.MaxDepth)
			progress.Judged[id] = judged
		}
		c, _ := progress.Result(id, header.Run.Direction != report.LowerIsBetter)
		c.Tags = plan.Tags[id]
		partial.Cases = append(partial.Cases, c)
	}
	partial.Run.CaseHashes = strings.Join(hashes, " ")
	partial.Summarize(header.Run.CasesTotal)
	return partial, nil
}

// MaskedAnswers lists the cases in whose answers a key has been masked.
func (p *Progress) MaskedAnswers() (ids []string) {
	for id, solved := range p.Solved {
		if solved.WasMasked {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
