package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner"
	"trapstreet/internal/ui/term"
)

// watching also shows the runs' progress here.
type watching struct {
	*sending
	progress *term.Progress
}

func (w watching) CaseEnded(_ *runner.Run, c report.CaseResult) { w.progress.Add(c) }

// execute sees a batch through. Resume is the command that would go on with it.
func (a *app) execute(ctx context.Context, batch *runner.Batch, sent *sending, about target, resume string) error {
	done, total := batch.Progress()
	if first := batch.Pending()[0]; first.Header.Run.Resumes > 0 {
		a.log.Note(fmt.Sprintf("resuming run %s: %d of %d cases are done", first.Dir.ID, len(done), total))
	}
	if runs := len(batch.Pending()); runs > 1 && len(done) == 0 {
		a.log.Note(describeBatch(batch, total))
	}
	if batch.Pending()[0].Header.ScoresOnly && batch.Runs[0].Header.Run.MergedShards == 0 {
		a.log.Note("the solution does not run again; the cost in the results is what its answers cost then")
	}
	progress := a.log.StartProgress(term.Work{
		Total: total, Done: done, Spent: batch.Budget.Spent, Waiting: batch.Waiting,
		SeveralSolutions: len(batch.BySolution()) > 1, ScoresOnly: batch.Pending()[0].Header.ScoresOnly,
	})
	err := batch.Execute(ctx, watching{sent, progress})
	progress.Stop()
	if err == nil {
		return nil
	}
	done, _ = batch.Progress()
	kept := fmt.Sprintf("%d of %d cases are saved", len(done), total)
	if len(batch.BySolution()) > 1 && batch.Runs[0].Header.Run.Batch != "" && len(done) > 0 {
		kept += ", which " + about.command("compare") + " shows"
	}
	_, undecidable := errors.AsType[runner.Undecidable](err)
	_, missed := errors.AsType[proxy.Miss](err)
	refused, isRefused := errors.AsType[runner.Refused](err)
	edited, isEdited := errors.AsType[runner.Edited](err)
	_, overBudget := errors.AsType[proxy.Exhausted](err)
	switch {
	case ctx.Err() != nil:
		a.log.Say(fmt.Sprintf("interrupted; %s\n  go on with: %s", kept, resume))
		return err
	case overBudget:
		enough := max(batch.Budget.Spent()*float64(total)/float64(max(len(done), 1))*1.2, batch.Budget.Limit)
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", enough), 64)
		resume += " --budget " + strconv.FormatFloat(rounded, 'f', -1, 64)
		return exitError{exitBudget, fmt.Errorf("%w\n%s; go on with: %s", err, kept, resume)}
	case undecidable:
		return fmt.Errorf("%w\n%s; to run all the rest: %s --until-decided=false", err, kept, resume)
	case missed:
		return fmt.Errorf("%w\nif the change is meant, record it: run this with --cache, where you have a key", err)
	case isEdited && edited.OfTask:
		return fmt.Errorf("%w\n%s; to go on, with all answers judged by the task as it then is: %s", err, kept, resume)
	case isEdited:
		return fmt.Errorf("%w\n%s; undo the change and go on with: %s\n"+
			"or start a new run; a file that the solution itself writes belongs in its outputs", err, kept, resume)
	case isRefused && refused.Kind == report.Denied:
		return fmt.Errorf("%w\n%s; with a key that works, go on with: %s\nfor another model, start a new run", err, kept, resume)
	case isRefused:
		return fmt.Errorf("%w\n%s; once that is mended, go on with: %s\nfor other settings, start a new run", err, kept, resume)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("the disk is full: %w\n%s; free some space, then go on with: %s", err, kept, resume)
	default:
		return fmt.Errorf("%w\n%s; go on with: %s", err, kept, resume)
	}
}

func describeBatch(batch *runner.Batch, cases int) string {
	runs := len(batch.Runs)
	text := words.Count(runs, "run")
	if batch.Tasks() > 1 {
		return fmt.Sprintf("%s on %d tasks, with %s in all", text, batch.Tasks(), words.Count(cases, "case"))
	}
	all, _ := batch.Matrix.Variants() // of which some may have been left out
	if sizes := batch.Matrix.Describe(); strings.Contains(sizes, "×") && batch.Runs[0].Header.Run.Variants == runs && len(all) == runs {
		text += " (" + sizes + ")"
	}
	if batch.Runs[0].Header.Settings.StopsWhenDecided() {
		return text + " of up to " + words.Count(cases/runs, "case") + " each, until the difference is clear"
	}
	return text + " of " + words.Count(cases/runs, "case") + " each"
}
