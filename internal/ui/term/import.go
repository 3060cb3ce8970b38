package term

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"trapstreet/internal/author/dataset"
	"trapstreet/internal/author/promptfoo"
	"trapstreet/internal/base/words"
	"trapstreet/internal/ui"
)

// Downloading returns what shows a download: one live line at a terminal, and a line now and then in a log.
func (p *Printer) Downloading() (show func(done, total int64), end func()) {
	var shown time.Time
	return func(done, total int64) {
		text := "downloading: " + humanize.IBytes(uint64(done))
		if total > 0 {
			text += fmt.Sprintf(" of %s (%d%%)", humanize.IBytes(uint64(total)), 100*done/total)
		}
		switch since := time.Since(shown); {
		case done == total:
			p.endStatus()
			p.Note("downloaded " + humanize.IBytes(uint64(done)))
		case p.terminal && since > redrawEvery:
			p.setStatus(text)
			shown = time.Now()
		case !p.terminal && since > 5*logEvery:
			p.Note(text)
			shown = time.Now()
		}
	}, p.endStatus
}

func (p *Printer) endStatus() { p.setStatus("") }

// Imported shows what an import chose, and its first case.
func (p *Printer) Imported(made *dataset.Imported, dir string) {
	if changes := made.Changes; changes == nil {
		p.Say("wrote " + words.Count(made.Cases, "case") + " to " + dir)
	} else {
		p.Say(fmt.Sprintf("updated %s: %d added, %d changed, %d removed, %d unchanged",
			dir, len(changes.Added), len(changes.Changed), len(changes.Removed), changes.Unchanged))
		p.fact("added", words.Some(changes.Added))
		p.fact("changed", words.Some(changes.Changed))
		p.fact("removed", words.Some(changes.Removed))
		if len(changes.Edited) > 0 {
			p.fact("edited", words.Some(changes.Edited)+": your edits stay, as those rows are unchanged")
		}
		if len(changes.Left) > 0 {
			p.fact("left", "the folders of "+words.Some(changes.Left)+", which were edited after the last import")
		}
		if len(changes.Kept) > 0 {
			p.fact("kept", words.Some(changes.Kept)+", which no import made")
		}
	}
	for _, text := range made.Recognised {
		p.fact("found", text)
	}
	p.fact("input", strings.Join(made.Inputs, ", "))
	p.fact("options", strings.Join(made.Options, ", "))
	p.fact("expected", strings.Join(made.Expected, ", "))
	p.fact("vars", strings.Join(made.Vars, ", "))
	p.fact("id", made.ID)
	p.fact("tags", made.Tags)
	p.fact("not used", words.Some(made.Unused))
	p.fact("judge", words.Short(made.Judge, 130))

	p.section("the first case, "+made.First.ID+", as a solution sees it", made.First.Text())
	if len(made.First.Accepted) > 0 {
		p.section("its expected answer", strings.Join(made.First.Accepted, "\nor: "))
	}
	p.line("")
}

// fact is one line of Facts, folded to the width.
func (p *Printer) fact(name, text string) {
	if text == "" {
		return
	}
	for line := range strings.SplitSeq(ansi.Wrap(ui.Safe(text), max(p.width-12, 10), ""), "\n") {
		p.line("  %s %s", p.paint(ui.Faint, pad(name, 9)), line)
		name = ""
	}
}

// ImportedPromptfoo says what a config has become.
func (p *Printer) ImportedPromptfoo(made *promptfoo.Imported) {
	p.Say("wrote " + words.Count(made.Cases+made.Skipped, "case") + " to " + made.TaskDir)
	if made.SolutionDir != "" {
		p.Say(fmt.Sprintf("wrote %s × %s to %s", words.Count(len(made.Providers), "provider"), words.Count(len(made.Prompts), "prompt"), made.SolutionDir))
	}
	if len(made.Graders) > 0 {
		p.fact("graded by", words.Some(made.Graders))
	}
	if made.Skipped > 0 {
		p.fact("skipped", words.Count(made.Skipped, "case")+", as a part could not be carried")
	}
}
