package runner

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/paths"
	"trapstreet/internal/sandbox"
	"trapstreet/internal/workspace"
)

// Where a sandboxed solution finds its case, and its tools their caches.
const (
	boxedInputs  = "/case/inputs"
	boxedOutputs = "/case/outputs"
	boxedCache   = "/var/cache/tp"
)

var cacheVars = map[string]string{
	"XDG_CACHE_HOME": "", "UV_CACHE_DIR": "/uv", "PIP_CACHE_DIR": "/pip", "npm_config_cache": "/npm",
	"GOCACHE": "/go-build", "GOMODCACHE": "/go-mod",
}

// confine builds the box that the solution runs in, if one is asked for. It never goes on without.
func (b *bench) confine(ctx context.Context) error {
	if b.sandboxMode = cmp.Or(b.settings.Sandbox, b.solution.Sandbox); b.sandboxMode == "" {
		return nil
	}
	box, err := sandbox.New(ctx)
	if err != nil {
		return err
	}
	box.Network = b.sandboxMode != config.SandboxOffline
	home, _ := os.UserHomeDir()
	caches, err := os.UserCacheDir()
	caches = filepath.Join(caches, "trapstreet", "sandbox", b.key)
	if err := cmp.Or(err, os.MkdirAll(caches, 0o700)); err != nil {
		return err
	}
	box.Scratch("/tmp", 0)
	box.Scratch("/dev/shm", 0)
	if home = filepath.Clean(home); filepath.IsAbs(home) && home != "/" {
		box.Scratch(home, 0)
	}
	box.Bind(caches, boxedCache, true)
	box.Show("/etc", "/etc/resolv.conf", "/opt", "/sys", "/nix", home+"/.local/lib",
		home+"/.local/share/uv/python", home+"/.rustup")
	for _, dir := range filepath.SplitList(b.solver.env.Get("PATH")) {
		box.ShowTools(filepath.Clean(dir))
	}
	b.showSolution(box, home)
	box.Hide(b.offLimits(box, home)...)

	if b.solution.Dir == b.task.Dir {
		return errors.New("the solution is in the task's own folder, which the sandbox masks\n" +
			"move the solution to a folder of its own")
	}
	for _, path := range b.solutionSide.named() {
		if !box.Sees(paths.Resolved(path)) {
			return b.solver.Pos.Problem("cmd names %s, which the sandbox masks\n"+
				"keep the solution's files in its own repository, and out of the task's folder", paths.Short(path))
		}
	}
	b.solver.env = b.solver.env.Without("TRAPSTREET_API_KEY", "OLDPWD")
	b.solver.env = b.solver.env.With("TMPDIR", "/tmp").prepend("PATH", sandbox.ToolDir, ":")
	for name, below := range cacheVars {
		b.solver.env = slices.Clip(b.solver.env.With(name, boxedCache+below))
	}
	b.box = box
	return nil
}

func (b *bench) showSolution(box *sandbox.Box, home string) {
	dir := b.solution.Dir
	if root := b.solutionSide.standing.Root; root != "" && root != home {
		box.Bind(root, root, false)
	}
	for _, path := range b.solutionSide.named() { // such as ../solution.py, outside any repository
		if parent := filepath.Dir(path); paths.Within(parent, dir) && parent != home && parent != os.TempDir() {
			box.Show(parent)
		}
	}
	b.makeRoomForUV(box)
	box.ShowTools(filepath.Dir(paths.Resolved(b.solver.path)))
	box.Bind(dir, dir, true)
	// Through these it could have a later run leave the sandbox.
	for _, name := range []string{".git", config.SolutionFile} {
		if path := filepath.Join(dir, name); paths.Exists(path) && paths.Resolved(path) == path {
			box.Bind(path, path, false)
		}
	}
}

// makeRoomForUV lets uv put its .venv and lock file beside a pyproject.toml above the solution.
// What is there stays read-only, and what uv adds lasts for one case.
func (b *bench) makeRoomForUV(box *sandbox.Box) {
	project := b.solution.Dir
	for box.Sees(filepath.Dir(project)) && !paths.Exists(project+"/pyproject.toml") {
		project = filepath.Dir(project)
	}
	ready := paths.Exists(project+"/.venv") && paths.Exists(project+"/uv.lock")
	if ready || project == b.solution.Dir || !paths.Exists(project+"/pyproject.toml") || paths.Within(b.task.Dir, project) {
		return
	}
	entries, _ := os.ReadDir(project)
	box.Scratch(project, 0)
	for _, entry := range entries {
		if path := filepath.Join(project, entry.Name()); entry.IsDir() || entry.Type().IsRegular() {
			box.Bind(path, path, false)
		}
	}
}

// offLimits lists all that holds answers, results or credentials.
func (b *bench) offLimits(box *sandbox.Box, home string) []string {
	own, task := b.solutionSide.standing, b.taskSide.standing
	hidden := []string{
		b.workspace.Root, b.task.Dir, b.task.InputsDir(), b.task.ExpectedDir(), home + "/.config/trapstreet",
		home + "/.local/share/trapstreet",
	}
	if task.Root != "" {
		if task.Root != own.Root {
			hidden = append(hidden, task.Root)
		}
		hidden = append(hidden, filepath.Join(task.Root, ".git"))
	}
	// The solution's repository may be the task's too, at any commit, or hold it as a submodule.
	if own.Root != "" && task.Root != "" && own.Root != task.Root {
		folder, _ := filepath.Rel(task.Root, b.task.Dir)
		if task.Remote != "" && gitsrc.SameRepo(own.Remote) == gitsrc.SameRepo(task.Remote) {
			hidden = append(hidden, filepath.Join(own.Root, folder), filepath.Join(own.Root, ".git"))
		}
		hidden = append(hidden, filepath.Join(own.Root, ".git", "modules"))
	}
	if source, isLocal := strings.CutPrefix(task.Remote, "file://"); isLocal && source != own.Root {
		hidden = append(hidden, source, source+".git")
	}
	for _, path := range b.taskSide.named() {
		if !paths.Within(b.solution.Dir, path) || !slices.Contains(b.solutionSide.named(), path) {
			hidden = append(hidden, path)
		}
	}
	for _, c := range b.cases { // links may lead out of the task's folder
		for _, file := range c.Expected.Files {
			if path := paths.Resolved(c.Expected.Path(file.Name)); !paths.Within(b.task.Dir, path) &&
				!paths.Within(b.task.ExpectedDir(), path) {
				hidden = append(hidden, path)
			}
		}
	}
	top := cmp.Or(own.Root, b.solution.Dir)
	if parent := filepath.Dir(top); own.Root == "" && box.Sees(parent) {
		top = parent
	}
	hidden = append(hidden, workspacesBelow(top)...)
	return slices.DeleteFunc(hidden, func(path string) bool { return path == b.solution.Dir || path == b.solver.path })
}

func workspacesBelow(top string) (found []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir() || path == top:
		case entry.Name() == workspace.DefaultDir || paths.Exists(path+"/.state/run.json"):
			found = append(found, path)
			return filepath.SkipDir
		case entry.Name() == ".git" || entry.Name() == ".venv" || slices.Contains(toolFolders, entry.Name()):
			return filepath.SkipDir
		}
		return nil
	})
	return found
}
