package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
)

// WhyIncomparable says why a run's score cannot stand beside others', or returns "". It is the one
// rule for a board, local standings and gates. Cases counts those that were to run: on a board all of the
// task's, and elsewhere the selected ones.
func (r *Report) WhyIncomparable(direction Direction, cases int) string {
	switch s := r.Summary; {
	case r.GraderFailed():
		return "the grader failed"
	case r.Broken():
		return "the judge failed on every case"
	case r.Run.StoppedEarly:
		return fmt.Sprintf("incomplete: it stopped after %s, once a comparison was decided", words.Count(s.CasesRun, "case"))
	case s.CasesRun < cases:
		return fmt.Sprintf("incomplete: %d of %d cases ran", s.CasesRun, cases)
	case s.Faults > 0:
		return "incomplete: the " + WhoFailed(r.Cases) + " failed on " + words.Count(s.Faults, "case")
	case s.Score == nil:
		return "it has no score"
	case s.Dropped > 0: // or failing on the hard cases would raise the score
		return "incomplete: the score leaves out " + words.Count(s.Dropped, "case") + " on which the solution failed"
	// Counting a case as 0 is a penalty only where higher is better.
	case s.JudgeFailures > 0 && (direction == LowerIsBetter || s.ScoreSource != FromMean):
		return "incomplete: the judge failed on " + words.Count(s.JudgeFailures, "case")
	default:
		return ""
	}
}

// WhyIncomparable says why the score of local runs cannot be compared, or returns "".
func (g Group) WhyIncomparable() string {
	for _, r := range g {
		if why := r.WhyIncomparable(r.Run.Direction, r.Run.CasesSelected); why != "" {
			return why
		}
	}
	return ""
}

// IsEvidence reports whether a case's counted score may enter a comparison. It is the same rule, for one case.
func (c CaseResult) IsEvidence(direction Direction) bool {
	return c.Fault == "" && (!c.JudgeFailed() || direction != LowerIsBetter)
}

// IsEvidence is that of one of the run's cases.
func (r *Report) IsEvidence(c CaseResult) bool { return c.IsEvidence(r.Run.Direction) }

// CheckSameTask refuses a task that has another name than the report's, and other inputs for every id that the two share.
func (r *Report) CheckSameTask(name string, hashes map[string]CaseHash) error {
	changed, anySame := r.compareInputs(hashes)
	if anySame || len(changed) == 0 || name == r.Run.Task {
		return nil
	}
	return fmt.Errorf("run %s is of the task %s, whose cases have the ids of those of %s, but other questions\ncompare runs of the same task",
		r.Run.ID, r.Run.Task, name)
}

// ChangedQuestions are the shared cases whose inputs differ. If all do, the task has been reworded, and that is what is being compared.
func (r *Report) ChangedQuestions(hashes map[string]CaseHash) map[string]bool {
	changed, anySame := r.compareInputs(hashes)
	if !anySame {
		return nil
	}
	return changed
}

// compareInputs goes through the shared cases. A report has only the start of each hash.
func (r *Report) compareInputs(hashes map[string]CaseHash) (changed map[string]bool, anySame bool) {
	changed = map[string]bool{}
	for id, own := range r.CaseHashes() {
		switch other, isShared := hashes[id]; {
		case !isShared:
		case strings.HasPrefix(other.Inputs, own.Inputs):
			anySame = true
		default:
			changed[id] = true
		}
	}
	return changed, anySame
}

// HasAnswersOf reports whether two runs judged the same answers. An answer that was taken over from
// another run keeps its duration to the microsecond, and one that was made again does not.
func (r *Report) HasAnswersOf(other *Report) bool {
	if first := cmp.Or(r.Run.Origin, r.Run.ID); first == "" || first != cmp.Or(other.Run.Origin, other.Run.ID) {
		return false
	}
	durations := make(map[string]float64, len(r.Cases))
	for _, c := range r.Cases {
		durations[c.ID] = c.Duration
	}
	return !slices.ContainsFunc(other.Cases, func(c CaseResult) bool {
		duration, shared := durations[c.ID]
		return shared && duration != c.Duration
	})
}
