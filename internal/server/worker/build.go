package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/backends"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/model"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/runner"
	"trapstreet/internal/solvers"
	"trapstreet/internal/task"
	"trapstreet/internal/wire"
)

// Places in an entry's sandboxes.
const (
	entryDir    = "/entry"
	packagesDir = "/packages"
)

// allAnswersBytes is shared out among an entry's cases.
const allAnswersBytes = 256 << 20

// site is where an entry is built.
type site struct {
	*Worker
	// commit and packages are folders of this machine. Folder is the solution's, from the top of the commit.
	commit, packages, folder string
	// vars are this worker's own choice. They reach bwrap too, outside the sandbox, so none may come from the entry.
	vars, setUpVars env.Vars
	// finishing is what is left to do for its packages, once all downloads are over.
	finishing []step
}

// step is a script, and the folder of the commit that it runs in.
type step struct{ folder, script string }

// build fetches an entry into a folder, and sets it up. No case's input is in any sandbox so far.
func (w *Worker) build(ctx context.Context, e model.Evaluation, cases caseSets, dir string) (_ runner.Untrusted, err error) {
	launch, origin, terms := e.Header.Launch, e.Header.Provenance.Solution, e.Version.SiteRuns
	if i := slices.IndexFunc(cases.public, func(c task.Case) bool { return launch.Stdin != "" && !c.Inputs.Has(launch.Stdin) }); i >= 0 && !launch.Persistent {
		return runner.Untrusted{}, broken(fmt.Sprintf("case %s has no input %q, which its %s names as stdin", cases.public[i].ID, launch.Stdin, config.SolutionFile))
	}
	s := &site{
		Worker: w, commit: filepath.Join(dir, "commit"), packages: filepath.Join(dir, "packages"), folder: path.Clean("/" + string(origin.Subdirectory)),
		vars: env.Vars{"PATH=" + strings.Join(w.tools, ":"), "HOME=/tmp", "LANG=C.UTF-8"},
	}
	if err := cmp.Or(os.Mkdir(s.commit, 0o700), os.Mkdir(s.packages, 0o700)); err != nil {
		return runner.Untrusted{}, err
	}
	if err := w.checkOut(ctx, e, s.commit); err != nil {
		return runner.Untrusted{}, err
	}
	if err := s.setUp(ctx, launch.Setup); err != nil {
		return runner.Untrusted{}, err
	}

	u := runner.Untrusted{Spec: solvers.Program{}, Jobs: terms.Jobs, TempDir: dir}
	if launch.Persistent {
		u.Spec = solvers.Persistent{}
	}
	count := len(cases.public) + len(cases.scoredIn(e.Kind))
	u.Setting = solvers.Setting{
		Program:   env.Program{Command: config.Command{Args: commandOf(launch), ManifestVar: config.SolutionManifestVar}, Dir: entryDir + s.folder, Vars: s.vars},
		Stdin:     launch.Stdin,
		Timeout:   time.Duration(terms.Timeout * float64(time.Second)),
		MaxOutput: int64(min(wire.MaxAnswerBytes, allAnswersBytes/count)),
		Getenv:    s.vars.Get,
	}
	if u.Terms, err = w.proxyTerms(terms); err != nil {
		return u, err
	}
	u.Terms.Purse = proxy.NewPurse(terms.BudgetUSD - e.Spent.USD())
	policy := s.policy(false)
	policy.Limits.MemoryBytes = int64(terms.MemoryMB) << 20
	policy.Limits.DiskBytes = mostTempBytes
	u.Backend, err = backends.New(ctx, config.SandboxProxyOnly, policy)
	return u, err
}

// proxyTerms also refuses those that this worker has too little memory for.
func (w *Worker) proxyTerms(terms *model.SiteRuns) (proxy.Terms, error) {
	if int64(terms.MemoryMB)<<20 > w.MemoryBytes {
		return proxy.Terms{}, fmt.Errorf("the task gives a case %d MiB of memory, which is more than this worker's --job-memory", terms.MemoryMB)
	}
	book, err := prices.Open("", func(text string) { slog.Warn(text) })
	return proxy.Terms{Models: terms.Models, Getenv: os.Getenv, Book: book}, err
}

// commandOf gives the manifest its own name only inside the sandbox.
func commandOf(launch *model.Launch) []string {
	if launch.ManifestVar == config.SolutionManifestVar {
		return launch.Args
	}
	return slices.Concat([]string{"/bin/sh", "-c", `exec env -- "$0=$` + config.SolutionManifestVar + `" "$@"`, launch.ManifestVar}, launch.Args)
}

// policy is that of the entry's own code, which never has a network. It can write to itself only while it is set up.
func (s *site) policy(isWritable bool) env.Policy {
	policy := s.Worker.policy(
		env.Mount{Source: s.commit, At: entryDir, Writable: isWritable},
		env.Mount{Source: s.packages, At: packagesDir, Writable: isWritable},
	)
	policy.Scratch = slices.DeleteFunc(policy.Scratch, func(each env.Scratch) bool { return each.At == workDir })
	policy.Filtered = true
	return policy
}

// offline runs a command of the set-up, in a folder of the commit.
func (s *site) offline(ctx context.Context, what string, mayWrite bool, folder string, args ...string) ([]byte, error) {
	printed, err := s.exec(ctx, s.policy(mayWrite), proc.Spec{Args: args, Dir: entryDir + folder, Env: env.Merge(s.vars, s.setUpVars)})
	if fault, ok := errors.AsType[taskFault](err); ok {
		return nil, broken(what + " failed: " + string(fault))
	}
	return printed, err
}

// setUp downloads first. After the entry has been let write, this worker touches none of its folders.
func (s *site) setUp(ctx context.Context, script string) error {
	if err := s.fetchPythonPackages(ctx); err != nil {
		return err
	}
	if err := s.fetchNodePackages(ctx); err != nil {
		return err
	}
	for _, each := range s.finishing {
		if _, err := s.offline(ctx, "installing its packages", true, each.folder, "/bin/sh", "-c", each.script); err != nil {
			return err
		}
	}
	if script == "" {
		return nil
	}
	_, err := s.offline(ctx, "its setup_cmd, which has no network here,", true, s.folder, "/bin/sh", "-c", script)
	return err
}
