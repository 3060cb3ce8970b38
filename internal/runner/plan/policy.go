package plan

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/workspace"
)

// certificateVars name the certificates that a program trusts, which are often under the home folder.
var certificateVars = strings.Fields(`SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS
	GIT_SSL_CAINFO GIT_SSL_CAPATH AWS_CA_BUNDLE PIP_CERT DENO_CERT CARGO_HTTP_CAINFO npm_config_cafile
	GRPC_DEFAULT_SSL_ROOTS_FILE_PATH`)

// policy declares what the solution may do: read its own code and the user's tools, write its own
// folder, and neither see an answer nor change what tp later runs as the user.
func (p *Plan) policy() env.Policy {
	home, _ := os.UserHomeDir()
	home = filepath.Clean(home)
	caches, err := os.UserCacheDir()
	if err != nil {
		caches = p.Sources.Series.ReposDir()
	}
	policy := env.Policy{
		Read:    append(env.UserLibraries(home), "/etc", "/etc/resolv.conf", "/opt", "/sys", "/nix"),
		Tools:   append(filepath.SplitList(p.Vars.Get("PATH")), p.namedTools()...),
		Scratch: []env.Scratch{{At: "/tmp"}, {At: "/dev/shm"}},
		Cache:   filepath.Join(caches, "trapstreet", "sandbox", p.Sources.Series.Key),
		Hide:    func(visible func(string) bool) []string { return p.secrets(visible, home) },
		Network: true,

		StandInKeys: p.Solver.Sandbox != "",
	}
	policy.Read = append(policy.Read, p.Solver.Mounts.Checked...)
	if interpreter := p.Solver.Mounts.Interpreter; interpreter != "" {
		policy.Tools = append(policy.Tools, filepath.Dir(interpreter), filepath.Dir(paths.Resolved(interpreter)))
	}
	if filepath.IsAbs(home) && home != "/" {
		policy.Scratch = append(policy.Scratch, env.Scratch{At: paths.Resolved(home)})
	}
	dir := p.Sources.Solution.Dir
	for _, name := range certificateVars {
		for _, path := range filepath.SplitList(p.Vars.Get(name)) {
			policy.Read = append(policy.Read, paths.From(dir, path))
		}
	}
	if p.Solver.Untrusted { // it only starts there, and that may be the user's home
		policy.Scratch = append(policy.Scratch, env.Scratch{At: dir})
	} else {
		p.allowOwnFolder(&policy, home)
	}
	return policy
}

func (p *Plan) allowOwnFolder(policy *env.Policy, home string) {
	dir := p.Sources.Solution.Dir
	policy.Write = []string{dir}
	policy.Extend = p.unbuiltProjects()
	policy.Protect = p.protectedPaths
	policy.Reserve = []string{filepath.Join(dir, ".git"), filepath.Join(dir, workspace.DefaultDir)}
	policy.Need = append([]string{dir}, p.solution.named()...)
	if root := p.solution.standing.Root; root != "" && root != home {
		policy.Read = append(policy.Read, root)
	}
	for _, path := range p.solution.named() { // such as ../solution.py, outside any repository
		if parent := filepath.Dir(path); paths.Within(parent, dir) && parent != home && parent != os.TempDir() {
			policy.Read = append(policy.Read, parent)
		}
	}
}

// namedTools returns the folders of the programs that cmd names: first, or else within an argument
// and on PATH, as in tp shape cmd --template tool.
func (p *Plan) namedTools() []string {
	program := p.Solver.program
	dirs := []string{filepath.Dir(paths.Resolved(program.Path))}
	for word := range strings.FieldsSeq(strings.Join(program.Args[1:], " ")) {
		if path, err := proc.Find(word, program.Dir, p.Vars.Get("PATH")); err == nil && !strings.Contains(word, "/") {
			dirs = append(dirs, filepath.Dir(paths.Resolved(path)))
		}
	}
	return dirs
}

// unbuiltProjects are the folders above the solution in which uv would put a .venv or a lock file.
// The nearest may be a member of a workspace further up.
func (p *Plan) unbuiltProjects() (projects []string) {
	for dir := filepath.Dir(p.Sources.Solution.Dir); dir != "/"; dir = filepath.Dir(dir) {
		built := paths.Exists(dir+"/.venv") && paths.Exists(dir+"/uv.lock")
		if paths.Exists(dir+"/pyproject.toml") && !built && !paths.Within(p.Sources.Task.Dir, dir) {
			projects = append(projects, dir)
		}
	}
	return projects
}

// explainMasked says what to do about a solution that lies among what it may not see.
func (p *Plan) explainMasked(err error) error {
	switch masked, ok := errors.AsType[env.Masked](err); {
	case !ok:
		return err
	case string(masked) == p.Sources.Task.Dir:
		return errors.New("the solution is in the task's own folder, which the sandbox masks\n" +
			"move the solution to a folder of its own")
	default:
		return p.Solver.program.Pos.Problem("cmd names %s, which the sandbox masks\n"+
			"keep the solution's files in its own repository, and out of the task's folder", paths.Short(string(masked)))
	}
}
