package workspace

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// Event is the kind of a journal entry.
type Event string

// The events. The first three are finished steps, and the next three take steps back.
// Nothing takes back what was spent.
const (
	Solved        Event = "solution"
	Judged        Event = "judge"
	Graded        Event = "grader"
	RetrySolution Event = "retry_solution"
	RetryJudge    Event = "retry_judge"
	RejudgeAll    Event = "rejudge"
	Spent         Event = "spent"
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
	// Carried is the cost of an answer that was taken over from another run.
	Carried *report.Cost `json:"carried,omitempty"`
	// Metrics is what a judge or grader printed. On disk it is in the step's folder alone.
	Metrics jsonval.Value `json:"-"`
}

// reserveBytes is set aside so that steps which finish as the disk fills can still be recorded.
const reserveBytes = 64 << 10

// Journal records a run's finished steps, and holds the lock on the run. It is safe for concurrent use.
type Journal struct {
	Dir RunDir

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
	progress, err := r.Progress()
	if err != nil {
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
	if j.midLine = err != nil; err == nil {
		j.progress.Apply(e)
	}
	return err
}

// Record writes a finished step's meta.json and its entry. When that fails the disk is probably
// full; the step is then kept if it looks whole, in the space that was set aside.
// The error is returned either way, so that the run stops.
func (j *Journal) Record(step Step, entry Entry) error {
	save := func() error {
		if err := step.WriteMeta(entry.Meta); err != nil {
			return err
		}
		return j.Append(entry)
	}
	err := save()
	if err != nil && entry.ExitCode == 0 && !step.looksCutShort() {
		j.ReleaseReserve()
		_ = save()
	}
	return err
}

// Result is how a case stands, if it has an answer.
func (j *Journal) Result(caseID string) (result report.CaseResult, isSolved bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress.Result(caseID)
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

// Close lets go of the run.
func (j *Journal) Close() {
	j.ReleaseReserve()
	_ = j.file.Close() // every entry was written when it was appended
}
