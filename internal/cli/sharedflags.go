package cli

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"trapstreet/internal/config"
	"trapstreet/internal/env/container"
	"trapstreet/internal/runner"
	"trapstreet/internal/workspace"
)

// addScoringFlags adds the flags that bear on a task's judge and grader.
func addScoringFlags(cmd *cobra.Command, request *runner.Request, c *consent) {
	flags := cmd.Flags()
	flags.VarP(jobsFlag(&request.Settings.Jobs), "jobs", "j", "cases at a time, or auto for as many as the models take (default: auto with --model, else jobs in trap.yaml, or 1)")
	flags.Var(pathFlag(&request.Settings.EnvFile), "env-file", "a dotenv file with variables for every step")
	flags.StringVar(&request.CloneTo, "clone-to", "", "clone a remote solution into `DIR`")
	flags.BoolVar(&request.SetupTask, "setup-task", false, "run the task's setup_cmd first")
	flags.Func("note", "keep this `TEXT` with the run", func(text string) error {
		request.Note = strings.TrimSpace(text)
		if utf8.RuneCountInString(text) > longestNote {
			return errors.New("it is longer than the limit of 500 characters")
		}
		return nil
	})
	addEngineFlags(cmd, &request.Settings)
	c.addFlags(cmd)
}

// addEngineFlags adds the flags for cases with environments of their own.
func addEngineFlags(cmd *cobra.Command, settings *workspace.Settings) {
	engines := strings.Join(container.Engines, ", ")
	cmd.Flags().Func("engine", "start containers with this `ENGINE`: "+engines+" (default: the first that works)", func(text string) error {
		settings.Engine = strings.ToLower(text)
		if !slices.Contains(container.Engines, settings.Engine) {
			return errors.New("it must be one of " + engines)
		}
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions(container.Engines, cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().BoolVar(&settings.SkipUnsupported, "skip-unsupported", false, "leave out the cases that need what the engine cannot give")
	cmd.Flags().BoolVar(&settings.Build, "build", false, "build a case's Dockerfile, also where it names an image")
	cmd.Flags().StringVar(&settings.Reward, "reward", "", "take the score from the verifier's reward with this `NAME`")
	cmd.Flags().StringSliceVar(&settings.PassEnv, "pass-env", nil, "let the variable with this `NAME` into the containers, or its real key into the sandbox; repeatable")
}

func addCostFlags(cmd *cobra.Command, settings *workspace.Settings) {
	cmd.Flags().Var(budgetFlag(&settings.Budget), "budget", "stop with exit 5 once this many dollars are spent")
	switchFlags(cmd.Flags(), "cost", "meter calls to models (the default)", func(on bool) { settings.Metered = &on })
	addPricesFlag(cmd, &settings.PriceFile)
	switchFlags(cmd.Flags(), "transcripts", "keep each case's conversations (the default)", func(on bool) { settings.Transcripts = &on })
	cmd.Flags().Func("cache", "replay calls that were made before; `MODE` only makes no other call, and off overrules trap.yaml", func(mode string) error {
		settings.Cache = mode
		if !slices.Contains([]string{config.CacheOn, config.CacheOnly, config.CacheOff}, settings.Cache) {
			return errors.New("write --cache, --cache=only or --cache=off")
		}
		return nil
	})
	cmd.Flags().Lookup("cache").NoOptDefVal = config.CacheOn
}

func addTagFlag(cmd *cobra.Command, into *[]string) {
	cmd.Flags().StringArrayVarP(into, "tag", "t", nil, "go only by the cases with this `TAG`; repeatable")
}
