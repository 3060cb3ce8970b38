package client

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/model"
	"trapstreet/internal/task"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

// dotenvPath matches a dotenv file, and whatever is in a folder that is named like one.
var dotenvPath = lazyregexp.New(`(?i)(^|/)(\.envrc|\.env\.[^/]*|[^/]*\.env)(/|$)`)

// ReadOverlay reads a folder of hidden answers, without its inputs, its dotenv files or what tools leave in it.
func ReadOverlay(dir string) (model.Overlay, error) {
	t, err := task.Open(dir)
	if err != nil {
		return model.Overlay{}, err
	}
	if !t.HasJudge() {
		return model.Overlay{}, fmt.Errorf("%s has no %s that names a judge or has checks\n"+
			"--answers is the private form of the task's folder", dir, config.TaskFile)
	}
	overlay := model.Overlay{Files: map[string][]byte{}}
	size := int64(0)
	isOfACase := caseFiles(t)
	listing := filehash.List(t.Dir)
	for _, file := range listing.Files {
		path := listing.Path(file.Name)
		top := strings.SplitN(file.Name, "/", 2)[0]
		isPublic := paths.Within(t.InputsDir(), path) && t.SiteRuns == nil // or else it may be a hidden case's
		holdsKeys := dotenvPath.MatchString(file.Name) && !isOfACase(path)
		if isPublic || holdsKeys || path == filepath.Join(t.ExpectedDir(), config.ImportedFile) ||
			slices.Contains([]string{".git", ".venv", workspace.DefaultDir}, top) {
			continue
		}
		size += file.Size + int64(len(file.Name))
		if size > 40<<20 {
			return overlay, fmt.Errorf("%s is larger than the limit of 40 MiB\n"+
				"keep what need not be secret in the public task", dir)
		}
		if overlay.Files[file.Name], err = os.ReadFile(path); err != nil {
			return overlay, err
		}
		if paths.IsExecutable(path) {
			overlay.Executable = append(overlay.Executable, file.Name)
		}
	}
	return overlay, nil
}

// caseFiles returns a test for a path in the folder of a case.
func caseFiles(t *task.Task) func(path string) bool {
	isCaseFolder := map[string]bool{}
	for _, c := range t.Cases {
		for _, folder := range t.FoldersOf(c) {
			isCaseFolder[folder] = true
		}
	}
	return func(path string) bool {
		for !isCaseFolder[path] && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
		return isCaseFolder[path]
	}
}

// SetOverlay gives a version its hidden answers.
func (c *Client) SetOverlay(ctx context.Context, versionID string, overlay model.Overlay) (wire.Overlaid, error) {
	return persist[wire.Overlaid](ctx, c, "/api/v2/revisions/"+url.PathEscape(versionID)+"/answers", jsonval.Of(overlay))
}

// CheckOverlay asks whether a task would be refused these answers.
func (c *Client) CheckOverlay(ctx context.Context, task wire.NewTask, overlay model.Overlay) ([]model.Finding, error) {
	found, err := persist[wire.Findings](ctx, c, "/api/v2/answers/check", jsonval.Of(wire.OverlayTrial{Overlay: overlay, Ref: task.Ref, TaskID: task.ID}))
	return found.Findings, err
}
