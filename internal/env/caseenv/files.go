package caseenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// checkFiles finds what would fail inside, for a reason that nobody could see. It warns of what may be meant.
func (s *Images) checkFiles(c task.Case) (problem *config.Problem) {
	folders := []string{"tests"}
	if c.Env.Container.Upload != "" {
		folders = append(folders, c.Env.Container.Upload)
	}
	if s.setting.Reference {
		folders = append(folders, "solution")
	}
	for _, folder := range folders {
		top := paths.Resolved(filepath.Join(c.Env.Dir, folder))
		_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
			name, _ := filepath.Rel(top, path)
			place := config.Pos{File: filepath.Join(c.Env.Dir, folder, name)}
			switch target, err := os.Readlink(path); {
			case err == nil && !filepath.IsAbs(target) && !filepath.IsLocal(filepath.Join(filepath.Dir(name), target)):
				problem = new(place.Problem("this link leads out of %s/, which is all that the container gets\nput a copy in its place", folder))
			case folder == c.Env.Container.Upload || filepath.Ext(name) != ".sh" || !isFromWindows(path):
			case name == "test.sh" || name == "solve.sh":
				problem = new(place.Problem(spoiltScript))
			default:
				s.setting.UI.Warn(place.Problem(spoiltScript).Error())
			}
			return nil
		})
	}
	return problem
}

const spoiltScript = "a shell cannot run a script with Windows line ends or a BOM\nsave it as plain UTF-8, with LF"

// isFromWindows goes by most lines, as a script may hold a few such ends as data.
func isFromWindows(path string) bool {
	text := workspace.Head(path, 4096).Text
	first, _, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(text, "\ufeff") || strings.HasSuffix(first, "\r") || 2*strings.Count(text, "\r\n") >= max(strings.Count(text, "\n"), 1)
}
