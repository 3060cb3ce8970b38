package plan

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/workspace"
)

var (
	// loaderVars tell programs where to find code, or settings that name code.
	loaderVars = strings.Fields(`PATH LD_PRELOAD LD_LIBRARY_PATH BASH_ENV ENV PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE
		PYTHONPYCACHEPREFIX VIRTUAL_ENV CONDA_PREFIX UV_PROJECT UV_PROJECT_ENVIRONMENT UV_PYTHON UV_CONFIG_FILE UV_ENV_FILE
		UV_CACHE_DIR NODE_PATH NODE_OPTIONS PERL5LIB RUBYLIB GEM_HOME GEM_PATH CLASSPATH R_LIBS GOPATH GOCACHE
		GIT_CONFIG_GLOBAL GIT_EXEC_PATH XDG_CONFIG_HOME XDG_CACHE_HOME XDG_DATA_HOME HOME TMPDIR`)
	// foundAbove are the files that a judge's tools look for in the folders above its own.
	foundAbove = strings.Fields(`pyproject.toml uv.toml .python-version .tool-versions .node-version .nvmrc .env
		package.json node_modules .npmrc conftest.py pytest.ini tox.ini setup.cfg go.mod go.work Cargo.toml .cargo`)
)

// protectedPaths lists what decides the steps that tp runs as the user, in this run or a later one:
// git, setup commands, judges, graders, and the choice to have a sandbox at all.
func (p *Plan) protectedPaths() []string {
	solution := p.Sources.Solution
	tp, _ := os.Executable()
	protected := []string{tp, solution.Path(config.SolutionFile), paths.Resolved(prices.OwnPath())}
	for _, path := range []string{solution.EnvFile, p.EnvFile, p.Settings.PriceFile} {
		if path != "" {
			protected = append(protected, solution.Path(path))
		}
	}
	if baseline := p.Settings.Gate.Baseline; filepath.IsAbs(baseline) {
		protected = append(protected, baseline)
	}
	if solution.Setup.Script != "" { // a shell command may read any file there
		protected = append(protected, solution.Dir)
	}
	for _, ref := range solution.Tasks {
		if !gitsrc.IsSource(ref.Source) {
			protected = append(protected, solution.Path(ref.Source))
		} else if ref.CloneTo != "" {
			protected = append(protected, solution.Path(ref.CloneTo))
		}
	}
	return slices.Concat(protected, p.loadedCode(), p.lookedUpByJudges(), p.nestedProjects())
}

// loadedCode lists the places that variables have programs load code or trust certificates from.
func (p *Plan) loadedCode() (places []string) {
	for _, name := range slices.Concat(loaderVars, certificateVars) {
		entries := filepath.SplitList(p.Vars.Get(name))
		if name == "NODE_OPTIONS" {
			entries = strings.FieldsFunc(p.Vars.Get(name), func(r rune) bool { return strings.ContainsRune(` ="`, r) })
		}
		for _, entry := range entries {
			path := paths.From(p.Sources.Task.Dir, entry)
			places = append(places, path)
			if name == "PATH" && paths.IsDir(filepath.Dir(path)+"/lib") &&
				filepath.Dir(path) != p.Sources.Solution.Dir {
				places = append(places, filepath.Dir(path)) // a virtual environment's packages
			}
		}
	}
	return places
}

// lookedUpByJudges matters for a task inside the solution's folder, as one in the default workspace is.
func (p *Plan) lookedUpByJudges() (places []string) {
	t := p.Sources.Task
	if t.Setup.Script == "" && !p.Scorer.NeedsOfAny().TaskCode {
		return nil
	}
	names := foundAbove
	if !paths.Exists(filepath.Join(t.Dir, "pyproject.toml")) { // uv then takes the environment of a project above
		names = append(slices.Clone(names), ".venv")
	}
	for dir := filepath.Dir(t.Dir); paths.Within(p.Sources.Solution.Dir, dir) && dir != "/"; dir = filepath.Dir(dir) {
		for _, name := range names {
			places = append(places, filepath.Join(dir, name))
		}
	}
	return places
}

// nestedProjects finds the other solutions, tasks and repositories below the solution's folder.
func (p *Plan) nestedProjects() (places []string) {
	top, standing := p.Sources.Solution.Dir, p.solution.standing
	tracked := make(map[string]bool, len(standing.Tracked))
	for _, name := range standing.Tracked {
		tracked[filepath.Join(standing.Root, name)] = true
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir() || path == top:
		case holdsNoOwnCode(entry.Name()) || entry.Name() == workspace.DefaultDir:
			return filepath.SkipDir
		case p.solution.isForeign(path):
			places = append(places, path)
			return filepath.SkipDir
		case tracked[path] || paths.Exists(path+"/.git"): // a tracked folder is a submodule, which git status enters
			places = append(places, path+"/.git")
		}
		return nil
	})
	return places
}
