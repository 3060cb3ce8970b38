package bwrap

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/env/proc"
)

// showTools shows folders of programs, and what those programs are links to or are run by.
func (v *view) showTools(dirs []string) {
	home, _ := os.UserHomeDir()
	home = paths.Resolved(home)
	var searched []string
	for _, dir := range dirs {
		if filepath.IsAbs(dir) && !isShared(paths.Resolved(dir), home) {
			v.show(cmp.Or(installationOf(paths.Resolved(dir), home), dir), dir)
			searched = append(searched, paths.Resolved(dir))
		}
	}
	named := len(v.mounts)
	for i := 0; i < len(searched); i++ {
		// The system's own programs lead nowhere else, and there are thousands of them.
		if slices.Contains([]string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"}, searched[i]) || slices.Index(searched, searched[i]) < i {
			continue
		}
		for _, program := range leadsOf(searched[i]) {
			_, end, exists := paths.Trace(program)
			if !exists || paths.IsDir(end) {
				continue
			}
			if !v.sees(end) {
				v.show(packageOf(end, home))
				if v.sees(filepath.Dir(end)) { // a virtual environment's python is one more link
					searched = append(searched, filepath.Dir(end))
				}
			}
			v.show(program)
		}
	}
	for i := named; i < len(v.mounts); i++ {
		v.mounts[i].implied = true
	}
}

// leadsOf lists the links in a folder, and the interpreters that its scripts name.
func leadsOf(dir string) (leads []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !paths.IsExecutable(path) || paths.IsDir(path) {
			continue
		}
		if entry.Type() == fs.ModeSymlink {
			leads = append(leads, path)
		}
		if interpreter := proc.Interpreter(path); filepath.IsAbs(interpreter) && !slices.Contains(leads, interpreter) {
			leads = append(leads, interpreter)
		}
	}
	return leads
}

// isShared recognises the folders that hold much else besides a tool.
func isShared(dir, home string) bool {
	below, inHome := strings.CutPrefix(dir, home)
	return dir == "/" || dir == os.TempDir() ||
		inHome && slices.Contains([]string{"", "/.local", "/.local/share", "/.local/state", "/.config", "/.cache"}, below)
}

// installationOf returns the prefix that a folder of programs belongs to, or "".
func installationOf(dir, home string) string {
	prefix := filepath.Dir(dir)
	if slices.Contains([]string{"bin", "shims"}, filepath.Base(dir)) && !isShared(prefix, home) &&
		slices.ContainsFunc([]string{prefix + "/lib", prefix + "/libexec", prefix + "/pkg"}, paths.Exists) {
		return prefix
	}
	return ""
}

// packageOf returns what was installed along with a program. Installers keep to hidden folders;
// a program in any other may lie among the user's own files, and comes alone.
func packageOf(program, home string) string {
	dir := filepath.Dir(program)
	if top, _, isNodes := strings.Cut(program, "/node_modules/"); isNodes {
		return top + "/node_modules"
	}
	switch prefix := installationOf(dir, home); {
	case prefix != "":
		return prefix
	case !strings.HasPrefix(dir, home+"/.") || isShared(dir, home):
		return program
	case filepath.Base(dir) == "bin" && !isShared(filepath.Dir(dir), home):
		return filepath.Dir(dir)
	default:
		return dir
	}
}
