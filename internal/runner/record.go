package runner

import (
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/workspace"
)

// record makes a finished step durable. When that fails the disk is probably full; the step is
// then kept if it looks whole, in the space that was set aside, and the run stops either way.
func (r *Run) record(step workspace.Step, entry workspace.Entry) error {
	save := func() error {
		if err := step.WriteMeta(entry.Meta); err != nil {
			return err
		}
		return r.note(entry)
	}
	err := save()
	if err != nil && entry.ExitCode == 0 && !looksCutShort(step) {
		r.journal.ReleaseReserve()
		_ = save()
	}
	return err
}

// looksCutShort recognises output that a full disk ended, which it does at the end of a block.
func looksCutShort(step workspace.Step) bool {
	const block = 4096
	written := int64(0)
	for _, file := range filehash.List(string(step)).Files {
		if file.Name == "meta.json" || file.Name == "stderr" || file.Name == "stdout" && file.Size == 0 {
			continue
		}
		if written += file.Size; file.Size%block == 0 {
			return true
		}
	}
	return written == 0
}

// note adds an entry to the journal, and to what is known of the run.
func (r *Run) note(entry workspace.Entry) error {
	if err := r.journal.Append(entry); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Apply(entry)
	if entry.Event == workspace.Solved && entry.ExitCode != 0 && r.failsFast() {
		r.failedFast = true
	}
	return nil
}

func (r *Run) failsFast() bool { return r.settings.FailFast != nil && *r.settings.FailFast }
