package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// Event is the kind of a journal entry.
type Event string

// The events. The first three are finished steps, and the next three take steps back.
// Only Voided takes back spending: that of a call which was recorded as it began, and cost nothing.
const (
	Solved        Event = "solution"
	Judged        Event = "judge"
	Graded        Event = "grader"
	RetrySolution Event = "retry_solution"
	RetryJudge    Event = "retry_judge"
	RejudgeAll    Event = "rejudge"
	Spent         Event = "spent"
	// Judging is Spent for the judge of a case, or with no case for the grader.
	Judging Event = "judge_spent"
	Voided  Event = "void"
	// These take back a step that failed for no reason of the solution's or judge's.
	SolutionNotRun Event = "solution_not_run"
	JudgeNotRun    Event = "judge_not_run"
	GraderNotRun   Event = "grader_not_run"
	// Redacted says that the keys in an answer have been masked.
	Redacted Event = "redacted"
)

// Entry is one line of the journal.
type Entry struct {
	Event Event  `json:"event"`
	Case  string `json:"case,omitempty"`
	Meta
	// StdoutBytes shows whether the output is still whole, which it may not be after a power cut.
	StdoutBytes int64 `json:"stdout_bytes,omitempty"`
	// Given is a hash of what the step worked from: inputs, expected files, or the grader's list.
	Given string       `json:"given,omitempty"`
	Call  *report.Call `json:"call,omitempty"`
	// CallError is trouble with a provider that no later call made up for. Whether that is the case's fault depends on its score.
	CallError *report.CallError `json:"call_error,omitempty"`
	// Fault holds whatever the score.
	Fault string `json:"fault,omitempty"`
	// Unanswered says why the model that was asked last gave no whole answer.
	Unanswered report.Unanswered `json:"unanswered,omitempty"`
	// Waited is the seconds that rate limits held the step for.
	Waited float64 `json:"waited,omitempty"`
	// Limit is the one that the solution passed.
	Limit   string          `json:"limit,omitempty"`
	Latency *report.Latency `json:"latency,omitempty"`
	// HoldsKey is set while an answer holds a key, which its judge must see as it is.
	HoldsKey bool `json:"holds_key,omitempty"`
	// WasMasked is set once that key is gone, and with it the answer as it was given.
	WasMasked bool `json:"was_masked,omitempty"`
	// Carried is the cost of a step that was taken over from another run.
	Carried *report.Cost `json:"carried,omitempty"`
	// Metrics is what a judge or grader printed. On disk it is in the step's folder alone.
	Metrics jsonval.Value `json:"-"`
}

// reserveBytes is set aside so that steps which finish as the disk fills can still be recorded.
const reserveBytes = 64 << 10

// Journal records a run's finished steps, and holds the lock on the run. It is safe for concurrent use.
type Journal struct {
	Dir      RunDir
	shortage shortage

	mu       sync.Mutex
	progress *Progress
	file     *os.File
	// midLine is set when the file may not end with a line end.
	midLine bool
}

// OpenJournal takes the run for this process.
func (r RunDir) OpenJournal(ctx context.Context) (*Journal, error) {
	if err := os.MkdirAll(r.StatePath(""), 0o777); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(r.StatePath(journalFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	// A listing holds the lock for an instant; a run holds it for good.
	brief, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	if filelock.Lock(brief, file) != nil {
		_ = file.Close()
		return nil, fmt.Errorf("run %s is still going on in another process\nwait for it, or stop it first", r.ID)
	}
	// A tp that was killed may have left files that are not whole.
	atomicfile.Sweep(r.StatePath(""), time.Now())
	_ = filecopy.RemoveTree(r.TempDir())
	_ = os.Remove(r.StatePath(stopFile))
	progress, err := r.Progress()
	if err := cmp.Or(err, os.MkdirAll(r.TempDir(), 0o777)); err != nil {
		_ = file.Close()
		return nil, err
	}
	r.readMetrics(progress)
	j := &Journal{Dir: r, file: file, progress: progress}
	if info, err := file.Stat(); err == nil {
		j.midLine = info.Size() > 0
	}
	if os.WriteFile(r.StatePath(reserveFile), make([]byte, reserveBytes), 0o666) != nil {
		j.ReleaseReserve()
	}
	return j, nil
}

// Append records an entry. It is one write to the kernel, so no way of killing tp undoes it.
func (j *Journal) Append(e Entry) error {
	line := append(jsonval.Of(e), '\n')
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.midLine {
		line = append([]byte{'\n'}, line...)
	}
	_, err := j.file.Write(line)
	j.midLine = err != nil
	if err == nil {
		j.progress.Apply(e)
	}
	return err
}

// Record writes a finished step's meta.json and its entry. On a full disk it returns an error, so
// that the run stops. A step that looks whole is then still kept, in the space that was set aside.
func (j *Journal) Record(step Step, entry Entry) error {
	save := func() error {
		if err := step.WriteMeta(entry.Meta); err != nil {
			return err
		}
		return j.Append(entry)
	}
	failed := entry.ExitCode != 0 || entry.Fault != ""
	err := step.checkRoom(failed)
	if err == nil {
		err = save()
		if err != nil && !failed && !step.looksCutShort() {
			j.ReleaseReserve()
			_ = save()
		}
	}
	for _, suspect := range j.shortage.suspects(entry, failed, err) {
		j.ReleaseReserve()
		_ = j.Append(suspect)
	}
	return err
}

// Result is Progress.Result.
func (j *Journal) Result(caseID string, hasPassMark bool) (result report.CaseResult, isSolved bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress.Result(caseID, hasPassMark)
}

// Steps returns the entries of a case's solution and judge. Those that it lacks are zero.
func (j *Journal) Steps(caseID string) (solved, judged Entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress.Solved[caseID], j.progress.Judged[caseID]
}

// AsksAgain reports whether a case's step is being retried after a failure that the replies to its calls may have
// caused. The event is Spent for its solution, and Judging for its judge.
func (j *Journal) AsksAgain(event Event, caseID string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if event == Spent {
		return j.progress.failedByItself[retry{RetrySolution, caseID}]
	}
	return j.progress.failedByItself[retry{RetryJudge, caseID}]
}

// Progress is all that stands. It may be used only while none of the run's steps is under way.
func (j *Journal) Progress() *Progress { return j.progress }

// readMetrics gets back what the judges and the grader printed. Where that is lost, the step is to be done again.
func (r RunDir) readMetrics(progress *Progress) {
	read := func(step Step, entry *Entry) (stands bool) {
		var err error
		if entry.ExitCode == 0 {
			entry.Metrics, err = step.Metrics()
		}
		return err == nil
	}
	for id, judged := range progress.Judged {
		if read(r.Judge(id), &judged) {
			progress.Judged[id] = judged
		} else {
			delete(progress.Judged, id)
		}
	}
	if progress.Graded != nil && !read(r.Grader(), progress.Graded) {
		progress.Graded = nil
	}
}

// ReleaseReserve gives the space that was set aside back to the disk.
func (j *Journal) ReleaseReserve() { _ = os.Remove(j.Dir.StatePath(reserveFile)) }

// Tidy removes what the run needs only while steps are under way.
func (j *Journal) Tidy() {
	j.ReleaseReserve()
	_ = filecopy.RemoveTree(j.Dir.TempDir())
}

// Close lets go of the run.
func (j *Journal) Close() {
	j.Tidy()
	_ = j.file.Close() // every entry was written when it was appended
}
