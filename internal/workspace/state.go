package workspace

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
)

// StateFormat is the version of the files in .state that this build writes.
const StateFormat = 1

const (
	headerFile  = "run.json"
	planFile    = "plan.json"
	journalFile = "journal.jsonl"
	reserveFile = "reserve"
)

// Header is what is known of a run before its first case. It is small, as listings read it.
type Header struct {
	Format      int               `json:"format"`
	Started     time.Time         `json:"started"`
	Settings    Settings          `json:"settings"`
	Provenance  report.Provenance `json:"provenance"`
	Profile     report.Profile    `json:"profile"`
	Machine     *report.Machine   `json:"environment"`
	Run         report.RunInfo    `json:"run"`
	Selected    int               `json:"selected"`
	InputsDir   string            `json:"inputs_dir"`
	ExpectedDir string            `json:"expected_dir"`
	// CasesDir takes the place of those two for cases that bring their own environments. It holds their folders, or is the one case's.
	CasesDir string `json:"suite_dir,omitempty"`
	// InlineDir is the folder of a task that has cases in its traptask.yaml.
	InlineDir string `json:"inline_dir,omitempty"`
	// FirstStarted is when the first shard of a merged run began, which its report gives as its start.
	FirstStarted time.Time `json:"first_started,omitzero"`
	SolutionName string    `json:"solution_name,omitempty"`
	// NeverRan counts the selected cases that the source run stopped short of, which a re-judged run still lacks.
	NeverRan int `json:"never_ran,omitempty"`
	// Commit is the one that the solution's folder was at, pushed or not. Uncommitted is set when its files differed from that.
	Commit      string `json:"commit,omitempty"`
	Uncommitted bool   `json:"uncommitted,omitempty"`
	// HasJudge is set when a case is done only once it has been judged.
	HasJudge bool `json:"has_judge,omitempty"`
	// ScoresOnly is set when all the answers came from other runs.
	ScoresOnly bool `json:"scores_only,omitempty"`
	// EnvFile is the dotenv file in use, whether a flag or trap.yaml named it.
	EnvFile string `json:"env_file,omitempty"`
	// TaskSource is the task's git source, if it has one, and TaskCommit what that came to.
	TaskSource string `json:"task_source,omitempty"`
	TaskCommit string `json:"task_commit,omitempty"`
	Bare       *Bare  `json:"bare,omitempty"`
	// Card is set for a solution that is one of the Python tool's shapes.
	Card report.CardLabels `json:"card,omitzero"`
	// Changed names the solution's files that differ from those of the run before.
	Changed []string `json:"changed_files,omitempty"`
}

// Bare is a solution that was given by flags, with no trap.yaml. Those flags are its run's variant.
type Bare struct {
	// Dir is the folder that its paths start from, and Task a folder or a git source.
	Dir  string `json:"dir"`
	Task string `json:"task"`
	// Name is that of a benchmark in a registry.
	Name string `json:"name,omitempty"`
	// Cases, if set, are the only ones there that belong to the task.
	Cases []string `json:"cases,omitempty"`
}

// Report is that of a run with no case yet.
func (h Header) Report() *report.Report {
	r := &report.Report{
		Provenance: h.Provenance, Profile: h.Profile, Machine: h.Machine, SolutionName: report.Text(h.SolutionName),
		Run: h.Run, StartedAt: report.Timestamp(h.Started),
	}
	r.Run.CasesSelected = h.Selected
	return r
}

// PlanRecord is the selection of a run, and the code that it was begun with.
type PlanRecord struct {
	Cases    []string    `json:"cases"`
	Solution Fingerprint `json:"solution"`
	Task     Fingerprint `json:"task"`
	Kept     Kept        `json:"kept,omitempty"`
	// Tags are those of the cases that have any.
	Tags map[string][]string `json:"tags,omitempty"`
	// Dotenv is nil for a run that did not record it.
	Dotenv DotenvSettings `json:"dotenv,omitzero"`
}

// DotenvSettings has a hash for each variable of a solution's dotenv files. That of a key is empty.
type DotenvSettings map[string]string

// Fingerprint identifies a solution's or a task's code.
type Fingerprint struct {
	// Config is a hash of the settings that bear on results.
	Config string `json:"config"`
	// Files maps paths, relative to the folder, to hashes.
	Files map[string]string `json:"files"`
}

// StatePath is the path of a file that is the run's own business.
func (r RunDir) StatePath(name string) string { return filepath.Join(r.Dir, ".state", name) }

// TempDir holds the run's files until they are whole. It lasts for as long as the journal is open.
func (r RunDir) TempDir() string { return r.StatePath("temp") }

// Header reads the run's header. Runs of the Python tool have none.
func (r RunDir) Header() (Header, error) {
	var header Header
	if err := r.readState(headerFile, &header); err != nil {
		return header, err
	}
	if header.Format > StateFormat {
		return header, fmt.Errorf("run %s was made by a newer tp\nupgrade tp to go on with it", r.ID)
	}
	return header, nil
}

// PlanRecord reads the run's plan.
func (r RunDir) PlanRecord() (PlanRecord, error) {
	var plan PlanRecord
	err := r.readState(planFile, &plan)
	return plan, err
}

// SaveState writes the plan and then the header, whose presence makes the run resumable.
func (r RunDir) SaveState(header Header, plan PlanRecord) error {
	if err := r.writeState(planFile, plan); err != nil {
		return err
	}
	header.Format = StateFormat
	return r.writeState(headerFile, header)
}

func (r RunDir) readState(name string, into any) error {
	text, err := os.ReadFile(r.StatePath(name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", paths.Short(r.StatePath(name)), err)
	}
	return nil
}

func (r RunDir) writeState(name string, value any) error {
	return r.replace(r.StatePath(name), func(w io.Writer) error { return jsonval.Write(w, value) })
}
