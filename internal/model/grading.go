package model

import (
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
)

// Admission is how far a version is on its way to being graded on site. It starts empty.
type Admission string

// The steps of admission.
const (
	Checking Admission = "checking"
	Refused  Admission = "refused"
	Admitted Admission = "admitted"
)

// HasHiddenAnswers reports whether the version's judge and expected files are its owner's secret.
func (v Version) HasHiddenAnswers() bool { return v.Overlay != "" || v.AwaitsAnswers }

// WhyClosed says why a version of a task takes no runs, or returns "".
func (v Version) WhyClosed(t Task) string {
	switch {
	case t.Archived:
		return "this task is archived, and takes no runs"
	case v.AwaitsAnswers:
		return "this version has not been given its hidden answers yet, and takes no runs until it has and is admitted"
	case v.HasHiddenAnswers() && v.Admission == Checking:
		return "this version is not admitted yet, and takes no runs until a worker has checked it"
	case v.HasHiddenAnswers() && v.Admission != Admitted:
		return "this version is not admitted for grading on site, and takes no runs until an administrator has admitted it"
	default:
		return ""
	}
}

// Finding is something that a check of a task found.
type Finding struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	Remedy   string `json:"remedy"`
	// Refuses is set for one that keeps a version from being admitted.
	Refuses bool `json:"refuses,omitempty"`
}

// AnyRefuses reports whether a version with these findings would be refused.
func AnyRefuses(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Refuses })
}

// Exposures finds what undoes a version's hidden answers.
func (c Content) Exposures() (found []Finding) {
	if c.ExpectedFiles > 0 {
		found = append(found, Finding{
			Severity: "warning", Code: "answers-in-repository",
			Message: "the task's repository holds " + words.Count(c.ExpectedFiles, "expected file") + ", which every entrant can read",
			Remedy:  "if those are the answers, publish the task in a repository whose history never held them",
		})
	}
	if c.HasJudge {
		found = append(found, Finding{
			Severity: "warning", Code: "judge-in-repository",
			Message: "the public traptask.yaml names a judge or has checks, which every entrant can read and run",
			Remedy:  "remove judge, checks and grader there, and register that commit",
		})
	}
	return found
}

// PendingVersion is a version as an administrator's queue shows it.
type PendingVersion struct {
	Task     Task
	Version  Version
	Findings []Finding
}

// EvaluationStatus is how far an evaluation has come.
type EvaluationStatus string

// The statuses of an evaluation.
const (
	Answering EvaluationStatus = "answering"
	Queued    EvaluationStatus = "queued"
	Grading   EvaluationStatus = "grading"
	Graded    EvaluationStatus = "graded"
	Failed    EvaluationStatus = "failed"

	// A run on site is Entered and Running before it is Queued. One that is broken is Stopped before any hidden case.
	Entered EvaluationStatus = "entered"
	Running EvaluationStatus = "running"
	Stopped EvaluationStatus = "stopped"
	// A final that has its grade is Sealed until all have.
	Sealed EvaluationStatus = "sealed"
)

// HasEnded reports whether no worker has anything left to do.
func (s EvaluationStatus) HasEnded() bool { return s == Graded || s == Failed || s == Stopped }

// Evaluation is a run whose answers the server grades. One that it also runs is an entry, or a final.
type Evaluation struct {
	Kind rank.Kind
	// Spent is what its finished cases have cost, and Chosen is when its sender last picked it for the final.
	Spent  Money
	Chosen time.Time

	ID, AccountID, Account string
	Task                   Task
	Version                Version
	Header                 EvaluationHeader
	Status                 EvaluationStatus
	Answered               int
	Bytes                  int64
	// Personal is set until its sender publishes it. Published is set if its task was public then.
	Personal, Published bool
	ClientRunID         string
	Context             jsonval.Value
	// Claimed is the highest ordinal that has been handed out.
	Claimed int
	// Failure may quote the task's private code, so it is not for the submitter, unless the run is Stopped.
	Failure string
	Created time.Time
}

// CanBeRetried also holds for a final that was stopped, as its sender cannot enter again.
func (e Evaluation) CanBeRetried() bool {
	return e.Status == Failed || e.Status == Stopped && e.Kind == rank.Final
}

// EvaluationHeader is what a submitter says of a run.
type EvaluationHeader struct {
	Provenance   report.Provenance `json:"provenance"`
	SolutionName report.Text       `json:"solution_name"`
	Profile      report.Profile    `json:"profile"`
	Sandbox      string            `json:"sandbox,omitempty"`
	Variant      report.Variant    `json:"variant,omitempty"`
	Note         string            `json:"note,omitempty"`
	SolutionHash string            `json:"solution_hash,omitempty"`

	// The server sets these for a run on site. Digest is one of SiteRuns.Digests.
	Launch      *Launch `json:"launch,omitempty"`
	Digest      string  `json:"digest,omitempty"`
	HiddenCases bool    `json:"hidden_cases,omitempty"`
}

// LeaseTime is how long a case that was handed out is not handed out again.
const LeaseTime = 30 * time.Minute

// Lease is a case that has been handed out, this many times.
type Lease struct {
	CaseID              string
	Ordinal, Generation int
	Began               time.Time
}

// Overlay is the private files of a version, by their paths in the task's folder.
type Overlay struct {
	Files      map[string][]byte `json:"files" doc:"Paths to base64"`
	Executable []string          `json:"executable,omitempty"`
}

// Unfetched finds the parts of a task that a server cannot fetch, and so cannot grade with, and the cases that it leaves out.
func (c Content) Unfetched() (found []Finding) {
	const remedy = "tp run fetches them, but this server cannot grade the task; for that, commit them as ordinary files"
	if len(c.Submodules) > 0 {
		found = append(found, Finding{Severity: "warning", Code: "submodule", Message: "the task has submodules: " + words.Some(c.Submodules), Remedy: remedy})
	}
	for _, leftOut := range c.LeftOut {
		message, remedy, _ := strings.Cut(leftOut, "\n")
		found = append(found, Finding{Severity: "warning", Code: "odd-file", Message: message, Remedy: remedy})
	}
	if len(c.InLFS) > 0 {
		found = append(found, Finding{Severity: "warning", Code: "git-lfs", Message: "the task keeps files in Git LFS, such as " + words.Some(c.InLFS), Remedy: remedy})
	}
	return found
}
