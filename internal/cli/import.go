package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"trapstreet/internal/author/dataset"
	"trapstreet/internal/base/words"
)

func (a *app) importCommand() *cobra.Command {
	var im dataset.Import
	cmd := &cobra.Command{
		Use:   "import FILE DIR",
		Short: "Turn a table of questions and answers into a task",
		Long: `Turn a table of questions and answers into a task.

FILE is CSV, TSV, JSON Lines, a JSON list or xlsx, of up to 100,000 rows and
1 MiB a cell. Columns with the usual names are found without the flags.`,
		Example: "  tp import questions.xlsx my-task\n" +
			"  tp import qa.csv my-task --input Frage --expected Antwort --judge 'exact --ignore-case'",
		Args: arguments(2, 2),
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
