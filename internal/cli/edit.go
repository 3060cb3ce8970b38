package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"trapstreet/internal/client"
	"trapstreet/internal/model"
	"trapstreet/internal/wire"
)

func (a *app) taskEditCommand(server *string) *cobra.Command {
	var change model.TaskChange
	var tags []string
	var yes, public, private, archive, restore, open bool
	cmd := &cobra.Command{
		Use:   "edit ID",
		Short: "Change a task's settings",
		Long: `Change a task's settings. What you leave out stays as it is.

--default, --direction and --no-hidden-answers are about one version.
--public, --owner and --no-hidden-answers ask first, and in a script need --yes.`,
		Example: "  tp task edit sum --title 'Sums' --tag maths --tag easy\n  tp task edit sum --public --dry-run\n" +
			"  tp task edit sum --owner my-team\n  tp task edit sum --commit 3f2a1bc --default",
		Args: arguments(1, 1),
	}
	flags := cmd.Flags()
	text := func(into **string, name, usage string) {
		flags.Func(name, usage, func(value string) error {
			*into = &value
			return nil
		})
	}
	text(&change.Title, "title", "the task's `TITLE`")
	text(&change.Summary, "summary", "a line of `TEXT` about it")
	flags.StringArrayVarP(&tags, "tag", "t", nil, "a `TAG` in place of the old ones; repeatable, and '' for none")
	text(&change.Metric, "metric", "rank by `METRIC`: score or none")
	flags.BoolVar(&public, "public", false, "let anyone see it, and the runs of solutions that anyone can fetch")
	flags.BoolVar(&private, "private", false, "let only its owner or team see it")
	text(&change.Owner, "owner", "give it to the user or team of this `NAME`")
	flags.BoolVar(&archive, "archive", false, "keep it readable, but unlisted and closed to runs")
	flags.BoolVar(&restore, "restore", false, "undo that")
	addCommitFlag(cmd, &change.Version)
	flags.BoolVar(&change.Default, "default", false, "make the version the default")
	text(&change.Direction, "direction", "the version's `ORDER`: desc if higher is better, or asc")
	flags.BoolVar(&open, "no-hidden-answers", false, "have the version take self-reported runs")
	flags.BoolVar(&change.DryRun, "dry-run", false, "only say what would change")
	addYesFlag(cmd, &yes)
	cmd.MarkFlagsMutuallyExclusive("public", "private")
	cmd.MarkFlagsMutuallyExclusive("archive", "restore")
	return fetchAndShow(a, cmd, server, func(ctx context.Context, c *client.Client, args []string) (wire.OneTask, error) {
		if tags != nil {
			change.Tags = &tags
		}
		if public || private {
			change.Visibility = new(model.Task{Private: private}.Visibility())
		}
		if archive || restore {
			change.Archived = &archive
		}
		if open {
			change.HiddenAnswers = new(false)
		}
		return a.editTask(ctx, c, args[0], change, yes)
	}, func(one wire.OneTask) {
		a.out.Review(one.Review)
		if change.DryRun {
			a.log.Note("nothing was changed")
		} else {
			a.out.Task(one)
		}
	})
}

func (a *app) editTask(ctx context.Context, c *client.Client, id string, change model.TaskChange, yes bool) (wire.OneTask, error) {
	if change == (model.TaskChange{Version: change.Version, Consent: change.Consent}) {
		return wire.OneTask{}, errors.New("nothing is to be changed\nsee: tp task edit --help")
	}
	if yes || change.DryRun {
		return c.EditTask(ctx, id, change)
	}
	trial := change
	trial.DryRun = true
	planned, err := c.EditTask(ctx, id, trial)
	if err != nil {
		return planned, err
	}
	change.Confirmation = planned.Confirmation
	if !change.NeedsConfirming(planned.Task.Visibility, planned.Task.Owner) {
		return c.EditTask(ctx, id, change)
	}
	a.log.Review(planned.Review)
	if err := a.permit(ctx, "change "+id+" as listed"); err != nil {
		return planned, err
	}
	edited, err := c.EditTask(ctx, id, change)
	edited.Review = model.Review{} // which has just been read
	return edited, err
}

func (a *app) taskDeleteCommand(server *string) *cobra.Command {
	var commit string
	var yes bool
	cmd := &cobra.Command{
		Use:   "delete ID",
		Short: "Delete a task, or one of its versions",
		Long: `Delete a task with your runs on it, for good. One with other people's runs is
archived instead. With --commit, remove only that version, if it has none.`,
		Example: "  tp task delete sum\n  tp task delete sum --commit 3f2a1bc",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := a.connectLoggedIn(*server)
			switch {
			case err != nil:
				return err
			case !cmd.Flags().Changed("commit"):
				return a.deleteTask(cmd.Context(), c, args[0], yes)
			case commit == "": // as from an unset variable
				return errors.New("--commit is empty\nname a version; tp task show lists them")
			default:
				return a.removeVersion(cmd.Context(), c, args[0], commit, yes)
			}
		},
	}
	cmd.Flags().StringVar(&commit, "commit", "", "remove only the version at this `COMMIT`, or with this id")
	addYesFlag(cmd, &yes)
	return cmd
}

func (a *app) deleteTask(ctx context.Context, c *client.Client, id string, yes bool) error {
	outcome, err := c.DeleteTask(ctx, id, model.Consent{DryRun: !yes})
	if !yes && err == nil {
		action := "delete " + id + " and your runs on it, for good"
		if outcome.Archived {
			action = "archive " + id + ", as it has other people's runs"
		}
		if err = a.permit(ctx, action); err == nil {
			outcome, err = c.DeleteTask(ctx, id, model.Consent{Confirmation: outcome.Confirmation})
		}
	}
	switch {
	case err != nil:
		return err
	case outcome.Archived:
		a.out.Say("archived " + id + ", as it has other people's runs\nto undo that: tp task edit " + id + " --restore")
	default:
		a.out.Say("deleted " + id)
	}
	return nil
}

func (a *app) removeVersion(ctx context.Context, c *client.Client, id, commit string, yes bool) error {
	if !yes {
		if err := a.permit(ctx, "remove version "+commit+" of "+id+" and your runs on it, for good"); err != nil {
			return err
		}
	}
	left, err := c.RemoveVersion(ctx, id, commit)
	a.out.Review(left.Review)
	return err
}
