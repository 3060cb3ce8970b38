// Package bwrap is the backend that has bubblewrap enforce a policy, for a solution on a user's
// machine and for a judge on a server alike. Each command gets new namespaces, and a file system
// that starts empty: what the policy does not add is not there.
//
// New turns the policy into a list of mounts once. Open adds the mounts of one case.
package bwrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/proc"
)

// Places in every sandbox.
const (
	toolDir    = guest.Dir
	inputsDir  = "/case/inputs"
	outputsDir = "/case/outputs"
	cacheDir   = "/var/cache/tp"
)

var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"}

// Backend opens sandboxes.
type Backend struct {
	program string
	policy  env.Policy
	view    view
	// guarded holds, by folder, the names that a step could change and no mount can hold in place.
	guarded map[string][]string
	// reserved are the folders of Policy.Reserve that have to be held empty.
	reserved []string
}

// New returns a backend for the policy, or says why this machine can have none.
func New(ctx context.Context, policy env.Policy) (*Backend, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("the sandbox needs Linux\nuse a Linux machine, container or virtual machine")
	}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("the sandbox needs bubblewrap, and bwrap is not on PATH\n" +
			"install it: apt install bubblewrap, or dnf install bubblewrap")
	}
	proc.WithholdInherited()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	b := &Backend{program: program, policy: policy, guarded: map[string][]string{}}
	b.view.show(systemDirs...)
	b.view.bind(self, toolDir+"/tp", false)
	for _, scratch := range policy.Scratch {
		b.view.scratch(scratch.At, scratch.Bytes)
	}
	if err := b.probe(ctx); err != nil {
		return nil, err
	}
	if err := b.allow(); err != nil {
		return nil, err
	}
	b.restrict()
	for _, path := range policy.Need {
		if !b.view.sees(paths.Resolved(path)) {
			return nil, env.Masked(path)
		}
	}
	return b, nil
}

// probe starts a sandbox with nothing of the user's in it, so that its failure is the machine's.
func (b *Backend) probe(ctx context.Context) error {
	cmd := proc.Probe(ctx, b.program, b.args(b.view, "/", []string{"/bin/sh", "-c", ":"})[1:]...)
	cmd.Env = []string{}
	out, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	said := cmp.Or(strings.TrimSpace(string(out)), err.Error())
	if strings.Contains(said, "--size") {
		version, _ := exec.CommandContext(ctx, b.program, "--version").Output()
		return fmt.Errorf("this machine's bubblewrap is too old to limit a job's disk: it is %s, and --size needs 0.7 or later\n"+
			"install bubblewrap 0.7 or later", cmp.Or(strings.TrimSpace(string(version)), "of no known version"))
	}
	return fmt.Errorf("the sandbox cannot start here: %s\n"+
		"allow unprivileged user namespaces; a container needs its seccomp and AppArmor profiles to allow them", said)
}

// allow adds what the policy lets steps read and write.
func (b *Backend) allow() error {
	if b.policy.Cache != "" {
		if err := os.MkdirAll(b.policy.Cache, 0o700); err != nil {
			return err
		}
		b.view.bind(b.policy.Cache, cacheDir, true)
	}
	b.view.show(b.policy.Read...)
	b.view.showTools(b.policy.Tools)
	for _, dir := range b.policy.Extend {
		if b.view.sees(dir) {
			b.view.extend(dir)
		}
	}
	for _, dir := range b.policy.Write {
		b.view.bind(dir, dir, true)
	}
	for _, m := range b.policy.Mounts {
		b.view.bind(m.Source, m.At, m.Writable)
	}
	return nil
}

// restrict takes back what the policy hides and protects.
func (b *Backend) restrict() {
	if b.policy.Hide != nil {
		b.view.hide(b.policy.Hide(b.view.sees))
	}
	var protected []string
	if b.policy.Protect != nil {
		protected = b.policy.Protect()
	}
	for _, dir := range b.policy.Reserve {
		if isAbsentOrEmpty(dir) {
			b.reserved = append(b.reserved, dir)
		} else {
			protected = append(protected, dir)
		}
	}
	for _, path := range protected {
		b.protect(path)
	}
	maps.DeleteFunc(b.guarded, func(dir string, _ []string) bool { return !b.view.canWrite(dir) })
	b.reserved = slices.DeleteFunc(b.reserved, func(dir string) bool { return !b.view.canWrite(filepath.Dir(dir)) })
}

// args are bwrap's arguments, with its name first, for running a command in a folder of the view.
func (b *Backend) args(v view, dir string, command []string) []string {
	// As root, bwrap keeps capabilities unless it is told otherwise.
	args := []string{"bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"}
	if b.policy.Network {
		args = append(args, "--share-net")
	}
	return slices.Concat(args, v.args(), []string{"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", dir, "--"}, command)
}
