package task

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
)

// maxSuggestions bounds the search for near misses, which is quadratic.
const maxSuggestions = 50

// mostAlike is how many warnings of one kind are given one by one.
const mostAlike = 5

// CheckInputs finds the cases that cannot run, and those that only look odd.
// Stdin names a file that each case must have, if it is not empty.
func CheckInputs(t *Task, cases []Case, stdin string) (problems, warnings config.Problems) {
	var unlisted []string
	missing := 0
	for _, c := range cases {
		folder := filepath.Join(t.Inputs, c.ID)
		if !config.ValidID(c.ID) {
			continue
		}
		if c.lacksFolder {
			missing++
			if missing == 1 {
				unlisted = UnlistedFolders(t)
			}
			if missing <= maxSuggestions && words.Nearest(c.ID, unlisted) != "" {
				problems = append(problems,
					c.Pos.Problem("case %q has no folder %s%s", c.ID, folder, words.DidYouMean(c.ID, unlisted)))
				continue
			}
		}
		switch {
		case c.hasIdleFolder:
			problems = append(problems, c.Pos.Problem("case %q is written here, and also has the folder %s\nkeep its inputs in one of the two", c.ID, folder))
		case stdin != "" && !c.hasInput(stdin):
			problems = append(problems, c.Pos.Problem("case %q has no %s, which the solution reads as stdin\n%s",
				c.ID, filepath.Join(folder, stdin), c.stdinRemedy(stdin)))
		case c.lacksFolder:
			warnings = append(warnings, c.Pos.Problem("case %q has no folder %s, so it runs with no inputs", c.ID, folder))
		}
	}
	if len(warnings) > mostAlike {
		warnings[0].Message += fmt.Sprintf(", as do %d more\ncheck dirs.inputs, and that the folders are there", len(warnings)-1)
		warnings = warnings[:1]
	}
	return problems, warnings
}

func (c Case) hasInput(name string) bool {
	if slices.ContainsFunc(c.Inputs.Files, func(f filehash.File) bool { return f.Name == name }) {
		return true
	}
	if c.Inline != nil {
		return c.IsConversation() && (name == QuestionFile || name == MessagesFile)
	}
	info, err := os.Stat(c.StdinPath(name))
	return err == nil && !info.IsDir()
}

func (c Case) stdinRemedy(stdin string) string {
	if len(c.Inputs.Files) == 1 {
		return "it has " + c.Inputs.Files[0].Name + "; name that under stdin in " + config.SolutionFile
	}
	return "add " + stdin + ", or change stdin in " + config.SolutionFile
}

// UnlistedFolders returns the folders among a task's inputs that are no case, and hold none.
func UnlistedFolders(t *Task) []string {
	listed, groups := map[string]bool{}, map[string]bool{".": true}
	for _, c := range slices.Concat(t.Cases, t.Skipped) {
		listed[filepath.Clean(c.ID)] = true
		for dir := filepath.Dir(filepath.Clean(c.ID)); config.ValidID(c.ID) && !groups[dir]; dir = filepath.Dir(dir) {
			groups[dir] = true
		}
	}
	var unlisted []string
	for group := range groups {
		for _, name := range paths.Folders(filepath.Join(t.InputsDir(), group)) {
			if id := filepath.Join(group, name); !listed[id] && !groups[id] && !listed[group] {
				unlisted = append(unlisted, id)
			}
		}
	}
	slices.Sort(unlisted)
	return unlisted
}
