package report

import (
	"fmt"
	"strings"
)

// RunInfo records how a run was made.
type RunInfo struct {
	ID     string `json:"id"`
	Format int    `json:"format"`
	// Jobs is how many cases ran at a time. With AutoJobs it is the most that did.
	Jobs     int  `json:"jobs"`
	AutoJobs bool `json:"auto_jobs,omitempty"`
	// CasesTotal counts the task's unskipped cases, selected or not.
	CasesTotal int `json:"cases_total"`
	// HiddenCases is set by a server that has run the solution on cases which its author cannot see.
	HiddenCases bool `json:"hidden_cases,omitempty"`
	// CasesSelected counts those that were to run, when the run stopped before some.
	CasesSelected int `json:"cases_selected,omitempty"`
	// CasesUnsupported counts the selected ones that were skipped, as they cannot run on this machine.
	CasesUnsupported int       `json:"cases_unsupported,omitempty"`
	Direction        Direction `json:"direction,omitempty"`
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
	// Group ties repeats together. This one is number Repeat of Repeats, from 1.
	Group   string `json:"group,omitempty"`
	Repeat  int    `json:"repeat,omitempty"`
	Repeats int    `json:"repeats,omitempty"`
	Shard   *Shard `json:"shard,omitempty"`
	// Variant is the run's combination of a matrix. Batch ties together those that one command ran, and Variants counts them.
	Variant  Variant `json:"variant,omitempty"`
	Batch    string  `json:"batch,omitempty"`
	Variants int     `json:"variants,omitempty"`
	// Experiment is shared by all the runs of a command that made several.
	Experiment string `json:"experiment,omitempty"`
	// Suite is set when the command ran several tasks.
	Suite *Suite `json:"suite,omitempty"`
	// StoppedEarly is set when the run ended because a comparison was decided.
	StoppedEarly bool `json:"stopped_early,omitempty"`
	// FailedIn is set when the cases are those that the run with this id got wrong.
	FailedIn string `json:"failed_in,omitempty"`
	// Narrowed says which cases are left, in a report that was cut down for showing.
	Narrowed string `json:"narrowed_to,omitempty"`
	// Note is the user's label.
	Note string `json:"note,omitempty"`
	// UserModel played the user, in the cases that have a simulated one.
	UserModel string `json:"user_model,omitempty"`
	// Sandbox is "on", "offline" or "proxy-only" when the solution ran in one.
	Sandbox string `json:"sandbox,omitempty"`
	// Engine ran the cases' own environments, from these Images: their digests, by reference or by the folder they were built from.
	Engine string            `json:"engine,omitempty"`
	Images map[string]string `json:"images,omitempty"`
	// Cache is "on" or "only" when calls could be replayed.
	Cache  string `json:"cache,omitempty"`
	Limits Limits `json:"limits,omitzero"`
	// CarriedUSD is the part of the costs that the source run paid.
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
