package cli

import (
	"os"

	"github.com/spf13/cobra"

	"trapstreet/internal/solvers"
	"trapstreet/internal/solvers/agents"
)

func (a *app) shapeCommand() *cobra.Command {
	cmd := parent("shape", "Built-in solutions, for the cmd of a trap.yaml")
	for _, shape := range solvers.Shapes() {
		cmd.AddCommand(a.answering(shape))
	}
	// Each shape has these flags of its own, which may also come before the shape's name.
	solvers.AddCommonFlags(cmd.PersistentFlags())
	return cmd
}

// answering is the command that runs a shape on the case that it was started for.
func (a *app) answering(shape solvers.Shape) *cobra.Command {
	help := shape.Help()
	cmd := &cobra.Command{
		Use: help.Use, Short: help.Short, Long: help.Long, Example: help.Example, Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := solvers.OwnCase(shape, a.stdout, a.stderr)
			if err != nil {
				return exitError{solvers.ExitConfiguration, err}
			}
			return exitWith(shape.Run(cmd.Context(), c))
		},
	}
	shape.AddFlags(cmd.Flags())
	if agent, isAgent := shape.(*solvers.Agent); isAgent {
		a.addDescribing(cmd, agent)
	}
	return cmd
}

// addDescribing lets tp shape acp --describe run outside any case, where it may have to install its agent first.
func (a *app) addDescribing(cmd *cobra.Command, agent *solvers.Agent) {
	answers := &consent{}
	answers.addInstallFlag(cmd)
	answer := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !agent.Describe {
			return answer(cmd, args)
		}
		installer := agents.Installer{Path: os.Getenv("PATH"), Ask: a.runnerUI(answers).Install, Note: a.log.Note}
		if err := agent.Install(cmd.Context(), installer); err != nil {
			return exitError{solvers.ExitConfiguration, err}
		}
		return exitWith(agent.Run(cmd.Context(), solvers.Case{Dir: ".", Getenv: os.Getenv, Stdout: a.stdout, Stderr: a.stderr}))
	}
}

func exitWith(code int, cause error) error {
	if code == 0 {
		return nil
	}
	return exitError{code, cause}
}
