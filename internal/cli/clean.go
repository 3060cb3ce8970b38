package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/runner"
	"trapstreet/internal/workspace"
)

type cleanOptions struct {
	workspace        string
	runs, cache, yes bool
	age              time.Duration
	keep             int
}

func (a *app) cleanCommand() *cobra.Command {
	var o cleanOptions
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Show what the workspace holds, and remove old runs or cached calls",
		Long: `Show what the workspace holds, and remove old runs or cached calls.

Without flags it removes nothing. It asks before it removes anything, and never
removes a run that is going on.`,
		Example: "  tp clean\n  tp clean --runs --keep 5\n  tp clean --older-than 30d --yes",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.clean(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&o.runs, "runs", false, "remove runs")
	flags.BoolVar(&o.cache, "cache", false, "remove cached calls")
	flags.Var(ageFlag(&o.age), "older-than", "remove only what is this old, such as 30d or 12h; alone, it means both kinds")
	flags.Var(countFlag(&o.keep), "keep", "keep the newest N runs of each solution or variant on each task")
	addYesFlag(cmd, &o.yes)
	addWorkspaceFlag(cmd, &o.workspace)
	return cmd
}

func ageFlag(into *time.Duration) pflag.Value {
	return &parsedFlag{kind: "AGE", set: func(text string) (err error) {
		if days, err := strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64); err == nil && strings.HasSuffix(text, "d") {
			text = fmt.Sprintf("%fh", days*24)
		}
		*into, err = time.ParseDuration(text)
		if err != nil || *into <= 0 {
			return errors.New("it must be a time with its unit, such as 30d or 12h")
		}
		return nil
	}}
}

func describeSize(size filehash.Size) string {
	if size.IsEstimate {
		return "about " + humanize.IBytes(uint64(size.Bytes))
	}
	return humanize.IBytes(uint64(size.Bytes))
}

func (a *app) clean(ctx context.Context, o cleanOptions) error {
	w := workspace.Open(o.workspace)
	all := runner.Holds(w)
	sized := func(count int, thing string, size filehash.Size) string {
		return words.Count(count, thing) + ", " + describeSize(size)
	}
	ofRuns, ofCalls := all.Sizes()
	a.out.Say(paths.Short(w.Root) + " holds:")
	a.out.Facts([][2]string{
		{"runs", sized(len(all.Runs), "run", ofRuns)}, {"cache", sized(len(all.Calls), "call", ofCalls)},
		{"clones", sized(len(paths.Folders(w.ReposDir())), "folder", runner.SizeOf(w.ReposDir()))},
	})
	if !o.runs && !o.cache {
		o.runs, o.cache = o.age > 0 || o.keep > 0, o.age > 0 && o.keep == 0
	}
	doomed := all.Unwanted(time.Now().Add(-o.age), o.keep)
	if !o.runs {
		doomed.Runs = nil
	}
	if !o.cache {
		doomed.Calls = nil
	}
	ofRuns, ofCalls = doomed.Sizes()
	ofRuns.Add(ofCalls)
	what := fmt.Sprintf("%s and %s (%s)", words.Count(len(doomed.Runs), "run"), words.Count(len(doomed.Calls), "cached call"),
		describeSize(ofRuns))
	switch {
	case !o.runs && !o.cache:
		a.out.Say("to remove some, add --runs or --cache, with --older-than or --keep")
		return nil
	case len(doomed.Runs)+len(doomed.Calls) == 0:
		a.out.Say("nothing to remove")
		return nil
	case !o.yes:
		if err := a.permit(ctx, "remove "+what+" for good"); err != nil {
			return err
		}
	}
	if err := doomed.Remove(); err != nil {
		return err
	}
	a.out.Say("removed " + what)
	return nil
}
