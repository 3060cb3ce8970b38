package report

import "cmp"

// Answer is what a solution left for one case, away from its run's folder: on its way to a server,
// stored there, or handed to a worker. Databases hold it as JSON, so its keys are fixed.
type Answer struct {
	CaseID   string            `json:"case_id"`
	Stdout   string            `json:"stdout"`
	Files    map[string][]byte `json:"files,omitempty"`
	ExitCode int               `json:"exit_code"`
	Duration float64           `json:"duration"`
	CostUSD  *float64          `json:"cost_usd,omitempty"`
	// CostAtLeastUSD takes the place of CostUSD when the cost is not known in full.
	CostAtLeastUSD *float64 `json:"cost_at_least_usd,omitempty"`
	// Replayed is set when calls came from the cache, so that Duration is not a real one.
	Replayed bool `json:"replayed,omitempty"`
	// RawStdout follows Stdout. It holds what JSON text cannot.
	RawStdout  []byte     `json:"raw_stdout,omitempty"`
	Executable []string   `json:"executable,omitempty"`
	Crash      string     `json:"crash,omitempty"`
	Unanswered Unanswered `json:"unanswered,omitempty"`
}

// AnswerOf is what the report knows of a case's answer: all but its stdout and files.
func (r *Report) AnswerOf(c CaseResult) Answer {
	a := Answer{CaseID: c.ID, ExitCode: c.ExitCode, Duration: c.Duration, Replayed: c.WasReplayed(), Crash: c.Crash, Unanswered: c.Unanswered}
	switch usd, source, whole := c.Dollars(); {
	case source == Unknown:
	case whole && !r.Run.missesCalls(source):
		a.CostUSD = &usd
	default:
		a.CostAtLeastUSD = &usd
	}
	return a
}

// Result is the case's result before any judge has seen it.
func (a Answer) Result() CaseResult {
	result := CaseResult{ID: a.CaseID, ExitCode: a.ExitCode, Duration: a.Duration, Crash: a.Crash, Unanswered: a.Unanswered}
	if a.CostUSD != nil {
		result.Cost = &Cost{ByModel: []ModelCost{}, Spend: Spend{USD: a.CostUSD}, Declared: true}
	} else if a.CostAtLeastUSD != nil {
		result.Cost = &Cost{ByModel: []ModelCost{{Spend: Spend{USD: a.CostAtLeastUSD}}}, PartialCalls: 1, Declared: true}
	}
	if a.Replayed { // how many calls is not known here
		result.Cost = cmp.Or(result.Cost, &Cost{ByModel: []ModelCost{}, Declared: true})
		result.Cost.ReplayedCalls = 1
	}
	return result
}

// Size is the bytes of the answer's stdout, and of its files with their names.
func (a Answer) Size() int64 {
	size := len(a.Stdout) + len(a.RawStdout)
	for name, content := range a.Files {
		size += len(name) + len(content)
	}
	return int64(size)
}
