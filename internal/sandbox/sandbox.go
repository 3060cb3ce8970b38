// Package sandbox describes what a process may see, and has bubblewrap enforce it.
// A box starts empty: what is not added to it is not there.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"trapstreet/internal/base/paths"
)

// ToolDir holds tp itself in every box.
const ToolDir = "/run/tp"

// Box is a view of the machine.
type Box struct {
	// Program is the path of bwrap.
	Program string
	Network bool
	mounts  []mount
}

type mount struct {
	at   string
	args []string
	// source is what shows through from the host. It is empty for a mask or a scratch folder.
	source   string
	writable bool
}

// New returns a box with the system's programs in it, or says why this machine can have none.
func New(ctx context.Context) (*Box, error) {
	if runtime.GOOS != "linux" {
		return nil, errors.New("the sandbox needs Linux\nuse a Linux machine, container or virtual machine")
	}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("the sandbox needs bubblewrap, and bwrap is not on PATH\n" +
			"install it: apt install bubblewrap, or dnf install bubblewrap")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	b := &Box{Program: program}
	for _, dir := range []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"} {
		if target, err := os.Readlink(dir); err == nil {
			b.Link(target, dir)
		} else {
			b.Show(dir)
		}
	}
	b.Bind(self, ToolDir+"/tp", false)
	if out, err := b.Command(ctx, "/", "/bin/sh", "-c", ":").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("the sandbox cannot start here: %s\n"+
			"allow unprivileged user namespaces; a container needs its seccomp and AppArmor profiles to allow them",
			cmp.Or(strings.TrimSpace(string(out)), err.Error()))
	}
	return b, nil
}

// Clone returns a box that can be added to by itself.
func (b *Box) Clone() *Box { return &Box{b.Program, b.Network, slices.Clone(b.mounts)} }

// Bind puts a file or folder of the host at a place in the box.
func (b *Box) Bind(source, at string, writable bool) {
	flag := "--ro-bind"
	if writable {
		flag = "--bind"
	}
	b.mounts = append(b.mounts, mount{at, []string{flag, source, at}, source, writable})
}

// Link makes a symbolic link in the box.
func (b *Box) Link(target, at string) {
	b.mounts = append(b.mounts, mount{at: at, args: []string{"--symlink", target, at}})
}

// Show makes paths of the host readable where they are, as far as they exist and are not yet.
func (b *Box) Show(places ...string) {
	for _, path := range places {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || resolved == "/" {
			continue
		}
		if !b.Sees(resolved) {
			b.Bind(resolved, resolved, false)
		}
		if resolved != path && b.holder(path).args == nil {
			b.Link(resolved, path)
		}
	}
}

// Scratch makes an empty folder in memory that holds so many bytes, or any number for 0.
func (b *Box) Scratch(at string, bytes int64) {
	args := []string{"--tmpfs", at}
	if bytes > 0 {
		args = append([]string{"--size", strconv.FormatInt(bytes, 10)}, args...)
	}
	b.mounts = append(b.mounts, mount{at: at, args: args})
}

// Hide masks paths that would be visible. Call it after all that is to be shown.
func (b *Box) Hide(places ...string) {
	for _, path := range places {
		path, err := filepath.EvalSymlinks(path)
		if err != nil || !b.Sees(path) {
			continue
		}
		// A mount point cannot be renamed, so no folder on the way can carry the mask's content off.
		if holder := b.holder(path); holder.writable {
			for dir := filepath.Dir(path); len(dir) > len(holder.at); dir = filepath.Dir(dir) {
				b.Bind(dir, dir, true)
			}
		}
		if paths.IsDir(path) {
			b.Scratch(path, 0)
		} else {
			b.mounts = append(b.mounts, mount{at: path, args: []string{"--ro-bind", os.DevNull, path}})
		}
	}
}

// holder is the mount that decides what is at a path: the deepest, and of equals the last.
func (b *Box) holder(path string) (found mount) {
	for _, m := range b.mounts {
		if paths.Within(m.at, path) && len(m.at) >= len(found.at) {
			found = m
		}
	}
	return found
}

// Sees reports whether a resolved path of the host is visible, at the same place.
func (b *Box) Sees(path string) bool {
	holder := b.holder(path)
	return holder.source != "" && holder.source == holder.at
}

// Args are bwrap's arguments, with its name first, for running a command in a folder of the box.
// Start it in a session of its own, so that it has no terminal to type into.
func (b *Box) Args(dir string, command ...string) []string {
	// As root, bwrap keeps capabilities unless it is told otherwise.
	args := []string{"bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"}
	if b.Network {
		args = append(args, "--share-net")
	}
	for _, m := range slices.SortedStableFunc(slices.Values(b.mounts), func(x, y mount) int { return len(x.at) - len(y.at) }) {
		args = append(args, m.args...)
	}
	return append(append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", dir, "--"), command...)
}

// Command is Args as a command to run, with an empty environment.
func (b *Box) Command(ctx context.Context, dir string, command ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.Program, b.Args(dir, command...)[1:]...)
	cmd.Env, cmd.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// ShowTools shows a folder of programs, with the installation that it belongs to.
func (b *Box) ShowTools(dir string) {
	home, _ := os.UserHomeDir()
	prefix := filepath.Dir(dir)
	isInstallation := slices.Contains([]string{"bin", "shims"}, filepath.Base(dir)) &&
		slices.ContainsFunc([]string{prefix + "/lib", prefix + "/libexec", prefix + "/pkg"}, paths.Exists)
	switch {
	case !filepath.IsAbs(dir) || dir == home || dir == os.TempDir():
	case isInstallation && prefix != "/" && prefix != home && prefix != home+"/.local":
		b.Show(prefix)
	default:
		b.Show(dir)
	}
}
