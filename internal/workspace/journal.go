package workspace

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
}

// Progress is what a journal comes to: the steps that stand.
type Progress struct {
	Solved, Judged map[string]Entry
	Graded         *Entry
	Retries        int
	Calls          map[string][]report.Call
	Carried        map[string]*report.Cost
}

// NewProgress returns the progress of a run that has done nothing yet.
func NewProgress() *Progress {
	return &Progress{
		Solved: map[string]Entry{}, Judged: map[string]Entry{}, Calls: map[string][]report.Call{},
		Carried: map[string]*report.Cost{},
	}
}

// Apply takes one more entry into account.
func (p *Progress) Apply(e Entry) {
	switch e.Event {
	case Solved:
		p.Solved[e.Case] = e
		delete(p.Judged, e.Case)
		if e.Carried != nil {
			p.Carried[e.Case] = e.Carried
		}
	case Spent:
		if e.Call != nil {
			p.Calls[e.Case] = append(p.Calls[e.Case], *e.Call)
		}
	case Judged:
		p.Judged[e.Case] = e
	case Graded:
		p.Graded = &e
	case RetrySolution:
		delete(p.Solved, e.Case)
		fallthrough
	case RetryJudge:
		delete(p.Judged, e.Case)
		p.Retries++
	case RejudgeAll:
		clear(p.Judged)
		p.Graded = nil
	}
}

// Progress reads the run's journal.
func (r RunDir) Progress() (*Progress, error) {
	file, err := os.Open(r.StatePath(journalFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	progress := NewProgress()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		// A line that a crash cut short is a step that did not finish.
		if entry := (Entry{}); json.Unmarshal(line, &entry) == nil {
			progress.Apply(entry)
		}
		if errors.Is(err, io.EOF) {
			return progress, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// reserveBytes is set aside so that steps which finish as the disk fills can still be recorded.
const reserveBytes = 64 << 10

// Journal records a run's finished steps, and holds the lock on the run.
type Journal struct {
	run RunDir

	mu   sync.Mutex
	file *os.File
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
	j := &Journal{run: r, file: file}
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
	return err
}

// ReleaseReserve gives the space that was set aside back to the disk.
func (j *Journal) ReleaseReserve() { _ = os.Remove(j.run.StatePath(reserveFile)) }

// Close lets go of the run.
func (j *Journal) Close() {
	j.ReleaseReserve()
	_ = j.file.Close() // every entry was written when it was appended
}
