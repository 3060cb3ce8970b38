package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/score"
	"trapstreet/internal/score/judges"
)

func (a *app) judgeCommand() *cobra.Command {
	var judge judges.Judge
	cmd := &cobra.Command{
		Use:   "judge KIND",
		Short: "Built-in judges, for the judge of a traptask.yaml",
		Long: `Built-in judges, for the judge of a traptask.yaml. KIND is one of:

  exact     the answer is the expected text
  contains  the answer holds it, as whole words
  regex     the answer matches the expected pattern
  number    the final answer, or else the last number, is the expected one
  math      the same, and also for formulas, tuples and intervals
  choice    the answer names the expected choice, and no other
  json      the answer has the expected structure and values
  files     each expected file has its equal among the outputs
  tests     a command passes on the answer, in the sandbox
  tools     the model called the expected tools, and no forbidden one
  llm       a model scores the answer by a rubric`,
		Example: "  judge: {cmd: tp judge number --tolerance 0.01}\n" +
			"  judge: {cmd: tp judge exact --extract answer-line --ignore-case}\n" +
			"  judge: {cmd: tp judge tests --run 'python3 test.py' --answer-file solution.py}",
		ValidArgs: judges.Kinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := judge.Ready(args); err != nil {
				return err
			}
			var manifest score.Manifest
			if json.Unmarshal([]byte(os.Getenv(config.TaskManifestVar)), &manifest) != nil {
				return errors.New(config.TaskManifestVar + " is not set\n" +
					"a judge is the cmd of judge in a traptask.yaml, and tp run starts it")
			}
			// A task can start this command with any variables, so here none allows tests outside the sandbox.
			setting := judges.Options{TaskDir: ".", ExpectedDir: filepath.Dir(string(manifest.ExpectedDir)), Vars: os.Environ()}
			if err := judge.Prepare(cmd.Context(), setting); err != nil {
				return err
			}
			c, _ := score.BuiltInInput(manifest, os.Getenv) // with no meta file, the solution is taken to have succeeded
			metrics, err := judge.Score(cmd.Context(), c)
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "%s\n", jsonval.Of(metrics))
			}
			return err
		},
	}
	judge.AddFlags(cmd.Flags())
	return cmd
}
