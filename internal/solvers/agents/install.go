package agents

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env/proc"
)

// DirVar names the folder that agents are installed in, in place of the user's cache.
const DirVar = "TRAP_AGENTS_DIR"

// locks pin each agent's dependencies, with their hashes. They name no registry, so the user's own is asked. To renew one, run this in its folder:
//
//	npm install --package-lock-only --save-exact --omit-lockfile-registry-resolved PACKAGE@VERSION
//
//go:embed locks
var locks embed.FS

// Installation is where an agent is on this machine. Node is empty for an agent that needs none.
type Installation struct{ Dir, Node string }

// Installer puts agents into the cache.
type Installer struct {
	// Path is searched for node and npm.
	Path string
	// Ask comes before a download. An error stops it.
	Ask  func(ctx context.Context, a Agent, dir string) error
	Note func(string)
}

// Dir is where the agent is installed, or would be.
func (a Agent) Dir() (string, error) {
	root := os.Getenv(DirVar)
	if root == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no folder to install %s in: %w\nset %s", a.ID, err, DirVar)
		}
		root = filepath.Join(cache, "trapstreet", "agents")
	}
	return filepath.Abs(filepath.Join(root, a.String()))
}

// program is "" unless the agent is installed in dir. Of several builds it takes the last by name, which runs on the widest range of processors.
func (a Agent) program(dir string) string {
	found, _ := fs.Glob(os.DirFS(dir), "node_modules/"+a.entry)
	if len(found) == 0 {
		return ""
	}
	return filepath.Join(dir, found[len(found)-1])
}

// Command is the command line that starts an installed agent.
func (a Agent) Command(at Installation) ([]string, error) {
	program := a.program(at.Dir)
	if at.Dir == "" || program == "" {
		return nil, fmt.Errorf("%s is not installed\nstart it with tp run, which installs it", a)
	}
	command := append([]string{program}, a.args...)
	if a.node > 0 {
		command = append([]string{at.Node}, command...)
	}
	return command, nil
}

// Provide finds an agent and a Node that can run it, and installs the agent if it is not there.
func (in Installer) Provide(ctx context.Context, a Agent) (at Installation, err error) {
	if at.Dir, err = a.Dir(); err != nil {
		return at, err
	}
	if a.node > 0 {
		if at.Node, err = in.findNode(ctx, a); err != nil {
			return at, err
		}
	}
	if a.program(at.Dir) == "" {
		err = in.install(ctx, a, at.Dir)
	}
	at.Dir = paths.Resolved(at.Dir)
	return at, err
}

// findNode asks Node where it is, since the one on PATH may be a version manager's script.
func (in Installer) findNode(ctx context.Context, a Agent) (string, error) {
	remedy := fmt.Sprintf("install Node %d or later, and put it first on PATH", a.node)
	path, err := proc.Find("node", ".", in.Path)
	if err != nil {
		return "", fmt.Errorf("%s needs Node, which is not on PATH\n%s", a.ID, remedy)
	}
	said, err := exec.CommandContext(ctx, path, "-p", "process.versions.node + ' ' + process.execPath").Output()
	version, binary, _ := strings.Cut(strings.TrimSpace(string(said)), " ")
	major, _, _ := strings.Cut(version, ".")
	switch number, errNumber := strconv.Atoi(major); {
	case cmp.Or(err, errNumber) != nil:
		return "", fmt.Errorf("%s does not tell its version: %w\n%s", path, cmp.Or(err, errNumber), remedy)
	case number < a.node:
		return "", fmt.Errorf("%s needs Node %d or later, and %s is %s\n%s", a.ID, a.node, path, version, remedy)
	}
	return binary, nil
}

// install fills a folder beside the agent's and renames it, so that an agent is there whole or not at all.
func (in Installer) install(ctx context.Context, a Agent, dir string) error {
	npm, err := proc.Find("npm", ".", in.Path)
	if err != nil {
		return fmt.Errorf("%s is installed with npm, which is not on PATH\ninstall Node, which comes with it", a.ID)
	}
	if err := in.Ask(ctx, a, dir); err != nil {
		return err
	}
	in.Note(fmt.Sprintf("installing %s@%s", a.Package, a.Version))
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return fmt.Errorf("cannot install %s: %w\nname another folder with %s", a.ID, err, DirVar)
	}
	return filelock.With(ctx, filepath.Dir(dir), func() error {
		if a.program(dir) != "" { // another tp held the lock
			return nil
		}
		// The npm of a killed tp may still write to its folder, so each attempt has a new one.
		const prefix = ".partial-"
		abandoned, _ := fs.Glob(os.DirFS(filepath.Dir(dir)), prefix+"*")
		for _, name := range abandoned {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(dir), name))
		}
		partial, err := os.MkdirTemp(filepath.Dir(dir), prefix)
		if err != nil {
			return err
		}
		defer os.RemoveAll(partial)
		if err := in.download(ctx, npm, a, partial); err != nil {
			return err
		}
		return cmp.Or(os.Chmod(partial, 0o755), os.RemoveAll(dir), os.Rename(partial, dir))
	})
}

// download runs none of the packages' scripts. The agents' native programs come as optional packages.
func (in Installer) download(ctx context.Context, npm string, a Agent, dir string) error {
	lock, _ := fs.Sub(locks, "locks/"+a.ID)
	if err := os.CopyFS(dir, lock); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, npm, "ci", "--prefix", dir, "--global=false", "--ignore-scripts", "--include=optional",
		"--no-audit", "--no-fund", "--loglevel=error")
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "PATH="+in.Path)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
	said, err := cmd.CombinedOutput()
	if err == nil && a.program(dir) == "" {
		err = errors.New("it has no program for this machine")
	}
	if err != nil {
		return fmt.Errorf("npm could not install %s@%s: %w\ncheck the network and npm's settings, and try again\n%s",
			a.Package, a.Version, err, words.Short(strings.TrimSpace(string(said)), 1000))
	}
	return nil
}
