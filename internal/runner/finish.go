package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// maxChangedFiles keeps a solution that litters every case from swelling the report.
const maxChangedFiles = 100

// finish makes the run's report from its scored cases, and saves it.
func (r *Run) finish(result *report.Report, version string, keys *redact.Keys, warn func(string)) error {
	header := r.headerWithImages()
	progress := r.journal.Progress()
	if err := r.checkAsked(len(result.Cases), warn); err != nil {
		return err
	}
	result.Provenance = header.Provenance
	result.Profile = header.Profile
	result.Machine = header.Machine
	result.SolutionName = report.Text(header.SolutionName)
	result.TrapVersion = version
	result.Run = header.Run
	if header.Run.AutoJobs && !header.ScoresOnly {
		result.Run.Jobs = min(int(r.width.widest.Load()), max(len(result.Cases), 1))
	}
	result.StartedAt = report.Timestamp(cmp.Or(header.FirstStarted, header.Started))
	result.Run.Retries += progress.Retries
	result.Run.TaskCode = filehash.Value(r.plan.TaskCode)
	if !header.Provenance.Solution.Anchored() && !header.ScoresOnly { // which has the hash of its source
		result.Run.SolutionHash = filehash.Value(r.plan.SolutionCode)
	}
	result.Run.TaskCases, result.Run.CaseHashes = hashCases(result.Cases, progress)
	result.Run.CasesSelected = 0
	if len(result.Cases) < header.Selected+header.NeverRan {
		result.Run.CasesSelected = header.Selected + header.NeverRan
	}
	r.addCrashes(result.Cases, keys)
	r.describeSpending(result, warn)
	warnOfProviders(result.Cases, progress, warn)
	if result.GraderFailed() {
		warn(r.plan.Scorer.ExplainGrader(r.Dir, result))
	}
	if changed := task.ChangedFiles(r.plan.Sources.Task, r.plan.Cases); len(changed) > 0 {
		result.Run.ChangedFiles = changed[:min(len(changed), maxChangedFiles)]
		warn("the task's files changed during the run: " + words.Some(changed) +
			"\na solution should write only to its outputs; restore them before the next run")
	}
	result.FinishedAt = report.Timestamp(time.Now())
	result.Summarize(result.Run.CasesTotal)
	r.journal.Tidy()
	if err := r.Dir.SaveReport(result); err != nil {
		return err
	}
	r.Report = result
	if i := slices.IndexFunc(result.Cases, func(c report.CaseResult) bool { return progress.Solved[c.ID].Fault == report.EnvironmentFault }); i >= 0 {
		id := result.Cases[i].ID
		warn(fmt.Sprintf("the environment of %s failed: %s", id, workspace.LastLine(r.Dir.Solution(id).Stderr())))
	}
	if i := slices.IndexFunc(result.Cases, func(c report.CaseResult) bool {
		return c.JudgeFailed() && progress.Solved[c.ID].Fault != report.EnvironmentFault
	}); i >= 0 {
		first := result.Cases[i]
		warn(fmt.Sprintf("the judge failed on %d of %d cases\non %s it %s", result.Summary.JudgeFailures,
			len(result.Cases), first.ID, r.Dir.Judge(first.ID).ExplainFailure(*first.JudgeExitCode)))
	}
	return nil
}

// checkAsked says which cases were never put to the model. With no other case, there is no run to report.
func (r *Run) checkAsked(ran int, warn func(string)) error {
	var unasked []string
	var first string
	for _, c := range r.plan.Cases {
		if why, wasNot := r.unasked.Load(c.ID); wasNot {
			unasked = append(unasked, c.ID)
			first = cmp.Or(first, why.(string))
		}
	}
	switch {
	case unasked == nil:
	case ran == 0:
		return score.Halt{Cause: Refused{Solution: r.Header.Run.Solution, CallError: report.CallError{Kind: neverAsked, Message: first}}}
	default:
		warn(fmt.Sprintf("%s could not be put to the model, and did not run (%s)\n%s", words.Count(len(unasked), "case"), words.Some(unasked), first))
	}
	return nil
}

// The last crashLines of a crash are kept, up to crashBytes, for the first mostCrashes cases.
const crashLines, crashBytes, mostCrashes = 10, 1000, 1000

// addCrashes masks the files again, as a key may have been seen only after its case, or the case be another run's.
func (r *Run) addCrashes(results []report.CaseResult, keys *redact.Keys) {
	left := mostCrashes
	for i, c := range results {
		if c.ExitCode == 0 || left == 0 {
			continue
		}
		tail := workspace.Tail(r.Dir.Solution(c.ID).Stderr(), 4*crashBytes).Text
		tail = keys.Published(strings.TrimSpace(tail))
		lines := strings.Split(tail[max(len(tail)-crashBytes, 0):], "\n")
		results[i].Crash = strings.ToValidUTF8(strings.Join(lines[max(len(lines)-crashLines, 0):], "\n"), "")
		left--
	}
}

// hashCases hashes the files that the cases were given, all together and each by itself.
func hashCases(results []report.CaseResult, progress *workspace.Progress) (all, each string) {
	given := make([]string, 0, 3*len(results))
	hashes := make([]string, len(results))
	for i, c := range results {
		hash := report.CaseHash{Inputs: progress.Solved[c.ID].Given, Expected: progress.Judged[c.ID].Given}
		given = append(given, c.ID, hash.Inputs, hash.Expected)
		hashes[i] = hash.String()
	}
	return filehash.Value(given), strings.Join(hashes, " ")
}

// warnOfProviders gives the providers' own words.
func warnOfProviders(results []report.CaseResult, progress *workspace.Progress, warn func(string)) {
	var faulty []string
	var cases []report.CaseResult
	var first *report.CallError
	for _, c := range results {
		failure := cmp.Or(progress.Solved[c.ID].CallError, progress.Judged[c.ID].CallError)
		if failure != nil && c.Fault != "" {
			faulty = append(faulty, c.ID)
			cases = append(cases, c)
			first = cmp.Or(first, failure)
		}
	}
	if first != nil {
		warn(fmt.Sprintf("the %s failed on %s (%s)\n%s", report.WhoFailed(cases), words.Count(len(faulty), "case"), words.Some(faulty), first.Message))
	}
}
