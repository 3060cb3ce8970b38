package cli

import (
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trapstreet/internal/author/dataset"
	"trapstreet/internal/author/promptfoo"
)

// updateMemory is a soft limit. A long list of cases is briefly parsed into a hundred times its size,
// and the collector would otherwise let the heap double from there.
const updateMemory = 128 << 20

func (a *app) importCommand() *cobra.Command {
	var im dataset.Import
	cmd := &cobra.Command{
		Use:   "import FILE... DIR",
		Short: "Turn a dataset or a table of questions and answers into a task",
		Long: `Turn a dataset or a table of questions and answers into a task.

FILE is a path or an https address. It is CSV, TSV, JSON Lines, JSON, Parquet or
xlsx, gzipped or not, of up to 100,000 rows. The usual layouts need no flags:
worked solutions, multiple choice, lists of accepted answers, code with tests.
Several files, or a folder, make one task whose cases are tagged by file.
A COLUMN can be a field inside another, such as question.stem.

A promptfooconfig.yaml becomes DIR/task and DIR/solution, and a table with
__expected columns a task with checks.`,
		Example: "  tp import test.jsonl gsm8k\n" +
			"  tp import data/test mmlu --shots 5 --shots-from data/dev\n" +
			"  tp import qa.csv my-task --input Frage --expected Antwort\n" +
			"  tp import reviews.csv tone --template 'Is this kind? {text}' --expected kind\n" +
			"  tp import qa.csv my-task --update\n" +
			"  tp import promptfooconfig.yaml evals",
		Args: arguments(2, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			im.Sources = args[:len(args)-1]
			im.Dir = args[len(args)-1]
			if i := slices.IndexFunc(im.Sources, promptfoo.Recognises); i >= 0 && len(im.Expected) == 0 {
				return a.importPromptfoo(cmd, im.Sources, im.Sources[i], im.Dir)
			}
			if im.Update {
				debug.SetMemoryLimit(updateMemory)
			}
			show, end := a.log.Downloading()
			im.Downloading = show
			im.WithoutShots = cmd.Flags().Changed("shots") && im.Shots == 0
			made, err := im.Run(cmd.Context())
			end()
			if err != nil {
				return err
			}
			a.out.Imported(made, im.Dir)
			for _, warning := range made.Warnings {
				a.log.Warn(warning)
			}
			a.out.Say("next: " + nextAfterTask(im.Dir))
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&im.Inputs, "input", nil, "the question's `COLUMN`; repeat it to join several")
	flags.StringVar(&im.Template, "template", "", "build the question from this `TEXT`, with columns as {NAME}")
	flags.StringArrayVar(&im.Expected, "expected", nil, "the answer's `COLUMN`; repeat it to accept any of several")
	flags.StringVar(&im.Pattern, "expected-pattern", "", "expect only the first group of this `REGEX`")
	flags.StringVar(&im.AnswerAs, "answer-as", "", "the `FORM` of the answers, where import asks: "+strings.Join(dataset.AnswerForms, ", "))
	flags.StringVar(&im.ID, "id", "", "a `COLUMN` of ids (default: case_0001 and so on)")
	flags.StringVar(&im.Tags, "tags", "", "a `COLUMN` of tags, with commas between them")
	flags.StringArrayVar(&im.Vars, "vars", nil, "a `COLUMN` that solutions and templates are to see too; repeatable")
	flags.IntVar(&im.Shots, "shots", 0, "put `N` worked examples before each question")
	flags.StringVar(&im.ShotsFrom, "shots-from", "", "the `FILE` or folder with those examples")
	flags.StringVar(&im.Judge, "judge", "", "the `KIND` of built-in judge, with any options, or none (default: by the answers)")
	flags.BoolVar(&im.NoHeader, "no-header", false, "the table has no header; name columns by number, from 1")
	flags.StringVar(&im.Sheet, "sheet", "", "the workbook's sheet of this `NAME` (default: the first)")
	flags.StringVar(&im.Key, "rows", "", "the `KEY` of the rows, in a JSON object that has several lists")
	flags.StringVar(&im.Encoding, "encoding", "", "the `NAME` of the text's encoding, such as windows-1250 or shift_jis")
	flags.BoolVar(&im.Update, "update", false, "import again into the task in DIR, keeping its ids and its judge")
	return cmd
}

func (a *app) importPromptfoo(cmd *cobra.Command, all []string, source, dir string) error {
	if len(all) > 1 {
		return fmt.Errorf("%s is promptfoo's, and cannot be joined with other files\nimport it alone", source)
	}
	var given []string
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			given = append(given, "--"+flag.Name)
		}
	})
	if given != nil {
		return fmt.Errorf("%s is promptfoo's, and says for itself how it is to be read\nleave out %s", source, strings.Join(given, " and "))
	}
	made, err := promptfoo.Import(cmd.Context(), source, dir)
	if err != nil {
		return err
	}
	a.out.ImportedPromptfoo(made)
	for _, left := range made.Left {
		a.log.Warn(left.Error())
	}
	switch {
	case made.Cases == 0:
		a.out.Say("next: give the cases what they lack, and take out their skip")
	case made.SolutionDir == "":
		a.out.Say("next: " + nextAfterTask(made.TaskDir))
	default:
		a.out.Say("next: tp run " + shellquote.Join(made.SolutionDir))
	}
	return nil
}
