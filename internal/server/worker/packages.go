package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/env"
	"trapstreet/internal/env/proc"
)

// A lock file can name any address, and a package manager reads settings that run code. So only names, versions and hashes
// are taken from an entry, and the sandbox that has the network has nothing else of it.

const largestLock = 16 << 20

// findLock returns the nearest file of a name, in the solution's folder or above it. The text is nil if there is none.
func (s *site) findLock(name string) (folder string, text []byte, _ error) {
	for folder = s.folder; ; folder = path.Dir(folder) {
		if file, err := os.OpenInRoot(s.commit, "."+path.Join(folder, name)); err == nil {
			defer file.Close()
			if text, err = io.ReadAll(io.LimitReader(file, largestLock)); err != nil || len(text) == largestLock {
				return "", nil, broken("its " + name + " is not a file of less than 16 MiB")
			}
			return folder, text, nil
		}
		if folder == "/" {
			return "", nil, nil
		}
	}
}

// download runs a script of the worker's own, with the network, in a new folder below the packages.
func (s *site) download(ctx context.Context, name, list, script string, args ...string) error {
	dir := filepath.Join(s.packages, name)
	if err := cmp.Or(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "list"), []byte(list), 0o600)); err != nil {
		return err
	}
	policy := s.Worker.policy(env.Mount{Source: dir, At: packagesDir + "/" + name, Writable: true})
	policy.Network, policy.Filtered = true, true
	vars := env.Vars{"HOME=" + workDir, "UV_NATIVE_TLS=1", "UV_PYTHON_DOWNLOADS=never"}
	for _, variable := range []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"} {
		if file := os.Getenv(variable); file != "" {
			vars, policy.Read = vars.With(variable, file), append(policy.Read, file)
		}
	}
	_, err := s.exec(ctx, policy, proc.Spec{Args: append([]string{"/bin/sh", "-ec", script, "sh"}, args...), Dir: packagesDir + "/" + name, Env: vars})
	if fault, ok := errors.AsType[taskFault](err); ok {
		return undelivered("its packages could not be fetched: " + string(fault))
	}
	return err
}

var (
	requirement    = lazyregexp.New(`^\w[\w.-]*==[\w.!+]+( ; [\w .'<>=!~()*]+)?( --hash=sha\d+:[0-9a-f]+)+$`)
	requiresPython = lazyregexp.New(`(?m)^requires-python = "([<>=!~][\d.*<>=!~, ]+)"`)
)

const venvDir = packagesDir + "/python/venv"

func (s *site) fetchPythonPackages(ctx context.Context) error {
	folder, lock, err := s.findLock("uv.lock")
	if lock == nil {
		return err
	}
	s.vars = env.Merge(s.vars, env.Vars{"UV_OFFLINE=1", "UV_FROZEN=1", "UV_NO_SYNC=1", "UV_PYTHON_DOWNLOADS=never"})
	exported, err := s.offline(ctx, "reading its uv.lock", false, s.folder, "uv", "export", "--no-config", "--no-emit-workspace", "--no-header", "--no-annotate")
	if err != nil {
		return err
	}
	list, err := pinnedRequirements(string(exported))
	if err != nil {
		return err
	}
	if list != "" && s.PythonIndex == "" {
		return undelivered("it has a uv.lock, and this server installs no Python packages; its operator can name an index with --python-index")
	}
	python := "python3"
	if match := requiresPython.FindStringSubmatch(string(lock)); match != nil {
		python = match[1]
	}
	const script = `uv venv --quiet --no-config --python "$1" venv
[ ! -s list ] || uv pip install --quiet --no-config --python venv --index-url "$2" --require-hashes --only-binary :all: --no-deps --link-mode copy -r list`
	if err := s.download(ctx, "python", list, script, python, s.PythonIndex); err != nil {
		return err
	}
	s.vars = s.vars.Prepend("PATH", venvDir+"/bin", ":").With("VIRTUAL_ENV", venvDir).With("UV_PROJECT_ENVIRONMENT", venvDir)
	s.finishing = append(s.finishing, step{folder, `rm -rf .venv && ln -s ` + venvDir + ` .venv && { python -m compileall -qq ` + venvDir + `/lib || true; }`})
	return nil
}

// pinnedRequirements refuses any that is more than a name, a version and its hashes.
func pinnedRequirements(exported string) (string, error) {
	var list strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(exported, "\\\n", "")) {
		line = strings.Join(strings.Fields(line), " ")
		if line == "" {
			continue
		}
		if !requirement.MatchString(line) {
			return "", broken(fmt.Sprintf("its uv.lock has %.100q; only packages from an index are installed, and none from a path or an address", line))
		}
		list.WriteString(line + "\n")
	}
	return list.String(), nil
}

func (s *site) fetchNodePackages(ctx context.Context) error {
	folder, lock, err := s.findLock("package-lock.json")
	if lock == nil {
		return err
	}
	list, err := pinnedPackages(lock)
	if err != nil || list == "" {
		return err
	}
	if s.NPMIndex == "" {
		return undelivered("it has a package-lock.json, and this server installs no npm packages; its operator can name an index with --npm-index")
	}
	if err := s.download(ctx, "node", list, `xargs npm cache add --cache cache --registry "$1" --no-update-notifier < list`, s.NPMIndex); err != nil {
		return err
	}
	// npm finds a package in its cache by the lock's hash, whatever address is beside that.
	s.vars = env.Merge(s.vars, env.Vars{"npm_config_offline=true", "npm_config_ignore_scripts=true", "npm_config_update_notifier=false"})
	s.setUpVars = env.Vars{"npm_config_cache=" + packagesDir + "/node/cache", "npm_config_registry=" + s.NPMIndex}
	s.finishing = append(s.finishing, step{folder, "npm ci --no-audit --no-fund"})
	return nil
}

var packageAtVersion = lazyregexp.New(`^(@[a-z0-9][\w.-]*/)?[a-zA-Z0-9][\w.-]*@\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

// pinnedPackages lists those of a package-lock.json that are for this machine, as NAME@VERSION.
func pinnedPackages(text []byte) (string, error) {
	var lock struct {
		Packages map[string]struct {
			Name, Version, Resolved string
			Link, InBundle          bool
			OS, CPU                 []string
		}
	}
	if err := json.Unmarshal(text, &lock); err != nil || lock.Packages == nil {
		return "", broken("its package-lock.json cannot be read; write it again with npm 7 or later")
	}
	var list []string
	for place, p := range lock.Packages {
		i := strings.LastIndex(place, "node_modules/")
		if i < 0 || p.Link || p.InBundle || !suits(p.OS, runtime.GOOS) || !suits(p.CPU, strings.Replace(runtime.GOARCH, "amd64", "x64", 1)) {
			continue
		}
		spec := cmp.Or(p.Name, place[i+len("node_modules/"):]) + "@" + p.Version
		isArchive := strings.HasSuffix(spec, ".tgz") || strings.Contains(p.Version, ".tar") // which npm would take for a file
		if !packageAtVersion.MatchString(spec) || isArchive || p.Resolved != "" && !strings.HasPrefix(p.Resolved, "http") {
			return "", broken(fmt.Sprintf("its package-lock.json has %.100q; only packages from an index are installed, and none from a path or from git", spec))
		}
		list = append(list, spec)
	}
	slices.Sort(list)
	return strings.Join(slices.Compact(list), "\n"), nil
}

// suits reads a package's list of systems or processors, in which ! rules one out.
func suits(list []string, ours string) bool {
	onlyRulesOut := !slices.ContainsFunc(list, func(each string) bool { return !strings.HasPrefix(each, "!") })
	return slices.Contains(list, ours) || onlyRulesOut && !slices.Contains(list, "!"+ours)
}
