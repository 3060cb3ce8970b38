package workspace

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
)

// State is how far a run has come.
type State string

// The states. Complete, Incomplete and Broken runs have finished.
const (
	Running     State = "running"
	Interrupted State = "interrupted"
	Complete    State = "complete"
	Incomplete  State = "incomplete"
	Broken      State = "broken"
	Unreadable  State = "unreadable"
)

// Status is a run at a glance.
type Status struct {
	ID        string      `json:"id"`
	Key       string      `json:"solution_key"`
	Solution  string      `json:"solution"`
	Task      string      `json:"task"`
	State     State       `json:"state"`
	Started   time.Time   `json:"started_at"`
	CasesDone int         `json:"cases_done"`
	Cases     int         `json:"cases_total"`
	Score     *float64    `json:"score"`
	Interval  *[2]float64 `json:"interval"`
	CostUSD   *float64    `json:"cost_usd"`
	// CostAtLeastUSD is the known part of a cost that is not known in full.
	CostAtLeastUSD *float64                `json:"cost_at_least_usd,omitempty"`
	JudgeCostUSD   *float64                `json:"judge_cost_usd,omitempty"`
	Unanswered     report.UnansweredCounts `json:"unanswered,omitzero"`
	// Replayed is set when some of the solution's calls came from the cache.
	Replayed    bool           `json:"replayed,omitempty"`
	Dir         string         `json:"path"`
	Note        string         `json:"note,omitempty"`
	Variant     report.Variant `json:"variant,omitempty"`
	Suite       *report.Suite  `json:"suite,omitempty"`
	Commit      string         `json:"commit,omitempty"`
	Uncommitted bool           `json:"uncommitted,omitempty"`
	// Changed names the solution's files that differ from those of the run before.
	Changed []string `json:"changed_files,omitempty"`
	// Source is the run whose answers, with their cost, a finished run took over.
	Source string `json:"source,omitempty"`

	// Experiment is the same for runs that were started together, and Group for the repeats of one solution.
	Experiment string `json:"-"`
	Group      string `json:"-"`
	Repeat     int    `json:"-"`
	// TaskPlace is the task's folder or git source, where that is known.
	TaskPlace string `json:"-"`

	// asMeant is "subset" or "decided" for a run that is Incomplete only because it was asked to leave cases out.
	asMeant string
}

// SolutionFolder is the name of the solution's folder, as far as the key keeps it.
func (r RunDir) SolutionFolder() string { return r.Key[:max(strings.LastIndexByte(r.Key, '-'), 0)] }

// Status reads what a listing shows of the run.
func (r RunDir) Status() Status {
	header := r.glance()
	s := Status{
		ID: r.ID, Key: r.Key, Task: r.Alias, Dir: r.Dir, Started: header.started, State: Interrupted,
		Solution: cmp.Or(header.solution, r.SolutionFolder()), Cases: header.selected,
		Note: header.note, Variant: header.variant, Suite: header.suite, Changed: header.changed,
		Commit: header.commit, Uncommitted: header.uncommitted,
		Experiment: cmp.Or(header.experiment, filepath.Join(r.Key, r.Alias, cmp.Or(header.batch, header.group, r.ID))),
		Group:      filepath.Join(r.Key, r.Alias, cmp.Or(header.group, r.ID)), Repeat: header.repeat, TaskPlace: header.taskPlace,
	}
	if ended := r.ending(); ended != nil {
		s.describe(ended)
		return s
	}
	if r.Finished() {
		s.State = Unreadable
		if finished, err := r.Report(); err == nil {
			s.describe(finished)
		}
		return s
	}
	if r.Running() {
		s.State = Running
	}
	if progress, err := r.Progress(); err == nil {
		s.CasesDone = len(progress.Solved)
		s.describeCost(progress.Spent())
	}
	return s
}

func (s *Status) describe(r *report.Report) {
	s.Solution = s.Variant.Title(cmp.Or(string(r.SolutionName), s.Solution))
	s.CasesDone, s.Cases = r.Summary.CasesRun, r.Summary.CasesTotal
	s.Score, s.Interval = r.Summary.Score, r.Summary.Interval
	s.Unanswered = r.Summary.Unanswered
	s.Source = r.Run.Source
	s.describeCost(r.Summary)
	switch {
	case r.Broken():
		s.State = Broken
	case r.Summary.Complete:
		s.State = Complete
	default:
		s.State = Incomplete
	}
	switch {
	case s.State != Incomplete || s.CasesDone == s.Cases || r.Summary.Faults+r.Summary.JudgeFailures > 0:
	case r.Run.StoppedEarly:
		s.asMeant = "decided"
	case r.Run.CasesSelected == 0:
		s.asMeant = "subset"
	}
}

// DescribeCommit is empty for a run outside git.
func (s Status) DescribeCommit() string {
	if s.Uncommitted {
		return gitsrc.Short(s.Commit) + " with edits"
	}
	return gitsrc.Short(s.Commit)
}

// DescribeState is the state for people, and says whether it should worry them.
func (s Status) DescribeState() (text string, isTrouble bool) {
	return cmp.Or(s.asMeant, string(s.State)), s.asMeant == "" && s.State != Complete
}

func (s *Status) describeCost(summary report.Summary) {
	s.CostUSD = summary.CostUSD
	s.CostAtLeastUSD = summary.CostAtLeastUSD
	s.JudgeCostUSD = summary.JudgeCostUSD
	s.Replayed = summary.ReplayedCalls > 0
}
