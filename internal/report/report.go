// Package report defines report.json, and derives what it says: score, completeness, cost, and how two runs
// compare. A summary is always derived from the cases and never read from a file, so the terminal, the
// gates and a server agree. The package is pure, and knows nothing of files or flags.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"
)

// Format is the version of the "run" section that this build writes.
const Format = 1

// Exit codes that stand in for a step's own.
const (
	ExitCaseLimit     = 122
	ExitOutputLimit   = 123
	ExitTimeout       = 124
	ExitNotJSON       = 125
	ExitNotExecutable = 126
	ExitNotFound      = 127
)

// Direction says which way a score is better.
type Direction string

// The two directions. An empty one means HigherIsBetter.
const (
	HigherIsBetter Direction = "desc"
	LowerIsBetter  Direction = "asc"
)

// Better reports whether score a beats score b.
func (d Direction) Better(a, b float64) bool {
	if d == LowerIsBetter {
		return a < b
	}
	return a > b
}

// Report is one finished run.
type Report struct {
	Provenance     Provenance    `json:"provenance"`
	Cases          []CaseResult  `json:"cases_results"`
	GraderMetrics  jsonval.Value `json:"grader_metrics"`
	GraderExitCode *int          `json:"grader_exit_code"`
	// GraderCost is what the grader spent on models.
	GraderCost   *Cost    `json:"grader_cost,omitempty"`
	StartedAt    string   `json:"started_at_utc"`
	FinishedAt   string   `json:"finished_at_utc"`
	SolutionName Text     `json:"solution_name"`
	Profile      Profile  `json:"profile"`
	TrapVersion  string   `json:"trap_version"`
	Machine      *Machine `json:"environment"`
	// Summary is always derived; what a file says here is never read.
	Summary Summary `json:"summary"`
	// Run is empty in reports of the Python tool.
	Run RunInfo `json:"run"`
	// Decision is set in the second of two solutions that ran until one was certainly better.
	Decision *Decision `json:"decision,omitempty"`

	// source is the text that the report was parsed from, which has the keys we do not know.
	source           jsonval.Value
	hasNewProvenance bool
}

// CaseResult is the result of one case.
type CaseResult struct {
	ID            string        `json:"case_id"`
	ExitCode      int           `json:"exit_code"`
	Duration      float64       `json:"duration"`
	Metrics       jsonval.Value `json:"metrics"`
	Cost          *Cost         `json:"cost"`
	JudgeExitCode *int          `json:"judge_exit_code"`
	// JudgeCost is what the judge spent on models. It is never part of Cost.
	JudgeCost *Cost `json:"judge_cost,omitempty"`
	// Waited is the seconds that the solution was held for rate limits, which Duration leaves out.
	Waited float64 `json:"waited,omitempty"`
	// Fault is ProviderFault when a step failed after its last call to a model had, or else EnvironmentFault.
	Fault string `json:"fault,omitempty"`
	// Limit is the one that the case was stopped for, such as "20 calls".
	Limit   string   `json:"limit,omitempty"`
	Latency *Latency `json:"latency,omitempty"`
	Tags    Names    `json:"tags,omitempty"`
	// Crash is the end of the stderr of a solution that failed.
	Crash string `json:"crash,omitempty"`
}

// ProviderFault marks a case that says nothing of the solution. It counts as 0, so that faking
// one gains nothing, and the run is not complete.
const ProviderFault = "provider"

// EnvironmentFault is the same for a case whose container could not start, or ended by itself.
const EnvironmentFault = "environment"

// whoFailed names what is behind the cases' faults.
func whoFailed(cases []CaseResult) string {
	var faults []string
	for _, fault := range []string{ProviderFault, EnvironmentFault} {
		if slices.ContainsFunc(cases, func(c CaseResult) bool { return c.Fault == fault }) {
			faults = append(faults, fault)
		}
	}
	return cmp.Or(strings.Join(faults, " or the "), ProviderFault)
}

// Provenance says which code was run against which task.
type Provenance struct {
	Solution Origin `json:"solution"`
	Task     Origin `json:"task"`
}

// Origin is a folder at a commit, or else the issue that kept it from being one.
type Origin struct {
	Repo         Text `json:"repo"`
	Commit       Text `json:"commit"`
	Subdirectory Text `json:"subdirectory"`
	Issue        Text `json:"issue"`
	// Card says how the Python tool drove a solution, and CardDigest identifies that.
	Card       Card `json:"adapter,omitempty"`
	CardDigest Text `json:"adapter_digest,omitempty"`
}

// Card is a JSON object, as text.
type Card string

// MarshalJSON implements json.Marshaler.
func (c Card) MarshalJSON() ([]byte, error) { return jsonval.Value(c).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Card) UnmarshalJSON(text []byte) error {
	value, err := jsonval.Clean(text, jsonval.MaxDepth)
	if *c = ""; value.IsObject() {
		*c = Card(value)
	}
	return err
}

// Get returns one of the card's labels, or "".
func (c Card) Get(label string) string { return jsonval.Value(c).Get(label).TextOrEmpty() }

// Anchored reports whether the origin names code that can be fetched again.
func (o Origin) Anchored() bool { return o.Repo != "" && o.Commit != "" && o.Issue == "" }

// Source writes an anchored origin as a git source.
func (o Origin) Source() string {
	source := "git+" + o.Repo + "@" + o.Commit
	if o.Subdirectory != "" {
		source += "#subdirectory=" + o.Subdirectory
	}
	return string(source)
}

// Text is a string that is written as null when it is empty.
type Text string

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) {
	if t == "" {
		return []byte("null"), nil
	}
	return jsonval.Of(string(t)), nil
}

// Profile is what a solution says about itself.
type Profile struct {
	Model     Names `json:"model"`
	Framework Names `json:"framework"`
}

// Machine describes the machine of a run.
type Machine struct {
	OS          Text   `json:"os"`
	Kernel      Text   `json:"kernel"`
	Arch        Text   `json:"arch"`
	CPU         CPU    `json:"cpu"`
	MemoryBytes uint64 `json:"memory_total_bytes"`
}

// CPU describes a machine's processor.
type CPU struct {
	Model         Text `json:"model"`
	CoresPhysical int  `json:"cores_physical"`
	CoresLogical  int  `json:"cores_logical"`
}

// RunInfo records how a run was made.
type RunInfo struct {
	ID     string `json:"id"`
	Format int    `json:"format"`
	Jobs   int    `json:"jobs"`
	// CasesTotal counts the task's unskipped cases, selected or not.
	CasesTotal int `json:"cases_total"`
	// CasesSelected counts those that were to run, when the run stopped before some.
	CasesSelected int       `json:"cases_selected,omitempty"`
	Direction     Direction `json:"direction,omitempty"`
	// Task and Solution are titles for people; they identify nothing.
	Task     string `json:"task,omitempty"`
	Solution string `json:"solution,omitempty"`
	// Source is the id of the run whose answers this one took over.
	Source string `json:"source,omitempty"`
	// Origin is the first run in a chain of sources.
	Origin  string `json:"origin,omitempty"`
	Resumes int    `json:"resumes,omitempty"`
	Retries int    `json:"retries,omitempty"`
	// SolutionHash tells the runs of a solution that is not anchored from those of its other edits.
	SolutionHash string `json:"solution_hash,omitempty"`
	// TaskCode hashes the task's judge and grader, and TaskCases the files of the cases that ran.
	TaskCode  string `json:"task_code_hash,omitempty"`
	TaskCases string `json:"task_cases_hash,omitempty"`
	// CaseHashes has a CaseHash for each result, with spaces between them.
	CaseHashes string `json:"case_hashes,omitempty"`
	// ChangedFiles are the task's inputs and expected files that changed during the run.
	ChangedFiles []string `json:"changed_task_files,omitempty"`
	// PriceLists name where the prices of metered calls came from.
	PriceLists []string `json:"price_lists,omitempty"`
	// Unmetered are the providers whose calls from the solution may have bypassed the proxy,
	// and JudgeUnmetered the same for the judge and grader.
	Unmetered      []string `json:"unmetered_providers,omitempty"`
	JudgeUnmetered []string `json:"judge_unmetered_providers,omitempty"`
	// Group ties so many Repeats together; this one is number Repeat, from 1.
	Group   string `json:"group,omitempty"`
	Repeat  int    `json:"repeat,omitempty"`
	Repeats int    `json:"repeats,omitempty"`
	Shard   *Shard `json:"shard,omitempty"`
	// Variant is the run's combination of a matrix. Batch ties together so many Variants that one command ran.
	Variant  Variant `json:"variant,omitempty"`
	Batch    string  `json:"batch,omitempty"`
	Variants int     `json:"variants,omitempty"`
	// StoppedEarly is set when the run ended because a comparison was decided.
	StoppedEarly bool `json:"stopped_early,omitempty"`
	// Narrowed says which cases are left, in a report that was cut down for showing.
	Narrowed string `json:"narrowed_to,omitempty"`
	// Note is the user's label.
	Note string `json:"note,omitempty"`
	// Sandbox is "on", "offline" or "proxy-only" when the solution ran in one.
	Sandbox string `json:"sandbox,omitempty"`
	// Engine ran the cases' own environments, from these Images: their digests, by reference or by the folder they were built from.
	Engine string            `json:"engine,omitempty"`
	Images map[string]string `json:"images,omitempty"`
	// Cache is "on" or "only" when calls could be replayed.
	Cache  string `json:"cache,omitempty"`
	Limits Limits `json:"limits,omitzero"`
	// CarriedUSD is the part of the costs that the source runs paid, in a run that only scored their answers.
	CarriedUSD float64 `json:"carried_usd,omitempty"`
	// MergedShards counts the shards that the run was made from.
	MergedShards int `json:"merged_shards,omitempty"`
}

// Shard marks a run as one share of the selected cases.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Cases counts the cases of all shards together.
	Cases int `json:"cases"`
	// These hashes are equal in shards that belong together.
	Selection string `json:"selection"`
	Solution  string `json:"solution"`
	Task      string `json:"task"`
}

// JudgeFailed reports whether a judge was run and gave no verdict.
func (c CaseResult) JudgeFailed() bool { return failed(c.JudgeExitCode) }

// Score returns the score that the case's judge gave.
func (c CaseResult) Score() (float64, bool) {
	if c.JudgeFailed() {
		return 0, false
	}
	score, scored := scoreIn(c.Metrics)
	if c.Fault != "" {
		return 0, scored
	}
	return score, scored
}

// GraderFailed reports whether a grader was run and gave no result.
func (r *Report) GraderFailed() bool { return failed(r.GraderExitCode) }

// Broken reports whether the task's own code let the run down: the grader failed,
// or the judge did on every case.
func (r *Report) Broken() bool {
	return r.GraderFailed() || r.Summary.CasesRun > 0 && r.Summary.JudgeFailures == r.Summary.CasesRun
}

// Find returns the result of the case with this id.
func (r *Report) Find(id string) (CaseResult, bool) {
	for _, c := range r.Cases {
		if c.ID == id {
			return c, true
		}
	}
	return CaseResult{}, false
}

// CaseIDs lists the ids of the cases that ran.
func (r *Report) CaseIDs() []string {
	ids := make([]string, len(r.Cases))
	for i, c := range r.Cases {
		ids[i] = c.ID
	}
	return ids
}

// Timestamp formats a time as reports hold it.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.999999+00:00") }

// ParseTimestamp reads a report's time. One without a zone is in UTC.
func ParseTimestamp(text string) (time.Time, error) {
	if t, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
		return t, nil
	}
	return time.Parse(time.RFC3339, text)
}

func failed(exitCode *int) bool { return exitCode != nil && *exitCode != 0 }

func scoreIn(metrics jsonval.Value) (float64, bool) { return AsScore(metrics.Get("score")) }

// AsScore reads a number, or true or false as 1 or 0.
func AsScore(score jsonval.Value) (float64, bool) {
	switch string(score) {
	case "true":
		return 1, true
	case "false":
		return 0, true
	default:
		return score.Number()
	}
}

// CaseHash is the start of the hashes of a case's inputs and of its expected files.
type CaseHash struct{ Inputs, Expected string }

// String writes it as Run.CaseHashes holds it.
func (h CaseHash) String() string { return fmt.Sprintf("%.8s:%.8s", h.Inputs, h.Expected) }

// CaseHashes returns them by the cases' ids. Older reports have none.
func (r *Report) CaseHashes() map[string]CaseHash {
	hashes := map[string]CaseHash{}
	if written := strings.Fields(r.Run.CaseHashes); len(written) == len(r.Cases) {
		for i, c := range r.Cases {
			inputs, expected, _ := strings.Cut(written[i], ":")
			hashes[c.ID] = CaseHash{inputs, expected}
		}
	}
	return hashes
}
