package config

import (
	"iter"
	"path"
	"runtime"
	"slices"
	"strings"
)

// maxNameBytes is the longest name that file systems allow.
const maxNameBytes = 255

// runFiles lie beside the case folders of a run, and stepFolders inside each of them.
var (
	runFiles    = []string{"report.json", "grader", ".state"}
	stepFolders = []string{"solution", "judge"}
)

// CheckIDs finds the ids that cannot each have a folder of their own in a run.
func CheckIDs(cases iter.Seq[CaseEntry]) Problems {
	var problems Problems
	seen := map[string]Pos{}
	for c := range cases {
		if fault := idFault(c.ID); fault != "" {
			problems = append(problems, c.Pos.Problem("case id %.80q %s\nrename the case and its folders", c.ID, fault))
		} else if first, repeated := seen[folderKey(c.ID)]; repeated {
			problems = append(problems,
				c.Pos.Problem("case id %q is repeated from line %d\nremove or rename one of them", c.ID, first.Line))
		} else {
			seen[folderKey(c.ID)] = c.Pos
		}
	}
	for c := range cases {
		parts := strings.Split(folderKey(c.ID), "/")
		for i := 1; i < len(parts); i++ {
			outer := path.Join(parts[:i]...)
			if _, isCase := seen[outer]; isCase && slices.Contains(stepFolders, parts[i]) {
				problems = append(problems, c.Pos.Problem(
					"case id %q collides with the %s folder of case %q\nrename one of them", c.ID, parts[i], outer))
			}
		}
	}
	return problems
}

// ValidID reports whether an id is safe to use as a path below a run's folder.
func ValidID(id string) bool { return idFault(id) == "" }

func idFault(id string) string {
	parts := strings.Split(id, "/")
	top, _, _ := strings.Cut(folderKey(id), "/")
	switch {
	case path.IsAbs(id):
		return "is an absolute path"
	case slices.Contains(parts, ".."):
		return `holds ".."`
	case top == "." || strings.ContainsRune(id, 0):
		return "cannot name a folder"
	case slices.ContainsFunc(parts, func(part string) bool { return len(part) > maxNameBytes }):
		return "is too long for a folder's name"
	case slices.Contains(runFiles, top):
		return "collides with the run's own " + top
	default:
		return ""
	}
}

// folderKey is equal for ids that name one folder.
func folderKey(id string) string {
	if runtime.GOOS == "darwin" {
		id = strings.ToLower(id)
	}
	return path.Clean(id)
}
