package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"trapstreet/internal/base/words"
	"trapstreet/internal/client"
	"trapstreet/internal/env"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

type submitOptions struct {
	target
	server, to                                      string
	yes, allowUnanchored, selfReported, transcripts bool
	wait                                            time.Duration
	runOnSite                                       bool
	variant                                         report.Variant
}

func (a *app) submitCommand() *cobra.Command {
	o := &submitOptions{wait: 2 * time.Minute, variant: report.Variant{}}
	cmd := &cobra.Command{
		Use:     "submit [SOLUTION]",
		Short:   "Send a run to the leaderboard",
		Example: "  tp submit\n  tp submit my-solver --run 2026-05-09T14:30:00 --yes\n  tp submit --to sum\n  tp submit --run-on-site",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.name(firstOr(args, ""))
			if o.runOnSite {
				return a.enter(cmd.Context(), o, cmd.Flags().Changed("wait"))
			}
			if len(o.variant) > 0 {
				return errors.New("--set is for --run-on-site\nto send one variant's run, name it with --run")
			}
			return a.submit(cmd.Context(), o)
		},
	}
	o.addFlags(cmd)
	o.addRunFlag(cmd)
	addServerFlag(cmd, &o.server)
	cmd.Flags().StringVar(&o.to, "to", "", "the board of the task with this `ID` (default: a private one before a public one)")
	addYesFlag(cmd, &o.yes)
	cmd.Flags().BoolVar(&o.allowUnanchored, "allow-unanchored", false, "send a run that cannot rank without a warning")
	cmd.Flags().BoolVar(&o.selfReported, "no-site-grading", false,
		"send this machine's score even where the server could grade the answers")
	cmd.Flags().Var(timeoutFlag(&o.wait), "wait", "how long to wait for the server's grade, such as 90 or 10m (default 2m, and no limit on site)")
	cmd.Flags().BoolVar(&o.transcripts, "transcripts", false, "also publish the solution's conversations, prompts included")
	cmd.Flags().BoolVar(&o.runOnSite, "run-on-site", false, "have the server run the solution's pushed commit, from your credit there")
	cmd.Flags().Func("set", "with --run-on-site, pick a variant of the matrix, as `NAME=VALUE`; repeatable", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		o.variant[name] = value
		if !found {
			return errors.New("write NAME=VALUE")
		}
		return nil
	})
	for _, ofLocalRuns := range []string{"run", "transcripts", "no-site-grading"} {
		cmd.MarkFlagsMutuallyExclusive("run-on-site", ofLocalRuns)
	}
	return cmd
}

func (a *app) submit(ctx context.Context, o *submitOptions) error {
	c, err := a.connectLoggedIn(o.server)
	if err != nil {
		return err
	}
	variants, err := o.finishedBatch()
	for i := 0; i < len(variants) && err == nil; i++ {
		if len(variants) > 1 {
			a.out.Say(variants[i][0].Title())
		}
		err = a.submitGroup(ctx, c, o, variants[i])
	}
	return err
}

func (a *app) submitGroup(ctx context.Context, c *client.Client, o *submitOptions, runs []workspace.FinishedRun) error {
	if suite := runs[0].Report.Run.Suite; suite != nil {
		a.log.Note(fmt.Sprintf("this is the run of %s; the other tasks of its suite have boards of their own, so submit each by its name", suite.TaskName))
	}
	upload, err := c.PrepareUpload(ctx, runs, o.selfReported, o.to)
	if err != nil {
		return err
	}
	if o.transcripts {
		if err := c.AddTranscripts(&upload); err != nil {
			return err
		}
		if upload.Transcripts == 0 {
			a.log.Warn("the run has no transcripts to send")
		}
	}
	if solution := runs[0].Report.Provenance.Solution; !solution.Anchored() && !o.allowUnanchored &&
		upload.To.Visibility != model.Private && !env.IsOn(allowUnanchoredVar) {
		a.log.Warn(fmt.Sprintf("the solution is not anchored (%s), so the run cannot rank on a public board", cmp.Or(solution.Issue, "no repo")))
	}
	if upload.MergesVariants() {
		a.log.Warn("this server would give all variants of a commit one row, so the run is sent without its commit, and does not rank")
	}
	if others := upload.To.Others; len(others) > 0 {
		a.log.Note(fmt.Sprintf("the run goes to %s, and would also count for %s; choose with --to", describeBoard(upload.To), words.Some(others)))
	}
	if a.atTerminal() && !o.yes {
		a.preview(upload, c.Server)
		if upload.To.NotDefault != "" {
			a.log.Warn(upload.To.NotDefault)
		}
		if err := a.confirm(ctx, "Publish it?"); err != nil {
			return err
		}
	}
	for _, run := range runs {
		receipt, err := c.Publish(ctx, upload, run, o.wait, func(page string) {
			a.log.Note("waiting for the server to grade it; Ctrl-C does not stop that\n" + page)
		})
		if err != nil {
			return errors.Join(err, errors.New("the run is still stored here"))
		}
		a.out.Say(describeReceipt(receipt, upload.To))
		if upload.Transcripts == 0 {
			continue
		}
		if awaitsGrade(receipt) {
			return errors.New("the run is submitted, but its transcripts can follow only once it is graded\nsubmit it again then, or with a longer --wait")
		}
		sent, err := c.SendTranscripts(ctx, upload, run, receipt.Run.ID)
		if err != nil {
			return fmt.Errorf("the run is submitted, but not all its transcripts: %w", err)
		}
		a.log.Note("sent " + words.Count(sent, "transcript"))
	}
	return nil
}

func (a *app) preview(upload client.Upload, server string) {
	runs := upload.Runs
	run := runs[0]
	r := runs[0].Report
	s := workspace.Reports(runs).Summary()
	contents := "what the judge and grader printed, crashes, and this machine's specs"
	if upload.OnSite {
		contents = fmt.Sprintf("each case's stdout and %s (%s), to be graded there", words.Count(upload.Files, "output file"),
			humanize.IBytes(uint64(upload.Bytes)))
	}
	transcripts, age := "no transcripts; they stay on this machine", ""
	if upload.Transcripts > 0 {
		transcripts = fmt.Sprintf("%s (%s): every prompt, reply and tool result", words.Count(upload.Transcripts, "transcript"),
			humanize.IBytes(uint64(upload.TranscriptBytes)))
	}
	if finished, err := report.ParseTimestamp(r.FinishedAt); err == nil {
		age = ", finished " + humanize.Time(finished)
	}
	if len(runs) > 1 {
		age += ", and its " + words.Count(len(runs)-1, "other repeat")
	}
	a.log.Say("To publish on " + strings.TrimSuffix(server+", board "+describeBoard(upload.To), ", board ") + ":")
	a.log.Facts([][2]string{
		{"run", run.ID + age},
		{"score", words.Score(s.Score) + " on " + words.Count(s.Cases, "case") + ", cost " + words.Cost(s.CostUSD, s.CostAtLeastUSD)},
		{"solution", run.Title() + ", " + describeOrigin(r.Provenance.Solution)},
		{"task", describeOrigin(r.Provenance.Task)},
		{"with", contents},
		{"and", transcripts},
	})
}

func describeOrigin(o report.Origin) string {
	if !o.Anchored() {
		return string(cmp.Or(o.Issue, "not anchored"))
	}
	return strings.TrimSpace(fmt.Sprintf("%s@%s %s", o.Repo, gitsrc.Short(string(o.Commit)), o.Subdirectory))
}

func describeBoard(to wire.Resolution) string {
	switch {
	case to.Visibility == model.Private && to.Owner != "":
		return to.TaskID + " (private to " + to.Owner + ")"
	case to.Visibility != "":
		return to.TaskID + " (" + to.Visibility + ")"
	default:
		return to.TaskID
	}
}

func awaitsGrade(receipt wire.Receipt) bool { return receipt.Run.Status == string(model.Queued) }

func describeReceipt(receipt wire.Receipt, to wire.Resolution) string {
	text := "submitted"
	if receipt.Run.Duplicate {
		text = "already submitted"
	}
	if receipt.Run.Score != nil {
		text += ": score " + words.Score(receipt.Run.Score)
	}
	if awaitsGrade(receipt) {
		text += ", and not graded yet; its page will have the score"
	} else if receipt.Run.GradedBy == rank.BySite {
		text += ", " + receipt.Run.Kind().Label()
	}
	if receipt.Run.TaskID != "" && receipt.Run.TaskID != to.TaskID {
		to = wire.Resolution{TaskID: receipt.Run.TaskID}
	}
	if to.TaskID != "" {
		text = "board: " + describeBoard(to) + "\n" + text
	}
	if reason := receipt.Run.UnrankedReason; reason != nil {
		text += "\nnot ranked: " + *reason
	} else if receipt.Run.Uncommitted {
		text += ", labelled as uncommitted"
	}
	if receipt.Run.OffBoard != "" {
		text += "\nnot on the board: " + receipt.Run.OffBoard
	}
	if receipt.Notice != "" {
		text += "\n" + receipt.Notice
	}
	return text + "\n" + receipt.URL
}
