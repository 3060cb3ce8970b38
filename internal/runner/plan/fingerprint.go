package plan

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// A fingerprint looks at no more than maxCodeFiles, and at none over maxCodeBytes unless cmd names it.
const (
	maxCodeFiles = 20_000
	maxCodeBytes = 8 << 20
)

var (
	// Other files that git does not track may be a solution's own logs and caches.
	settingsName = lazyregexp.New(`(?i)\.(md|ya?ml|toml|ini|j2|jinja2?|tmpl|prompt)$|` +
		`(prompt|system|instruction|rubric|config|requirements)[^/]*\.(txt|json|xml)$|^(system[_-]?)?prompt$`)
	// A solution may read whatever text it finds in such a folder.
	promptFolder = lazyregexp.New(`(?i)^(prompts?|templates?|instructions|(few[_-]?)?shots)$`)
	promptName   = lazyregexp.New(`(?i)\.(txt|md|json|ya?ml|xml)$`)
)

// side is a solution or a task, as far as provenance and fingerprints care.
type side struct {
	dir, yaml string
	commands  []*config.Command
	// meaning holds the settings that bear on results. Timeouts, jobs and names do not.
	meaning []any
	// foreign are folders that may lie inside dir without being part of the side's code.
	foreign []string
	// reads are files that it is known to read, whatever their names. With onlyThose, the rest of dir is not its own.
	reads     []string
	onlyThose bool
	standing  gitsrc.Standing
}

func (p Sources) solutionSide() *side {
	s := p.Solution
	solution := &side{
		dir: s.Dir, yaml: config.SolutionFile, commands: []*config.Command{&s.Command},
		meaning: []any{s.Command.Args, s.Command.ManifestVar, s.Stdin, s.Profile},
		foreign: []string{p.Series.Root, p.Task.InputsDir(), p.Task.ExpectedDir(), p.Task.Dir},
	}
	if s.Persistent {
		solution.meaning = append(solution.meaning, "persistent")
	}
	if p.spec != nil {
		solution.reads = p.spec.Files(s.Dir)
	}
	if p.Bare != nil {
		solution.yaml = "its command"
		solution.onlyThose = p.spec == nil || !p.spec.Traits().ReadsFolder
	}
	for _, value := range s.Variant { // a value may also name a file that the solution writes
		if path := s.Path(value); promptName.MatchString(value) && paths.Exists(path) {
			solution.reads = append(solution.reads, path)
		}
	}
	return solution
}

// taskSide takes the folders that may lie inside the task's, and are no part of it.
func taskSide(t *task.Task, foreign ...string) *side {
	s := &side{dir: t.Dir, yaml: config.TaskFile, commands: t.Commands(), foreign: append(foreign, t.InputsDir(), t.ExpectedDir())}
	// Or committing an imported task would make it another version.
	if notes := filepath.Join(t.Dir, config.ImportFile); paths.Exists(notes) {
		s.reads = []string{notes}
	}
	// A case's verifier is among its files, and so are its checks.
	s.onlyThose = t.HasEnvironments() || t.HasChecks && len(s.commands) == 0
	for _, command := range s.commands {
		s.meaning = append(s.meaning, command == t.Judge, command.Args, command.ManifestVar)
	}
	if kind, _ := judges.Of(t.Judge); kind != nil {
		for _, name := range kind.Reads(t.Dir) {
			s.reads = append(s.reads, paths.From(t.Dir, name))
		}
	}
	return s
}

func (s *side) named() []string {
	var files []string
	for _, command := range s.commands {
		files = append(files, command.NamedFiles(s.dir)...)
	}
	return files
}

// fingerprint hashes the side's settings and code. Files that only the other side names are its own.
func (s *side) fingerprint(other *side) workspace.Fingerprint {
	theirs, ours := other.named(), s.named()
	files := slices.DeleteFunc(slices.Concat(s.ownFiles(), s.sharedCode(ours)), func(path string) bool {
		return slices.Contains(theirs, path)
	})
	files = append(files, s.reads...)
	for _, path := range ours {
		if config.IsCode(path) || settingsName.MatchString(path) || path == paths.From(s.dir, s.commands[0].Args[0]) {
			files = append(files, path)
		}
	}
	hashes := make(map[string]string, len(files))
	for _, path := range files {
		if rel, err := filepath.Rel(s.dir, path); err == nil {
			hashes[rel] = filehash.Content(path)
		}
	}
	return workspace.Fingerprint{Config: filehash.Value(s.meaning), Files: hashes}
}

func (s *side) ownFiles() []string {
	if s.onlyThose {
		return nil
	}
	tracked := map[string]bool{}
	for _, name := range s.standing.Tracked {
		for ; name != "." && name != "/"; name = filepath.Dir(name) { // with the folders above it
			tracked[filepath.Join(s.standing.Root, name)] = true
		}
	}
	var files []string
	seen := 0
	_ = filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case seen > maxCodeFiles:
			return filepath.SkipAll
		case err != nil || path == s.dir:
		case entry.IsDir():
			isHidden := strings.HasPrefix(entry.Name(), ".") && !tracked[path]
			if isHidden || entry.Name() == workspace.DefaultDir || holdsNoOwnCode(entry.Name()) || s.isForeign(path) {
				return filepath.SkipDir
			}
		case entry.Name() == config.SolutionFile, entry.Name() == config.TaskFile, strings.HasPrefix(entry.Name(), "README"):
		case tracked[path] && filepath.Ext(path) != ".log", config.IsCode(path), settingsName.MatchString(entry.Name()), isInPromptFolder(path):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxCodeBytes && !isOwnOutput(info) {
				files = append(files, path)
			}
		}
		return nil
	})
	return files
}

func isInPromptFolder(path string) bool {
	return promptFolder.MatchString(filepath.Base(filepath.Dir(path))) && promptName.MatchString(path)
}

// isOwnOutput reports whether tp's own output goes to a file. One that a pipe to tee has just made is still empty.
func isOwnOutput(file fs.FileInfo) bool {
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	return os.SameFile(file, stdout) || os.SameFile(file, stderr) || file.Size() == 0 && filepath.Ext(file.Name()) == ".md"
}

// sharedCode finds the tracked code beside a script such as ../solution.py, which may import it.
func (s *side) sharedCode(named []string) []string {
	var files []string
	for _, script := range named {
		if !config.IsCode(script) || paths.Within(s.dir, script) {
			continue
		}
		top := filepath.Dir(script)
		for _, name := range s.standing.Tracked {
			path := filepath.Join(s.standing.Root, name)
			if len(files) < maxCodeFiles && config.IsCode(name) && paths.Within(top, path) && !s.underForeign(top, path) {
				files = append(files, path)
			}
		}
	}
	return files
}

func (s *side) underForeign(top, path string) bool {
	for dir := filepath.Dir(path); dir != top; dir = filepath.Dir(dir) {
		if s.isForeign(dir) {
			return true
		}
	}
	return false
}

func (s *side) isForeign(dir string) bool {
	return slices.Contains(s.foreign, dir) ||
		paths.Exists(filepath.Join(dir, config.SolutionFile)) || paths.Exists(filepath.Join(dir, config.TaskFile)) ||
		task.IsCaseFolder(dir)
}

// changesSince names what differs from a recorded fingerprint. New files do not count:
// code that uses one has changed itself.
func (s *side) changesSince(then workspace.Fingerprint) []string {
	var changed []string
	for name, hash := range then.Files {
		if filehash.Content(filepath.Join(s.dir, name)) != hash {
			changed = append(changed, name)
		}
	}
	if filehash.Value(s.meaning) != then.Config {
		changed = append(changed, s.yaml)
	}
	slices.Sort(changed)
	return changed
}

// holdsNoOwnCode recognises by its name a folder that git, a package manager or a compiler fills.
func holdsNoOwnCode(name string) bool {
	return paths.IsToolFolder(name) || slices.Contains([]string{".git", "__pycache__", "target"}, name)
}

// addedPrompts names the new files in folders of prompts, which code may read without naming them.
func addedPrompts(then, now workspace.Fingerprint) (added []string) {
	for _, name := range slices.Sorted(maps.Keys(now.Files)) {
		if _, had := then.Files[name]; !had && isInPromptFolder(name) {
			added = append(added, name)
		}
	}
	return added
}
