package task

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/config"
	"trapstreet/internal/model"
)

// LayOver writes hidden answers over the task in a folder below top. It writes through a root,
// so that no link in the task leads a write out of it.
func LayOver(top, folder string, overlay model.Overlay) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name, content := range overlay.Files {
		path := filepath.Join(folder, name)
		mode := os.FileMode(0o644)
		if slices.Contains(overlay.Executable, name) {
			mode = 0o755
		}
		err := root.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil {
			err = root.RemoveAll(path)
		}
		if err == nil {
			err = root.WriteFile(path, content, mode)
		}
		if err != nil {
			return fmt.Errorf("the answers do not fit over the task: %w", err)
		}
	}
	return nil
}

// CopyWithAnswers fills an empty folder with a task as a server would grade it.
func CopyWithAnswers(public string, overlay model.Overlay, to string) error {
	t, err := Open(public)
	if err != nil {
		return err
	}
	if err := checkAddedCases(t, overlay); err != nil {
		return err
	}
	if err := filecopy.Tree(t.Dir, to); err != nil {
		return err
	}
	return LayOver(to, ".", overlay)
}

// checkAddedCases explains what would otherwise look like cases that lack their inputs.
func checkAddedCases(public *Task, overlay model.Overlay) error {
	private, err := config.ParseTask(overlay.Files[config.TaskFile])
	if err == nil && private.SiteRuns == nil && len(private.Cases) > len(public.Cases) {
		return errors.New("the answers list more cases than the public task\nlist the same ones, or add site_runs to have the others run hidden")
	}
	return nil
}
