package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/a-h/templ"

	"trapstreet/internal/config"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

// How much of a case its page shows; each file is a link away.
const (
	excerptBytes = 32 << 10
	mostFiles    = 50
)

// open is the only way that a case's file is read. No link can lead it out of the workspace.
func (v *viewer) open(path string) (*os.File, int64, error) {
	root, err := os.OpenRoot(v.workspace.Root)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = root.Close() }()
	file, err := root.OpenFile(strings.TrimPrefix(path, v.workspace.Root+"/"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, errors.Join(fs.ErrNotExist, file.Close())
	}
	return file, info.Size(), nil
}

func (v *viewer) head(path string, limit int64) workspace.Excerpt {
	file, size, err := v.open(path)
	if err != nil {
		return workspace.Excerpt{}
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, limit))
	return workspace.Excerpt{Text: string(text), Size: size}
}

func (v *viewer) oneCase(f pages.Frame, r *http.Request) (templ.Component, error) {
	run, view, err := v.view(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	c, found := view.Report.Find(r.FormValue("id"))
	if !found || !config.ValidID(c.ID) {
		return nil, fmt.Errorf("run %s has no case %.100q", run.ID, r.FormValue("id"))
	}
	solution, judge := run.Solution(c.ID), run.Judge(c.ID)
	paths := []string{solution.Stdout(), solution.Stderr()}
	if !v.leadsOutside(solution.Outputs()) {
		_ = filepath.WalkDir(solution.Outputs(), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				paths = append(paths, path)
			}
			if len(paths) > mostFiles {
				return filepath.SkipAll
			}
			return nil
		})
	}
	var files []pages.File
	for _, path := range append(paths, judge.Stdout(), judge.Stderr()) {
		if content := v.head(path, excerptBytes); content.Size > 0 {
			files = append(files, pages.File{Path: strings.TrimPrefix(path, run.Dir+"/"), Excerpt: content})
		}
	}
	return pages.Case(f, view, c, files), nil
}

// file sends what a solution wrote as a picture or as plain text, so that it can never act as a page.
func (v *viewer) file(w http.ResponseWriter, r *http.Request) {
	run, err := v.find(r.PathValue("id"))
	name := cmp.Or(r.PathValue("path"), "report.json")
	if err != nil || !filepath.IsLocal(name) {
		http.NotFound(w, r)
		return
	}
	file, _, err := v.open(filepath.Join(run.Dir, name))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	kind := "text/plain; charset=utf-8"
	if extension := strings.ToLower(filepath.Ext(name)); slices.Contains(pages.PictureExtensions, extension) {
		kind = mime.TypeByExtension(extension)
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	http.ServeContent(w, r, "", time.Time{}, file)
}
