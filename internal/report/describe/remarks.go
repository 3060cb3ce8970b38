package describe

import (
	"fmt"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// leastWait is the seconds of waiting that are worth a remark.
const leastWait = 0.5

// Remarks lists what a reader should know before trusting the score.
func Remarks(r *report.Report) []string {
	s := r.Summary
	var remarks []string
	add := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	switch {
	case r.GraderFailed():
		add("no score: the grader %s", JudgeExit(*r.GraderExitCode))
	case r.Broken():
		add("no score: the judge failed on every case")
	case len(r.Cases) == 0:
		add("no score: no case ran")
	case s.Score == nil && s.CasesJudged == 0:
		add("no score: the task has no judge here")
	case s.Score == nil:
		add(`no score: the judge printed no "score"`)
	case s.GraderScore != nil:
		add("the grader said %s, but the judge failed on %s; the score counts those as 0",
			words.Score(s.GraderScore), words.Count(s.JudgeFailures, "case"))
	case s.JudgeFailures > 0 && s.ScoreSource == report.FromMean:
		add("the judge failed on %s; the score counts those as 0", words.Count(s.JudgeFailures, "case"))
	case s.JudgeFailures > 0:
		add("the judge failed on %s", words.Count(s.JudgeFailures, "case"))
	}
	if counted := len(r.CountedScores()); s.ScoreSource == report.FromMean && counted < len(r.Cases) {
		add("the judge gave no score on %s; the mean leaves those out", words.Count(len(r.Cases)-counted, "case"))
	}
	if r.Run.FailedIn != "" {
		add("these are only the cases that run %.40s got wrong, so the score is no measure of the whole task", r.Run.FailedIn)
	}
	if s.Faults > 0 && s.ScoreSource == report.FromGrader {
		add("incomplete: the %s failed on %s, which the grader may have counted", report.WhoFailed(r.Cases), words.Count(s.Faults, "case"))
	} else if s.Faults > 0 {
		add("incomplete: the %s failed on %s; the score counts those as 0", report.WhoFailed(r.Cases), words.Count(s.Faults, "case"))
	}
	remarks = append(remarks, UnansweredRemarks(s.Unanswered)...)
	if doubts := Doubts(s.Doubts); doubts != "" {
		add("%s; with --extract llm:MODEL, a built-in judge has a model read those", doubts)
	}
	if s.Score != nil && s.JudgeFailures+s.Faults > 0 && r.Run.Direction == report.LowerIsBetter {
		add("lower is better here, so cases that count as 0 flatter the score")
	}
	switch {
	case r.Run.Narrowed != "":
		add("only %s: the score is their mean", r.Run.Narrowed)
	case r.Run.StoppedEarly:
		add("incomplete: it stopped after %d of the task's %s, once a comparison was decided", s.CasesRun, words.Count(s.CasesTotal, "case"))
	case s.CasesRun < s.CasesTotal:
		add("incomplete: %d of the task's %s ran", s.CasesRun, words.Count(s.CasesTotal, "case"))
	}
	for _, doubt := range verifiersDoubts {
		if r.Run.Engine == "" {
			break
		}
		if cases := slices.DeleteFunc(slices.Clone(r.Cases), func(c report.CaseResult) bool { return c.Metrics.Get(doubt.metric) == nil }); len(cases) > 0 {
			add("on %s %s", words.Count(len(cases), "case"), doubt.remark)
		}
	}
	if s.TooManySlices {
		add("there are over 10,000 tags or named scores, so they are not summed up")
	}
	if s.IntervalRough {
		add("with fewer than 30 cases, the interval may be too narrow")
	}
	if len(r.Run.ChangedFiles) > 0 {
		add("the task's files changed during the run, %s among them", r.Run.ChangedFiles[0])
	}
	if len(r.Run.Unmetered) > 0 {
		add("calls to %s may have bypassed metering", words.Some(r.Run.Unmetered))
	}
	if stale := StalePrices(r); stale != "" {
		add("%s", stale)
	}
	if s.Waited >= leastWait {
		add("the cases waited %s in all for their turn at a provider, which their times leave out", words.Seconds(s.Waited))
	}
	if r.Run.Retries > 0 {
		add("retries of failed cases: %d", r.Run.Retries)
	}
	if stopped := len(slices.DeleteFunc(slices.Clone(r.Cases), func(c report.CaseResult) bool { return c.Limit == "" })); stopped > 0 {
		add("%s passed a limit, and had only the work until then judged", words.Count(stopped, "case"))
	}
	if spent := words.Cost(s.SpentUSD, s.SpentAtLeastUSD); s.ReplayedCalls > 0 && s.CostSource == report.Declared {
		add("replayed: calls came from the cache, so this run's times are not real")
	} else if s.ReplayedCalls > 0 {
		add("replayed: %s came from the cache, so this run's times are not real; it paid %s", words.Count(s.ReplayedCalls+s.JudgeReplayedCalls, "call"), spent)
	} else if s.JudgeReplayedCalls > 0 {
		add("replayed: %s of the judge came from the cache; this run paid %s", words.Count(s.JudgeReplayedCalls, "call"), spent)
	}
	return append(remarks, outliers(r)...)
}

// verifiersDoubts are the metrics by which a verifier's score says what may be wrong with it.
var verifiersDoubts = []struct{ metric, remark string }{
	{"download_failed", "the verifier could not download something"},
	{"not_kept", "the verifier did not get all of the solution's work, so the score may be too low"},
	{"reward_unnamed", "the verifier gave several rewards, and none is the score; name one with --reward"},
	{"named_reward", "the score is the reward that --reward named"},
	// Stored reports may have this one.
	{"mean_of_rewards", `no reward is named "reward", so the score is the mean of those that there are`},
}
