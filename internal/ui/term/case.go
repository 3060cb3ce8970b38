package term

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/solvers/changes"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// How much of a long text or a full folder is shown.
const (
	excerptBytes = 2000
	excerptLines = 20
	mostFiles    = 5
)

const editedSince = "(not shown, as it has been edited since the run)"

// Case shows one case. Its conversations are folded, unless they are wanted in full.
func (p *Printer) Case(run ui.StoredRun, c report.CaseResult, full bool) {
	outcome := ui.Mark(c.Outcome(run.Report.Summary.HasPassMark))
	variant := ""
	if len(run.Report.Run.Variant) > 0 {
		variant = ui.Clip(run.Title(), p.width-2)
	}
	p.flow("", " · ", p.paint(outcome.Style, outcome.Text)+" "+p.paint(ui.Bold, ui.Clip(c.ID, p.width-2)),
		"score "+describe.CaseScore(c), describe.CaseTime(c), describe.CaseCost(c), p.paint(ui.Yellow, describe.Trouble(c)), variant)

	solution := run.Solution(c.ID)
	judge := run.Judge(c.ID)
	feedback := c.Feedback()
	header, _ := run.Header()
	questions, expected := run.Texts()
	given := run.Report.CaseHashes()[c.ID]
	isInline := header.InlineDir != "" && !paths.IsDir(filepath.Join(header.InputsDir, c.ID))
	if questions.Edited(c.ID, given.Inputs) {
		p.section("input", editedSince)
	} else if isInline {
		p.section("input", questions.Of(c.ID, excerptBytes))
	} else if header.InputsDir != "" {
		p.folder("input", filepath.Join(header.InputsDir, c.ID))
	} else if header.CasesDir != "" {
		p.section("instruction", questions.Of(c.ID, excerptBytes))
	}
	talk := &folding{Printer: p, full: full}
	talk.conversations("", solution)
	if feedback.Answer != nil {
		p.section("answer", valueText(feedback.Answer))
	}
	if stdout := workspace.Head(solution.Stdout(), excerptBytes); strings.TrimSpace(stdout.Text) != feedback.Answer.Text() {
		p.file("stdout", stdout)
	}
	p.outputs(solution.Outputs(), full)
	if feedback.Expected != nil {
		p.section("expected", valueText(feedback.Expected))
	} else if !isInline && expected.Edited(c.ID, given.Expected) {
		p.section("expected", editedSince)
	} else if header.ExpectedDir != "" {
		p.folder("expected", filepath.Join(header.ExpectedDir, c.ID))
	}
	if feedback.Checks != nil {
		p.checks(feedback.Checks)
	} else if !feedback.Reason.IsNull() {
		p.section("reason", valueText(feedback.Reason))
	}
	p.metrics(feedback.Others)
	if c.Cost.Made() > 0 {
		p.section("model calls", describe.Calls(c.Cost))
	}
	if c.JudgeCost != nil {
		usd, _ := c.JudgeCost.Known()
		p.section("judge's model calls", describe.Calls(c.JudgeCost)+", "+words.Cost(c.JudgeCost.USD, &usd))
	}
	p.tail("solution's stderr", solution.Stderr())
	if c.JudgeFailed() && *c.JudgeExitCode == report.ExitNotJSON {
		p.section("judge", judge.ExplainFailure(report.ExitNotJSON))
	}
	p.tail("judge's stderr", judge.Stderr())
	talk.conversations("judge's ", judge)
	if talk.folded {
		p.line("\nto unfold: %s", ui.Safe(run.Command("report", "--case", c.ID, "--full")))
	}

	p.line("\n%s", p.paint(ui.Bold, "files"))
	p.line("  results   %s", ui.Safe(paths.Short(filepath.Dir(string(solution)))))
	if header.InputsDir != "" && !isInline {
		p.line("  inputs    %s", ui.Safe(paths.Short(filepath.Join(header.InputsDir, c.ID))))
		p.line("  expected  %s", ui.Safe(paths.Short(filepath.Join(header.ExpectedDir, c.ID))))
	}
}

func valueText(value jsonval.Value) string {
	if value.IsString() || len(value) < 60 {
		return value.Text()
	}
	return value.Indented()
}

func (p *Printer) section(title, text string) {
	p.line("\n%s", p.paint(ui.Bold, ui.Clip(title, p.width)))
	shown := words.Short(strings.TrimRight(text, "\r\n"), excerptBytes)
	lines := strings.Split(strings.ReplaceAll(shown, "\r\n", "\n"), "\n")
	for _, line := range lines[:min(len(lines), excerptLines)] {
		p.wrapped("  ", ui.Plain, ui.Safe(line))
	}
	if len(lines) > excerptLines {
		p.line("  …")
	}
}

func (p *Printer) file(title string, content workspace.Excerpt) {
	size := humanize.IBytes(uint64(content.Size))
	switch {
	case content.Size == 0:
	case content.IsBinary():
		p.section(title, fmt.Sprintf("(%s of binary data)", size))
	case content.Partial():
		p.section(fmt.Sprintf("%s (the start of %s)", title, size), content.Text)
	default:
		p.section(title, content.Text)
	}
}

// outputs shows a program's changes as a diff, and then the files that this leaves unseen.
func (p *Printer) outputs(dir string, full bool) {
	record, err := changes.Read(dir)
	if err != nil {
		p.section("changes", err.Error())
	} else if record.Incomplete != "" {
		p.section("not all changes are kept", record.Incomplete)
	}
	files, lines := mostEdits, mostDiffLines
	if full {
		files, lines = math.MaxInt, math.MaxInt
	}
	for _, change := range record.Changes[:min(len(record.Changes), files)] {
		p.line("\n%s", p.paint(ui.Bold, ui.Clip(change.Title(), p.width)))
		p.diff(change.Diff, lines, "--full")
	}
	if more := len(record.Changes) - files; more > 0 {
		p.line("\n  and %s, which --full shows", words.Count(more, "more change"))
	}
	listing := filehash.List(dir)
	shown := record.Shown()
	hasTranscript := paths.Exists(workspace.Step(filepath.Dir(dir)).Trajectory())
	listing.Files = slices.DeleteFunc(listing.Files, func(file filehash.File) bool {
		return shown[file.Name] || hasTranscript && file.Name == workspace.ConversationFile
	})
	p.listing("output", listing)
}

func (p *Printer) folder(title, dir string) { p.listing(title, filehash.List(dir)) }

func (p *Printer) listing(title string, listing filehash.Listing) {
	for _, file := range listing.Files[:min(len(listing.Files), mostFiles)] {
		p.file(title+" "+file.Name, workspace.Head(listing.Path(file.Name), excerptBytes))
	}
	if more := len(listing.Files) - mostFiles; more > 0 {
		p.line("\n  and %s", words.Count(more, "more file"))
	}
}

func (p *Printer) tail(title, path string) {
	content := workspace.Tail(path, excerptBytes)
	lines := strings.Split(strings.TrimRight(content.Text, "\r\n"), "\n")
	if content.Partial() || len(lines) > excerptLines {
		title += " (the end)"
	}
	if content.Size > 0 {
		p.section(title, strings.Join(lines[max(len(lines)-excerptLines, 0):], "\n"))
	}
}

func (p *Printer) metrics(metrics []report.Metric) {
	if len(metrics) == 0 {
		return
	}
	p.line("\n%s", p.paint(ui.Bold, "metrics"))
	rows := make([][]ui.Cell, len(metrics))
	for i, metric := range metrics {
		rows[i] = ui.Cells(ui.Clip(metric.Name, p.width/3), metric.Value.Text())
	}
	p.table([]ui.Column{{}, {Shrinks: true}}, rows)
}
