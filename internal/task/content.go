package task

import (
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
)

// CheckContent finds the cases' files that git has left as placeholders: pointers of Git LFS, and
// what would be in these empty submodules.
func CheckContent(t *Task, cases []Case, emptySubmodules []string) (problems config.Problems) {
	var pointers []string
	_, inputs, _ := paths.Trace(t.InputsDir())
	_, expected, _ := paths.Trace(t.ExpectedDir())
	places := []string{inputs, expected}
	for _, c := range cases {
		for _, listing := range []Files{c.Inputs, c.Expected} {
			for _, file := range listing.Files {
				if listing.Dir != "" && gitsrc.IsLFSPointer(listing.Path(file.Name), file.Size) {
					pointers = append(pointers, strings.TrimPrefix(listing.Path(file.Name), t.Dir+"/"))
				}
			}
		}
		if len(emptySubmodules) > 0 && len(c.Inputs.Files) == 0 { // its folder may be a link into one
			_, end, _ := paths.Trace(filepath.Join(t.InputsDir(), c.ID))
			places = append(places, end)
		}
	}
	if len(pointers) > 0 {
		problems = append(problems, t.Pos().Problem("these files are pointers of Git LFS, not their content: %s\n"+
			"fetch them with git lfs pull; a server cannot", words.Some(pointers)))
	}
	for _, submodule := range emptySubmodules {
		if slices.ContainsFunc(places, func(place string) bool { return paths.Overlap(place, submodule) }) {
			problems = append(problems, t.Pos().Problem("the cases' files are in the submodule %s, which is empty\n"+
				"fetch it with git submodule update --init --recursive", paths.Short(submodule)))
		}
	}
	return problems
}
