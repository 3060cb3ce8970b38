package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"trapstreet/internal/author"
	"trapstreet/internal/config"
	"trapstreet/internal/jsonval"
	"trapstreet/internal/judges"
	"trapstreet/internal/runner"
	"trapstreet/internal/schema"
	"trapstreet/internal/words"
)

func (a *app) importCommand() *cobra.Command {
	var im author.Import
	cmd := &cobra.Command{
		Use:   "import FILE DIR",
		Short: "Turn a table of questions and answers into a task",
		Long: `Turn a table of questions and answers into a task.

FILE is CSV, TSV, JSON Lines, a JSON list or xlsx, of up to 100,000 rows and
1 MiB a cell. Columns with the usual names are found without the flags.`,
		Example: "  tp import questions.xlsx my-task\n  tp import qa.csv my-task --input Frage --expected Antwort --judge 'exact --ignore-case'",
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			im.File, im.Dir = args[0], args[1]
			made, err := im.Run(cmd.Context())
			if err != nil {
				return err
			}
			a.out.Say("wrote " + words.Count(made.Cases, "case") + " to " + im.Dir)
			a.out.Facts([][2]string{
				{"input", strings.Join(made.Inputs, ", ")}, {"expected", made.Expected}, {"id", made.ID}, {"tags", made.Tags},
				{"not used", words.Some(made.Unused)}, {"judge", "tp judge " + made.Judge},
			})
			a.out.Say("next: " + nextAfterTask(im.Dir))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&im.Inputs, "input", nil, "the question's `COLUMN`; repeat it to join several")
	flags.StringVar(&im.Expected, "expected", "", "the answer's `COLUMN`")
	flags.StringVar(&im.ID, "id", "", "a `COLUMN` of ids (default: case_0001 and so on)")
	flags.StringVar(&im.Tags, "tags", "", "a `COLUMN` of tags, with commas between them")
	flags.StringVar(&im.Judge, "judge", "", "the `KIND` of built-in judge, with any options (default: by the answers)")
	flags.StringVar(&im.Sheet, "sheet", "", "the workbook's sheet of this `NAME` (default: the first)")
	return cmd
}

func (a *app) judgeCommand() *cobra.Command {
	var judge judges.Judge
	cmd := &cobra.Command{
		Use:   "judge KIND",
		Short: "Built-in judges, for the judge of a traptask.yaml",
		Long: `Built-in judges, for the judge of a traptask.yaml. KIND is one of:

  exact     the answer is the expected text
  contains  the answer holds it, as whole words
  regex     the answer matches the expected pattern
  number    the answer's last number is the expected one
  choice    the answer names the expected choice, and no other
  json      the answer has the expected structure and values
  files     each expected file has its equal among the outputs
  llm       a model scores the answer by a rubric`,
		Example:   "  judge: {cmd: tp judge number --tolerance 0.01}\n  judge: {cmd: tp judge exact --extract answer-line --ignore-case}",
		ValidArgs: judges.Kinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := judge.Ready(args); err != nil {
				return err
			}
			var manifest runner.JudgeManifest
			if json.Unmarshal([]byte(os.Getenv(config.TaskManifestVar)), &manifest) != nil {
				return errors.New(config.TaskManifestVar + " is not set\na judge is the cmd of judge in a traptask.yaml, and tp run starts it")
			}
			c, _ := runner.BuiltInCase(manifest, ".", os.Getenv) // with no meta file, the solution is taken to have succeeded
			verdict, err := judge.Score(cmd.Context(), c)
			if err == nil {
				_, err = fmt.Fprintf(a.stdout, "%s\n", jsonval.Of(verdict))
			}
			return err
		},
	}
	judge.AddFlags(cmd.Flags())
	return cmd
}

func (a *app) checkCommand() *cobra.Command {
	var output, solution, envFile string
	var setUp bool
	cmd := &cobra.Command{
		Use:   "check [TASK]",
		Short: "Find what would make a task's scores meaningless",
		Long: `Find what would make a task's scores meaningless, and exit 4 on an error.

It looks at the task's files, and runs its judge and grader on stand-in answers.`,
		Example: "  tp check my-task\n  tp check my-task --solution known-good -o json",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			checked, err := a.check(cmd.Context(), firstOr(args, "."), solution, envFile, setUp)
			if err != nil {
				return err
			}
			if output == formatJSON {
				err = jsonval.Write(a.stdout, checked)
			} else {
				a.out.Checked(checked)
			}
			if !checked.OK {
				return exitError{exitGate, err}
			}
			return err
		},
	}
	outputFlag(cmd, &output)
	cmd.Flags().StringVar(&solution, "solution", "", "also require full marks of the solution in `DIR`")
	cmd.Flags().Var(pathFlag(&envFile), "env-file", "a dotenv file with variables for every step")
	cmd.Flags().BoolVar(&setUp, "setup-task", false, "run the task's setup_cmd first")
	return cmd
}

func (a *app) check(ctx context.Context, dir, solution, envFile string, setUp bool) (*author.Checked, error) {
	env, err := runner.Inherit(envFile)
	if err != nil {
		return nil, err
	}
	ui := a.runnerUI(&consent{})
	if task, err := config.OpenTask(dir); setUp && err == nil {
		if err := runner.SetUp(ctx, task.Setup, task.Dir, env, ui); err != nil {
			return nil, err
		}
	}
	checked, err := author.Check(ctx, dir, env)
	if err != nil || solution == "" || checked.Tried == 0 {
		return checked, err
	}
	result, err := runner.Trial(ctx, solution, dir, envFile, ui)
	if err == nil {
		checked.CheckSolution(result)
	}
	return checked, err
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema NAME", Short: "Print the JSON Schema of trap, traptask or report", Example: "  tp schema traptask > traptask.schema.json",
		Args: arguments(1, 1), ValidArgs: schema.Names,
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := schema.Of(args[0])
			if err == nil {
				_, err = a.stdout.Write(text)
			}
			return err
		},
	}
}
