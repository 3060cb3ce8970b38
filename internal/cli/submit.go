package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"trapstreet/internal/base/words"
	"trapstreet/internal/client"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/rank"
	"trapstreet/internal/render"
	"trapstreet/internal/report"
	"trapstreet/internal/runner"
	"trapstreet/internal/wire"
)

type submitOptions struct {
	target
	server                             string
	yes, allowUnanchored, selfReported bool
}

func (a *app) submitCommand() *cobra.Command {
	o := &submitOptions{}
	cmd := &cobra.Command{
		Use:     "submit [SOLUTION]",
		Short:   "Send a run to the leaderboard",
		Example: "  tp submit\n  tp submit my-solver --run 2026-05-09T14:30:00 --yes",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.name(firstOr(args, ""))
			return a.submit(cmd.Context(), o)
		},
	}
	o.addFlags(cmd)
	o.addRunFlag(cmd)
	addServerFlag(cmd, &o.server)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask first")
	cmd.Flags().BoolVar(&o.allowUnanchored, "allow-unanchored", false, "send a run that cannot rank without a warning")
	cmd.Flags().BoolVar(&o.selfReported, "no-site-grading", false,
		"send this machine's score even where the server could grade the answers")
	return cmd
}

func (a *app) submit(ctx context.Context, o *submitOptions) error {
	c, err := a.connectLoggedIn(o.server)
	if err != nil {
		return err
	}
	runs, err := o.finishedGroup()
	if err != nil {
		return err
	}
	for _, run := range runs {
		if run.Report.Run.Shard != nil {
			return fmt.Errorf("run %s is one shard of a run\njoin the shards with tp merge, and submit that", run.ID)
		}
		if err := secretsOf(run, c).CheckReport(run.Report); err != nil {
			return err
		}
	}
	if solution := runs[0].Report.Provenance.Solution; !solution.Anchored() && !o.allowUnanchored &&
		!variableIsOn(allowUnanchoredVar) {
		a.log.Warn(fmt.Sprintf("the solution is not anchored (%s), so the run cannot rank", cmp.Or(solution.Issue, "no repo")))
	}
	to, err := c.Destination(ctx, runs[0].Report.Provenance.Task)
	if err != nil {
		return err
	}
	onSite := to.HiddenAnswers || to.Admitted && !o.selfReported
	contents := "all that the judge and grader printed, and this machine's description"
	if onSite {
		if contents, err = checkUploads(runs, c, to.CasesTotal); err != nil {
			return err
		}
	}
	if a.atTerminal() && !o.yes {
		a.preview(runs, c.Server, contents)
		if err := a.confirm(ctx, "Publish it?"); err != nil {
			return err
		}
	}
	for _, run := range runs {
		var receipt wire.Receipt
		if onSite {
			receipt, err = a.haveGraded(ctx, c, to.VersionID, run)
		} else {
			receipt, err = c.Submit(ctx, run.Report)
		}
		if err != nil {
			return errors.Join(err, errors.New("the run is still stored here"))
		}
		a.out.Say(describeReceipt(receipt))
	}
	return nil
}

// checkUploads says what would be sent for grading, or refuses it.
func checkUploads(runs []render.Stored, c *client.Client, casesTotal int) (string, error) {
	files, size := 0, uint64(0)
	for _, run := range runs {
		count, bytes, err := client.Upload{Run: run.RunDir, Report: run.Report}.Check(secretsOf(run, c), casesTotal)
		if err != nil {
			return "", err
		}
		files, size = files+count, size+bytes
	}
	return fmt.Sprintf("each case's stdout and %s (%s), to be graded there", words.Count(files, "output file"),
		humanize.IBytes(size)), nil
}

func (a *app) haveGraded(ctx context.Context, c *client.Client, versionID string, run render.Stored) (wire.Receipt, error) {
	sent, err := c.Send(ctx, versionID, client.Upload{Run: run.RunDir, Report: run.Report})
	if err != nil {
		return wire.Receipt{}, err
	}
	a.log.Note("waiting for the server to grade it; Ctrl-C does not stop that\n" + sent.URL)
	graded, err := c.AwaitGrade(ctx, sent.Run.ID)
	graded.Run.Duplicate = sent.Run.Duplicate
	return wire.Receipt{Run: graded.Run, URL: graded.URL}, err
}

// secretsOf includes the variables of the run's dotenv file, which this process does not have.
func secretsOf(run render.Stored, c *client.Client) client.Secrets {
	header, _ := run.Header()
	env, err := runner.Inherit(header.EnvFile)
	if err != nil {
		env, _ = runner.Inherit("")
	}
	return client.SecretsIn(append(env, client.TokenVar+"="+c.Token))
}

func (a *app) preview(runs []render.Stored, server, contents string) {
	run, r, s := runs[0], runs[0].Report, render.Reports(runs).Summary()
	age := ""
	if finished, err := report.ParseTimestamp(r.FinishedAt); err == nil {
		age = ", finished " + humanize.Time(finished)
	}
	if len(runs) > 1 {
		age += ", and its " + words.Count(len(runs)-1, "other repeat")
	}
	a.log.Say("To publish on " + server + ":")
	a.log.Facts([][2]string{
		{"run", run.ID + age},
		{"score", words.Score(s.Score) + " on " + words.Count(s.Cases, "case") + ", cost " + words.Cost(s.CostUSD, nil)},
		{"solution", render.SolutionTitle(run) + ", " + describeOrigin(r.Provenance.Solution)},
		{"task", describeOrigin(r.Provenance.Task)},
		{"with", contents},
	})
}

func describeOrigin(o report.Origin) string {
	if !o.Anchored() {
		return string(cmp.Or(o.Issue, "not anchored"))
	}
	return strings.TrimSpace(fmt.Sprintf("%s@%s %s", o.Repo, gitsrc.Short(string(o.Commit)), o.Subdirectory))
}

func describeReceipt(receipt wire.Receipt) string {
	text := "submitted"
	if receipt.Run.Duplicate {
		text = "already submitted"
	}
	if receipt.Run.Score != nil {
		text += ": score " + words.Score(receipt.Run.Score)
	}
	if receipt.Run.GradedBy == rank.GradedBySite {
		text += ", " + words.GradedBy(rank.GradedBySite)
	}
	if reason := receipt.Run.UnrankedReason; reason != nil {
		text += "\nnot ranked: " + *reason
	}
	return text + "\n" + receipt.URL
}
