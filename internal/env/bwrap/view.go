package bwrap

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"trapstreet/internal/base/paths"
)

// view is the file system of a sandbox. Of the mounts that hold a path the deepest counts, and of equals the last.
type view struct {
	mounts []mount
	links  []paths.Link
}

type mount struct {
	// source is what shows through from the host. It is empty for a folder in memory.
	source, at string
	writable   bool
	bytes      int64
	// implied is set where the policy did not name the path itself: a tool's link led there.
	implied bool
	// extended is set for a folder in memory that has the entries of the host's.
	extended bool
}

func (v *view) clone() view { return view{slices.Clone(v.mounts), v.links} }

func (v *view) bind(source, at string, writable bool) {
	v.mounts = append(v.mounts, mount{source: source, at: at, writable: writable})
}

func (v *view) scratch(at string, bytes int64) {
	v.mounts = append(v.mounts, mount{at: at, bytes: bytes})
}

// holder is the mount that decides what is at a path.
func (v *view) holder(path string) (found mount) {
	for _, m := range v.mounts {
		if paths.Within(m.at, path) && len(m.at) >= len(found.at) {
			found = m
		}
	}
	return found
}

// sees reports whether a resolved path of the host is visible, at the same place.
func (v *view) sees(path string) bool {
	holder := v.holder(path)
	return holder.source != "" && holder.source == holder.at || holder.extended && holder.at == path
}

func (v *view) canWrite(path string) bool { return v.sees(path) && v.holder(path).writable }

// show makes paths readable where they are, with the links that lead to them.
func (v *view) show(places ...string) {
	for _, path := range places {
		links, end, exists := paths.Trace(path)
		if !exists || end == "/" {
			continue
		}
		v.links = append(v.links, links...)
		if !v.sees(end) {
			v.bind(end, end, false)
		}
	}
}

// extend puts a folder's entries, read-only, into a folder in memory that takes its place.
func (v *view) extend(dir string) {
	entries, _ := os.ReadDir(dir)
	v.mounts = append(v.mounts, mount{at: dir, extended: true})
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case v.holder(path).at == path:
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(path)
			v.links = append(v.links, paths.Link{At: path, Target: target})
		case entry.IsDir() || entry.Type().IsRegular():
			v.bind(path, path, false)
		}
	}
}

// hide masks paths that would be visible.
func (v *view) hide(places []string) {
	for _, path := range places {
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		v.mounts = slices.DeleteFunc(v.mounts, func(m mount) bool { return m.implied && paths.Within(path, m.at) })
		if !v.sees(path) {
			continue
		}
		v.pin(filepath.Dir(path))
		if paths.IsDir(path) {
			v.scratch(path, 0)
		} else {
			v.bind(os.DevNull, path, false)
		}
	}
}

// pin makes mount points of a writable folder and those above it. A mount point cannot be renamed,
// so none of them can carry off what lies below.
func (v *view) pin(dir string) {
	for ; v.canWrite(dir) && v.holder(dir).at != dir; dir = filepath.Dir(dir) {
		v.bind(dir, dir, true)
	}
}

func (v *view) args() (args []string) {
	for _, m := range slices.SortedStableFunc(slices.Values(v.mounts), func(a, b mount) int { return len(a.at) - len(b.at) }) {
		switch {
		case m.source == "" && m.bytes > 0:
			args = append(args, "--size", strconv.FormatInt(m.bytes, 10), "--tmpfs", m.at)
		case m.source == "":
			args = append(args, "--tmpfs", m.at)
		case m.writable:
			args = append(args, "--bind", m.source, m.at)
		default:
			args = append(args, "--ro-bind", m.source, m.at)
		}
	}
	made := map[string]bool{}
	for _, link := range v.links {
		// A link in a folder of the host is there already.
		if !made[link.At] && v.holder(link.At).source == "" && v.holder(link.At).at != link.At {
			args = append(args, "--symlink", link.Target, link.At)
			made[link.At] = true
		}
	}
	return args
}
