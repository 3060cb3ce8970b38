package cli

import (
	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
)

func (a *app) runsCommand() *cobra.Command {
	var t target
	var output string
	cmd := &cobra.Command{
		Use:     "runs [SOLUTION]",
		Short:   "List stored runs, newest first",
		Example: "  tp runs\n  tp runs my-solver --task sum -o json",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			t.solution = firstOr(args, "")
			series, err := t.series()
			if err != nil {
				return err
			}
			statuses := series.Statuses(series.Key, t.alias())
			switch {
			case output == formatJSON:
				return jsonval.Write(a.stdout, statuses)
			case len(statuses) == 0:
				a.log.Say("no runs in " + paths.Short(series.Root) + " yet; start one with: " + t.command("run"))
			default:
				a.out.Runs(statuses)
			}
			if others := len(series.RunDirs("", t.alias())) - len(statuses); others > 0 && t.solution == "" && output != formatJSON {
				a.log.Note("the workspace has " + words.Count(others, "more run") + "; to list them, name their solution, or the task of a --model or --cmd")
			}
			return nil
		},
	}
	t.addFlags(cmd)
	cmd.Flags().Lookup("task").Usage = "list only the runs of the task with this `ALIAS`"
	outputFlag(cmd, &output)
	return cmd
}
