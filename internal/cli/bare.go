package cli

import (
	"errors"
	"os"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/runner"
	"trapstreet/internal/solvers"
	"trapstreet/internal/workspace"
)

// asBare turns a request's arguments into the tasks of a bare solution, if flags describe one.
func asBare(request *runner.Request, options config.Matrix) error {
	if len(options) == 0 {
		return nil
	}
	if _, err := solvers.Variants(options); err != nil {
		return err
	}
	if len(request.Set) > 0 || len(request.Tasks) > 0 || request.CloneTo != "" || request.SetupSolution {
		return errors.New("--set, --task, --clone-to and --setup-solution are for a trap.yaml, which --model and --cmd do without\n" +
			"write: tp run TASK... --model ID")
	}
	here, err := os.Getwd()
	request.Set = options
	request.Bare = &workspace.Bare{Dir: paths.Resolved(here)}
	return err
}
