package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"trapstreet/internal/client"
	"trapstreet/internal/model"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/wire"
)

func (a *app) taskRegisterCommand(server *string) *cobra.Command {
	var task wire.NewTask
	var private, dryRun bool
	var answers, summary string
	cmd := &cobra.Command{
		Use:   "register REF|DIR",
		Short: "Register a task, or a new version of one of yours",
		Long: `Register a task, or a new version of one of yours.

REF is a git source. DIR is a task's folder, committed and pushed. With the --id
of a task that you manage, this adds a version to it and says what has changed.`,
		Example: "  tp task register https://github.com/me/tasks/tree/main/sum\n" +
			"  tp task register ./sum-task --id sum --tag maths --private\n" +
			"  tp task register ./contest --id contest --answers ./private",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := a.connectLoggedIn(*server)
			if err != nil {
				return err
			}
			if task.Ref, err = plan.TaskSource(cmd.Context(), args[0]); err != nil {
				return err
			}
			if private {
				task.Visibility = model.Private
			}
			if cmd.Flags().Changed("summary") {
				task.Summary = &summary
			}
			task.HiddenAnswers = answers != ""
			overlay, findings, err := checkedAnswers(cmd.Context(), c, task, answers)
			switch {
			case err != nil:
				return err
			case dryRun:
				a.warnOf(findings)
				return a.reviewVersion(cmd.Context(), c, task)
			default:
				return a.register(cmd.Context(), c, task, overlay)
			}
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&task.ID, "id", "", "the task's `ID`, of a-z, 0-9 and - (default: its folder's name)")
	flags.StringVar(&task.Title, "title", "", "the task's `TITLE` (default: its name)")
	flags.StringVar(&summary, "summary", "", "a line of `TEXT` about it (default: from its README)")
	flags.StringArrayVarP(&task.Tags, "tag", "t", nil, "a `TAG` to find it by; repeatable")
	flags.StringVar(&task.Metric, "metric", "", "rank by `METRIC`: score (the default) or none")
	flags.BoolVar(&private, "private", false, "let only its owner or team see the task and its runs")
	flags.StringVar(&task.Owner, "owner", "", "the `TEAM` that owns it (default: you)")
	flags.BoolVar(&dryRun, "dry-run", false, "only check --answers, and say what a new version of --id would change")
	flags.StringVar(&answers, "answers", "", "upload `DIR` as hidden answers: expected/, the judge and its traptask.yaml")
	return cmd
}

func newVersion(ref string, withAnswers bool) model.NewVersion {
	version := model.NewVersion{Ref: ref}
	if withAnswers {
		version.HiddenAnswers = new(true)
	}
	return version
}

// checkedAnswers has the server try them first, as a task that is refused its answers would point at where they have leaked.
func checkedAnswers(ctx context.Context, c *client.Client, task wire.NewTask, dir string) (overlay model.Overlay, findings []model.Finding, err error) {
	if dir == "" {
		return overlay, nil, nil
	}
	if overlay, err = client.ReadOverlay(dir); err != nil {
		return overlay, nil, err
	}
	if findings, err = c.CheckOverlay(ctx, task, overlay); err != nil {
		err = fmt.Errorf("%w\nnothing was registered", err)
	}
	return overlay, findings, err
}

func (a *app) warnOf(findings []model.Finding) {
	for _, finding := range findings {
		a.log.Warn(finding.Message + "\n" + finding.Remedy)
	}
}

func (a *app) reviewVersion(ctx context.Context, c *client.Client, wanted wire.NewTask) error {
	if _, err := c.Task(ctx, wanted.ID, ""); wanted.HiddenAnswers && (wanted.ID == "" || client.HasStatus(err, http.StatusNotFound)) {
		a.log.Note("this would be a new task, and its answers would be taken; nothing was changed\n" +
			"admission also tries the judge on them; to do that now: tp check TASK --answers DIR")
		return nil
	}
	if wanted.ID == "" {
		return errors.New("--dry-run reviews a new version, or hidden answers\nname its task with --id, or add --answers")
	}
	version := newVersion(wanted.Ref, wanted.HiddenAnswers)
	version.DryRun = true
	reviewed, err := c.AddVersion(ctx, wanted.ID, version)
	a.warnOf(reviewed.Warnings)
	a.out.Review(reviewed.Review)
	if err == nil {
		a.log.Note("nothing was changed")
	}
	return err
}

func (a *app) register(ctx context.Context, c *client.Client, wanted wire.NewTask, overlay model.Overlay) error {
	made, err := a.registerOrAddVersion(ctx, c, wanted)
	if err != nil {
		return err
	}
	a.warnOf(made.Warnings)
	if wanted.HiddenAnswers {
		if err = a.hideAnswers(ctx, c, made, overlay); err == nil {
			made, err = c.Task(ctx, made.Task.ID, made.VersionID)
		}
	} else if version := made.Version(); version.AwaitsAnswers {
		a.log.Warn("this version has no hidden answers, as an earlier one has\nregister it again with --answers DIR")
	}
	if err == nil {
		a.out.Task(made)
	}
	return err
}

func (a *app) registerOrAddVersion(ctx context.Context, c *client.Client, wanted wire.NewTask) (wire.OneTask, error) {
	made, err := c.Register(ctx, wanted)
	if err == nil {
		a.log.Note("registered " + made.Task.ID)
	}
	if !client.HasStatus(err, http.StatusConflict) || wanted.ID == "" {
		return made, err
	}
	existing, errExisting := c.Task(ctx, wanted.ID, "")
	if errExisting != nil && !client.HasStatus(errExisting, http.StatusNotFound) { // it may be a public one
		return made, errExisting
	}
	if wanted.Visibility == model.Private && existing.Task.Visibility == model.Public {
		return made, fmt.Errorf("task %s is public, and so would this version be\nchoose another --id, or leave out --private", wanted.ID)
	}
	made, errVersion := c.AddVersion(ctx, wanted.ID, newVersion(wanted.Ref, wanted.HiddenAnswers))
	if client.HasStatus(errVersion, http.StatusForbidden) {
		return made, fmt.Errorf("%w\nnor can this be a version of it: %w", err, errVersion)
	} else if client.HasStatus(errVersion, http.StatusNotFound) {
		return made, err
	} else if errVersion != nil {
		return made, errVersion
	}
	isAdded := len(made.Task.Versions) > len(existing.Task.Versions)
	if isAdded {
		a.log.Note("this is now a version of " + wanted.ID)
	}
	a.log.Review(made.Review)
	if isAdded {
		a.log.Note("to undo that: tp task delete " + wanted.ID + " --commit " + made.VersionID)
	}
	if wanted.Title+wanted.Metric != "" || wanted.Summary != nil || len(wanted.Tags) > 0 || !strings.EqualFold(cmp.Or(wanted.Owner, made.Task.Owner), made.Task.Owner) {
		a.log.Warn("a new version leaves the task's title, summary, tags, metric and owner as they are\nchange those with tp task edit")
	}
	return made, nil
}

func (a *app) hideAnswers(ctx context.Context, c *client.Client, made wire.OneTask, overlay model.Overlay) error {
	version, err := c.SetOverlay(ctx, made.VersionID, overlay)
	if err != nil {
		return fmt.Errorf("%w\n"+
			"the task has not got these answers; correct them, and register again with --id %s", err, made.Task.ID)
	}
	a.warnOf(version.Findings)
	if !version.Admitted {
		a.log.Note("its answers are uploaded; it takes runs once an administrator admits it\n" +
			"at /admin, or with: tp admin task admit " + made.Task.ID)
	}
	return nil
}
