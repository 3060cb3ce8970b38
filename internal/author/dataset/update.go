package dataset

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/author"
	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
)

// Changes are the ids of the cases that an update touched. Kept are those that no import made, and
// Left those of the removed ones whose files stay.
type Changes struct {
	Added, Changed, Removed, Kept, Left []string
	Unchanged                           int
}

// content stands for a case's question, and for all that import writes of it.
type content struct{ question, all string }

var importedFiles = append([]string{answerFile, answersFile}, codeFiles...)

func contentOf(question string, expected map[string]string) content {
	if len(expected) == 0 {
		expected = nil
	}
	return content{filehash.Value(question), filehash.Value([]any{question, expected})}
}

// storedContent reads a case as textfile does, so that the line ends which git may have given it are no change.
func storedContent(t *config.Task, id string) content {
	question, _ := textfile.Read(filepath.Join(t.InputsDir(), id, questionFile), 8*table.MaxCellBytes)
	expected := map[string]string{}
	for _, name := range importedFiles {
		if text, err := textfile.Read(filepath.Join(t.ExpectedDir(), id, name), 8*table.MaxCellBytes); err == nil {
			expected[name] = string(text)
		}
	}
	return contentOf(string(question), expected)
}

func (c Case) content() content {
	asStored := func(text string) string {
		decoded, _ := textfile.Decode([]byte(text))
		return string(decoded)
	}
	expected := map[string]string{}
	for name, text := range c.expectedFiles() {
		expected[name] = asStored(text)
	}
	return contentOf(asStored(c.Question+"\n"), expected)
}

// pending is a row of the new file.
type pending struct {
	config.CaseEntry
	content
}

// update makes a task's cases those of the file. It writes the cases, then the list, and removes last,
// so the task is usable wherever it is stopped, and doing it again finishes it.
func (l *layout) update(ctx context.Context, t *config.Task, n notes, first *Case) (*Changes, error) {
	rows, err := l.pendingRows(ctx)
	if err != nil {
		return nil, err
	}
	old := slices.SortedFunc(slices.Values(slices.Concat(t.Cases, t.Skipped)), func(a, b config.CaseEntry) int { return a.Pos.Line - b.Pos.Line })
	stored, importedUpTo := map[string]pending{}, n.LastNumber
	for _, entry := range old {
		if !config.ValidID(entry.ID) {
			return nil, entry.Pos.Problem("case id %q cannot name a folder\nrename the case", entry.ID)
		}
		stored[entry.ID], n.LastNumber = pending{entry, storedContent(t, entry.ID)}, max(n.LastNumber, numberIn(entry.ID))
	}
	if l.id == nil {
		n.LastNumber = matchRows(rows, old, stored, n.LastNumber)
	}
	changes, rewrite, entries := &Changes{}, map[string]bool{}, make([]config.CaseEntry, len(rows))
	for i, r := range rows {
		before, existed := stored[r.ID]
		switch rewrite[r.ID] = before.all != r.all; {
		case !existed:
			changes.Added = append(changes.Added, r.ID)
		case rewrite[r.ID] || l.tags != nil && !slices.Equal(before.Tags, r.Tags):
			changes.Changed = append(changes.Changed, r.ID)
		default:
			changes.Unchanged++
		}
		entries[i] = r.CaseEntry
	}
	for _, entry := range old {
		number := numberIn(entry.ID)
		byHand := l.id == nil && (number == 0 || importedUpTo > 0 && number > importedUpTo) ||
			slices.Contains(n.Kept, entry.ID) || stored[entry.ID].question == contentOf("", nil).question
		switch _, stays := rewrite[entry.ID]; {
		case stays:
		case byHand:
			changes.Kept, entries = append(changes.Kept, entry.ID), append(entries, entry)
		default:
			changes.Removed = append(changes.Removed, entry.ID)
		}
	}
	n.Kept = changes.Kept
	list, err := editedList(t, entries, l.tags != nil)
	if err != nil {
		return nil, err
	}
	first.ID = rows[0].ID
	if err := l.rewrite(ctx, t, rows, rewrite); err != nil {
		return nil, err
	}
	if err := list.save(t); err != nil {
		return nil, err
	}
	for _, id := range changes.Removed {
		if wasEdited(t, id) {
			changes.Left = append(changes.Left, id)
			continue
		}
		removeFiles(filepath.Join(t.InputsDir(), id), questionFile)
		removeFiles(filepath.Join(t.ExpectedDir(), id), importedFiles...)
	}
	return changes, n.write(t.Dir)
}

// wasEdited reports whether a case has a file that is newer than the last import, and so is somebody's work.
func wasEdited(t *config.Task, id string) bool {
	imported, err := os.Stat(filepath.Join(t.Dir, config.ImportFile))
	files := slices.Concat(filehash.List(filepath.Join(t.InputsDir(), id)).Files, filehash.List(filepath.Join(t.ExpectedDir(), id)).Files)
	return err == nil && slices.ContainsFunc(files, func(file filehash.File) bool { return file.Modified > imported.ModTime().UnixNano() })
}

func (l *layout) pendingRows(ctx context.Context) (rows []pending, err error) {
	ids, folders := map[string]bool{}, map[string]bool{}
	err = l.eachCase(ctx, func(c Case, _ row) error {
		if ids[c.ID] || folders[c.ID] || liesInside(c.ID, func(outer string) bool { folders[outer] = true; return ids[outer] }) {
			return repeatedID(c.ID)
		}
		ids[c.ID], rows = true, append(rows, pending{config.CaseEntry{ID: c.ID, Tags: c.tags}, c.content()})
		return nil
	})
	return rows, err
}

func numberIn(id string) (number int) {
	if _, err := fmt.Sscanf(id, "case_%d", &number); err != nil || author.CaseID(number) != id {
		return 0
	}
	return number
}

// matchRows gives each row the id of a case that is the same, or else of one with the same question,
// or else a new one. It returns the last number that is then in use.
func matchRows(rows []pending, old []config.CaseEntry, stored map[string]pending, lastNumber int) int {
	for i := range rows {
		rows[i].ID = ""
	}
	taken := map[string]bool{}
	for _, key := range []func(content) string{func(c content) string { return c.all }, func(c content) string { return c.question }} {
		free := map[string][]string{}
		for _, entry := range old {
			if k := key(stored[entry.ID].content); !taken[entry.ID] {
				free[k] = append(free[k], entry.ID)
			}
		}
		for i, r := range rows {
			if ids := free[key(r.content)]; r.ID == "" && len(ids) > 0 {
				rows[i].ID, free[key(r.content)], taken[ids[0]] = ids[0], ids[1:], true
			}
		}
	}
	for i := range rows {
		if rows[i].ID == "" {
			lastNumber++
			rows[i].ID = author.CaseID(lastNumber)
		}
	}
	return lastNumber
}

func (l *layout) rewrite(ctx context.Context, t *config.Task, rows []pending, needed map[string]bool) error {
	next := 0
	return l.eachCase(ctx, func(c Case, _ row) error {
		if next++; next > len(rows) || !needed[rows[next-1].ID] {
			return nil
		}
		c.ID = rows[next-1].ID
		removeFiles(filepath.Join(t.ExpectedDir(), c.ID), importedFiles...)
		return c.write(t)
	})
}

// removeFiles leaves the folder if it holds anything else, as that is the user's.
func removeFiles(dir string, names ...string) {
	for _, name := range append(slices.Clip(names), "") {
		_ = os.Remove(filepath.Join(dir, name))
	}
}
