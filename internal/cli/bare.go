package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/runner"
	"trapstreet/internal/solvers"
	"trapstreet/internal/workspace"
)

// asBare turns a request's argument into the task of a bare solution, if flags describe one.
func asBare(request *runner.Request, options config.Matrix) error {
	if len(options) == 0 {
		return nil
	}
	if err := solvers.CheckBareFlags(options); err != nil {
		return err
	}
	switch {
	case len(request.Solutions) > 1:
		return fmt.Errorf("--model and --cmd go with one task, and here are %s\nrepeat a flag for each of its values, as in --model A --model B",
			strings.Join(request.Solutions, " and "))
	case len(request.Set) > 0, request.Task != "", request.CloneTo != "", request.SetupSolution:
		return errors.New("--set, --task, --clone-to and --setup-solution are for a trap.yaml, which --model and --cmd do without\n" +
			"write: tp run TASK --model ID")
	}
	here, err := os.Getwd()
	request.Set = options
	request.Bare = &workspace.Bare{Dir: paths.Resolved(here), Task: request.Solutions[0]}
	return err
}
