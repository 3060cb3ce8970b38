package dataset

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"trapstreet/internal/author"
	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
)

func (l *layout) create(ctx context.Context, dir, judge, rubric string, n notes) error {
	dest, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	aside := author.Aside(dest)
	defer os.RemoveAll(aside)
	if err := cmp.Or(os.MkdirAll(aside, 0o777), copyRubric(rubric, aside)); err != nil {
		return err
	}
	if l.id == nil {
		n.LastNumber = l.profile.rows
	}
	if err := cmp.Or(l.write(ctx, config.NewTask(aside), author.FolderName(dir), judge), n.write(aside)); err != nil {
		return err
	}
	return author.MoveIntoPlace(aside, dest)
}

// copyRubric brings a rubric along, as the judge looks for it in the task.
func copyRubric(name, dir string) error {
	switch {
	case name == "" || filepath.IsAbs(name) && paths.Exists(name):
		return nil
	case !paths.Exists(name) || !filepath.IsLocal(name):
		return fmt.Errorf("--judge: the rubric %s is not in this folder\nput it here, and it is copied into the task", name)
	}
	dest := filepath.Join(dir, name)
	return cmp.Or(os.MkdirAll(filepath.Dir(dest), 0o777), filecopy.File(name, dest))
}

func (l *layout) write(ctx context.Context, t *config.Task, name, judge string) error {
	file, err := os.Create(filepath.Join(t.Dir, config.TaskFile))
	if err != nil {
		return err
	}
	list := bufio.NewWriter(file)
	_, _ = fmt.Fprintf(list, "name: %s\n\n", author.Quoted(name))
	if judge != "" {
		_, _ = fmt.Fprintf(list, "judge:\n  cmd: %s\n\n", author.Quoted(judge))
	}
	_, _ = list.WriteString("cases:\n")
	err = writeImported(t, func(record io.Writer) error { return l.writeCases(ctx, t, list, record) })
	return errors.Join(err, list.Flush(), file.Close())
}

func (l *layout) writeCases(ctx context.Context, t *config.Task, list, record io.Writer) error {
	var writes errgroup.Group
	writes.SetLimit(runtime.GOMAXPROCS(0))
	err := l.eachCase(ctx, func(c Case, _ row) error {
		isCase := func(id string) bool { return paths.Exists(filepath.Join(t.InputsDir(), id, questionFile)) }
		if l.id != nil && (paths.Exists(filepath.Join(t.InputsDir(), c.ID)) || liesInside(c.ID, isCase)) {
			return repeatedID(c.ID)
		}
		_, _ = fmt.Fprintf(list, "  - id: %s\n", author.Quoted(c.ID))
		if len(c.tags) > 0 {
			_, _ = fmt.Fprintf(list, "    tags: %s\n", jsonval.Of(c.tags))
		}
		imported{c.ID, c.content()}.write(record)
		if l.id != nil { // the folders tell the next row which ids are taken
			return c.write(t)
		}
		writes.Go(func() error { return c.write(t) })
		return nil
	})
	return cmp.Or(err, writes.Wait())
}

// liesInside reports whether an id such as a/1 names a folder inside another case's.
func liesInside(id string, isCase func(string) bool) bool {
	outer := path.Dir(id)
	return outer != "." && (isCase(outer) || liesInside(outer, isCase))
}

func repeatedID(id string) error {
	return fmt.Errorf("the id %q is repeated, or shares a folder with another\nmake each id different, or leave out --id", id)
}

func (c Case) write(t *config.Task) (err error) {
	for i, content := range c.inputFiles() {
		if content != "" {
			err = cmp.Or(err, writeFile(filepath.Join(t.InputsDir(), c.ID, importedInputs[i]), content))
		}
	}
	for name, content := range c.expectedFiles() {
		err = cmp.Or(err, writeFile(filepath.Join(t.ExpectedDir(), c.ID, name), content))
	}
	return err
}

func writeFile(path, content string) error {
	err := os.Mkdir(filepath.Dir(path), 0o777)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o666)
}
