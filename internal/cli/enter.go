package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/client"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/ui"
	"trapstreet/internal/wire"
)

// enter is tp submit --run-on-site. Without --wait, it follows the run to its end.
func (a *app) enter(ctx context.Context, o *submitOptions, hasWait bool) error {
	c, err := a.connectLoggedIn(o.server)
	if err != nil {
		return err
	}
	entry, err := c.PrepareEntry(ctx, o.solution, o.alias(), o.to)
	if err != nil {
		return err
	}
	entry.Variant = o.variant
	board := wire.Resolution{TaskID: entry.Task.ID, Visibility: entry.Task.Visibility, Owner: entry.Task.Owner}
	if a.atTerminal() && !o.yes {
		a.log.Say("To run on " + c.Server + ", board " + describeBoard(board) + ":")
		a.log.Facts(append([][2]string{{"solution", entry.Source}}, ui.Terms(entry.Terms)...))
		if err := a.confirm(ctx, "Run it, and publish the result?"); err != nil {
			return err
		}
	}
	e, err := c.Enter(ctx, entry)
	if err != nil {
		return err
	}
	a.log.Note("entered; Ctrl-C does not stop the run\n" + e.URL)
	following := ctx
	if hasWait {
		var stop context.CancelFunc
		following, stop = context.WithTimeout(ctx, o.wait)
		defer stop()
	}
	e, err = c.Follow(following, e, func(status model.EvaluationStatus) {
		if status == model.Running || status == model.Grading {
			a.log.Say(string(status))
		}
	})
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	return a.showEntry(ctx, c, e, board)
}

func (a *app) showEntry(ctx context.Context, c *client.Client, e wire.Evaluation, board wire.Resolution) error {
	status := model.EvaluationStatus(e.Run.Status)
	if !status.HasEnded() {
		a.out.Say("it has not ended yet; its page will have the score\n" + e.URL)
		return nil
	}
	if err := a.showPractice(ctx, c, e); err != nil {
		return err
	}
	switch status {
	case model.Stopped:
		return exitError{exitGate, fmt.Errorf("the entry was stopped: %s\n%s", e.Stop, e.URL)}
	case model.Failed:
		return errors.New("the server could not finish the run; an administrator can have it go on\n" + e.URL)
	}
	balance, err := c.Balance(ctx)
	if err != nil {
		return err
	}
	a.out.Say(fmt.Sprintf("cost %s, %s in all; your balance is %s", words.Cost(e.Run.CostUSD, nil), words.Seconds(float64(e.Run.LatencyMS)/1000), ui.Balance(balance)))
	a.out.Say(describeReceipt(wire.Receipt{Run: e.Run, URL: e.URL}, board))
	return nil
}

// showPractice has the end of the first failure's stderr, which is mostly all that an entrant needs.
func (a *app) showPractice(ctx context.Context, c *client.Client, e wire.Evaluation) error {
	practice, err := c.Practice(ctx, e.Run.ID, "")
	if err != nil || len(practice.Cases) == 0 {
		return err
	}
	all := report.Report{Cases: practice.Cases}
	all.Summarize(len(all.Cases))
	line := "public cases: " + fmt.Sprint(len(all.Cases))
	if all.Summary.Score != nil {
		line += ", mean score " + words.Score(all.Summary.Score)
	}
	failed := slices.DeleteFunc(slices.Clone(all.Cases), func(c report.CaseResult) bool { return c.ExitCode == 0 })
	if len(failed) > 0 {
		line += fmt.Sprintf(", %d failed", len(failed))
	}
	a.out.Say(line + "\n" + e.URL + "/practice")
	if len(failed) == 0 {
		return nil
	}
	first, err := c.Practice(ctx, e.Run.ID, failed[0].ID)
	if err == nil {
		lines := strings.Split(strings.TrimSpace(first.Case.Stderr), "\n")
		a.log.Warn(words.Short(fmt.Sprintf("on case %s it %s\n%s", failed[0].ID, describe.Exit(failed[0].ExitCode), strings.Join(lines[max(len(lines)-5, 0):], "\n")), 2000))
	}
	return err
}
