package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"trapstreet/internal/author/scaffold"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/task"
)

func (a *app) initCommand() *cobra.Command {
	var task, language, model, server, commit string
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Write a small task and a solution that run at once",
		Example: "  tp init\n  tp init task my-task\n  tp init solution my-solver --task my-task --lang node",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			files, err := scaffold.NewSolution("solution", scaffold.InLanguage(scaffold.Languages[0]), "", "task")
			if err != nil {
				return err
			}
			maps.Copy(files, scaffold.NewTask("task"))
			return a.wrote(files, "task/ and solution/", "tp run solution\n      tp check task")
		},
	}
	solution := &cobra.Command{
		Use:   "solution DIR --task SOURCE",
		Short: "Write a solution",
		Example: "  tp init solution my-solver --task my-task\n  tp init solution my-solver --task sum --lang go\n" +
			"  tp init solution haiku --task my-task --model claude-haiku-4-5",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			alias, source, err := a.findTask(cmd.Context(), server, task, commit)
			if err != nil {
				return err
			}
			starter := scaffold.InLanguage(language)
			if model != "" {
				starter = scaffold.AskingModel(model, source)
			}
			files, err := scaffold.NewSolution(args[0], starter, alias, source)
			if err != nil {
				return err
			}
			return a.wrote(files, strings.Join(slices.Sorted(maps.Keys(files)), ", "), shellquote.Join("tp", "run", args[0]))
		},
	}
	solution.Flags().StringVar(&task, "task", "", "the task's `SOURCE`: a folder, a git source, or an id on the server")
	addCommitFlag(solution, &commit)
	choiceFlag(solution, &language, "lang", "", "the language", scaffold.Languages...)
	solution.Flags().StringVar(&model, "model", "", "write no program, and ask the model with this `ID`")
	solution.MarkFlagsMutuallyExclusive("lang", "model")
	addServerFlag(solution, &server)
	cmd.AddCommand(solution, a.initQuestionsCommand(), &cobra.Command{
		Use: "task DIR", Short: "Write a task", Example: "  tp init task my-task", Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.wrote(scaffold.NewTask(args[0]), args[0], nextAfterTask(args[0]))
		},
	})
	return cmd
}

func (a *app) initQuestionsCommand() *cobra.Command {
	var answers string
	cmd := &cobra.Command{
		Use:   "questions DIR --answers TASK",
		Short: "Write a task's questions without its answers, for a contest",
		Long: `Write a task's questions without its answers, for a contest.

Cases with the tag hidden or final are left out. The task then needs site_runs.`,
		Example: "  tp init questions quiz --answers private",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if answers == "" {
				return errors.New("the questions come from a task\nadd --answers with its folder")
			}
			t, err := task.Open(answers)
			if err != nil {
				return err
			}
			cases, err := scaffold.WriteQuestions(t, args[0])
			if err == nil {
				a.out.Say(fmt.Sprintf("wrote %s to %s\nnext: commit and push it, and then %s", words.Count(cases, "case"), args[0],
					shellquote.Join("tp", "task", "register", args[0], "--answers", answers)))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&answers, "answers", "", "the folder of the whole `TASK`, which stays private")
	return cmd
}

func nextAfterTask(dir string) string {
	return fmt.Sprintf("tp check %s\n      tp run %[1]s --model MODEL_ID\n"+
		"  or: tp init solution my-solver --task %[1]s", shellquote.Join(dir))
}

func (a *app) wrote(files scaffold.Files, what, next string) error {
	err := files.Write()
	if err == nil {
		a.out.Say("wrote " + what + "\nnext: " + next)
	}
	return err
}

// findTask pins a task that is named by its id on the server. Any other is taken as it is.
func (a *app) findTask(ctx context.Context, server, task, commit string) (alias, source string, err error) {
	if task == "" {
		return "", "", errors.New("a solution needs a task\nadd --task with a folder, a git source, or an id on the server")
	}
	if commit != "" && strings.ContainsAny(task, "/.") {
		return "", "", errors.New("--commit goes with a task's id on the server\nin a git source, write it after @")
	}
	if gitsrc.IsSource(task) || paths.IsDir(task) && commit == "" {
		return "", task, nil
	}
	if strings.ContainsAny(task, "/.") {
		return "", "", fmt.Errorf("there is no folder %s\n--task is seen from the current folder", task)
	}
	c, err := a.connect(server)
	if err != nil {
		return "", "", err
	}
	found, err := c.Task(ctx, task, commit)
	if err != nil {
		return "", "", fmt.Errorf("%s is no folder here, and was not found on %s: %w", task, c.Server, err)
	}
	return found.Task.ID, found.Version().Source, nil
}
