package runner

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/sandbox"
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
	var projects []string // the nearest may be a member of a workspace further up
	for dir := filepath.Dir(b.solution.Dir); box.Sees(dir) && dir != "/"; dir = filepath.Dir(dir) {
		ready := paths.Exists(dir+"/.venv") && paths.Exists(dir+"/uv.lock")
		if paths.Exists(dir+"/pyproject.toml") && !ready && !paths.Within(b.task.Dir, dir) {
			projects = append(projects, dir)
		}
	}
	for _, project := range projects {
		entries, _ := os.ReadDir(project)
		box.Scratch(project, 0)
		for _, entry := range entries {
			switch path := filepath.Join(project, entry.Name()); {
			case slices.Contains(projects, path):
			case entry.Type() == fs.ModeSymlink:
				target, _ := os.Readlink(path)
				box.Link(target, path)
			case entry.IsDir() || entry.Type().IsRegular():
				box.Bind(path, path, false)
			}
		}
	}
}
