package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
)

func (a *app) judgeCommand() *cobra.Command {
	var about strings.Builder
	about.WriteString("Built-in judges, for the judge of a traptask.yaml. KIND is one of:\n")
	for _, kind := range judges.Kinds {
		fmt.Fprintf(&about, "\n  %-9s %s", kind.Name, kind.Passes)
	}
	cmd := &cobra.Command{
		Use:   "judge KIND",
		Short: "Built-in judges, for the judge of a traptask.yaml",
		Long:  about.String(),
		Example: "  judge: {cmd: tp judge number --tolerance 0.01}\n" +
			"  judge: {cmd: tp judge exact --extract answer-line --ignore-case}\n" +
			"  judge: {cmd: tp judge tests --run 'python3 test.py' --answer-file solution.py}",
		ValidArgs: judges.Names(),
		// Which flags there are depends on the kind.
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			kind, err := judges.Parse(args)
			if errors.Is(err, pflag.ErrHelp) {
				return cmd.Help()
			}
			if err != nil {
				return err
			}
			return a.judge(cmd.Context(), kind)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().AddFlagSet(judges.AllFlags())
	return cmd
}

// judge scores the case that this process was started for.
func (a *app) judge(ctx context.Context, kind judges.Kind) error {
	var manifest score.Manifest
	if json.Unmarshal([]byte(os.Getenv(config.TaskManifestVar)), &manifest) != nil {
		return errors.New(config.TaskManifestVar + " is not set\n" +
			"a judge is the cmd of judge in a traptask.yaml, and tp run starts it")
	}
	// A task can start this command with any variables, so here none allows tests outside the sandbox.
	setting := judges.Setting{TaskDir: ".", ExpectedDir: filepath.Dir(string(manifest.ExpectedDir)), Vars: os.Environ()}
	if err := kind.Prepare(ctx, setting); err != nil {
		return err
	}
	input := manifest.Input(os.Getenv)
	input.Log = a.stderr
	metrics, err := kind.Score(ctx, input)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "%s\n", jsonval.Of(metrics))
	return err
}
