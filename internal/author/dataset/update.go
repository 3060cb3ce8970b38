package dataset

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
)

// Changes are the ids of the cases that an update touched, or left alone for a reason.
type Changes struct {
	Added, Changed, Removed []string
	// Edited keep the user's version, as their rows are as they were. Kept are those that no import made.
	Edited, Kept []string
	// Left are those of the removed ones whose files stay.
	Left      []string
	Unchanged int
}

// update is all that is to be done to a task, worked out before any of it is.
type update struct {
	Changes
	rows []pending
	// rewrite marks the rows whose files are to be written.
	rewrite   []bool
	entries   []listEntry
	conflicts []string
}

// update makes a task's cases those of the file. It writes the cases, then the list, and removes last,
// so the task is usable wherever it is stopped, and doing it again finishes it.
func (l *layout) update(ctx context.Context, t *config.Task, n notes, sameFile bool, first *Case) (*Changes, error) {
	u, err := l.planUpdate(ctx, t, &n, sameFile)
	if err != nil {
		return nil, err
	}
	if len(u.conflicts) > 0 {
		return nil, fmt.Errorf("both the row and your own edit have changed %s, so nothing was updated\n"+
			"make the two the same; or, to take the row, remove the case's folders in %s and %s",
			words.Some(u.conflicts), t.Inputs, t.Expected)
	}
	list, err := editedList(t, u.entries)
	if err != nil {
		return nil, err
	}
	first.ID = u.rows[0].id
	if err := l.rewrite(ctx, t, u); err != nil {
		return nil, err
	}
	if err := list.save(t); err != nil {
		return nil, err
	}
	left := map[string]bool{}
	for _, id := range u.Left {
		left[id] = true
	}
	for _, id := range u.Removed {
		if !left[id] {
			removeFiles(filepath.Join(t.InputsDir(), id), importedInputs...)
			removeFiles(filepath.Join(t.ExpectedDir(), id), importedFiles...)
		}
	}
	err = writeImported(t, func(record io.Writer) error {
		for _, row := range u.rows {
			row.write(record)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &u.Changes, n.write(t.Dir)
}

func (l *layout) planUpdate(ctx context.Context, t *config.Task, n *notes, sameFile bool) (*update, error) {
	rows, err := l.pendingRows(ctx)
	if err != nil {
		return nil, err
	}
	h, err := readHistory(t, sameFile)
	if err != nil {
		return nil, err
	}
	importedUpTo := n.LastNumber
	if l.id == nil {
		n.LastNumber = h.matchByContent(rows, n.LastNumber)
	} else {
		h.matchByID(rows)
	}
	u := &update{rows: rows, rewrite: make([]bool, len(rows))}
	for i := range rows {
		u.addRow(h, i, l.tags != nil || l.rows.tagsBySubject)
	}
	for _, k := range h.cases {
		if k.hasRow || k.entry == nil {
			continue
		}
		number := numberIn(k.id)
		looksHandMade := l.id == nil && (number == 0 || importedUpTo > 0 && number > importedUpTo)
		if looksHandMade || h.hasRecord && !k.hasThen || slices.Contains(n.Kept, k.id) || k.now.question == 0 {
			u.Kept = append(u.Kept, k.id)
			u.entries = append(u.entries, listEntry{id: k.id})
			continue
		}
		u.Removed = append(u.Removed, k.id)
		if h.holdsWork(k) {
			u.Left = append(u.Left, k.id)
		}
	}
	n.Kept = u.Kept
	return u, nil
}

func (u *update) addRow(h *history, i int, withTags bool) {
	row, k := u.rows[i], u.rows[i].was
	if k != nil && k.entry == nil && row.files() == k.then.files() { // the user has removed it
		u.Edited = append(u.Edited, row.id)
		return
	}
	if k == nil || k.entry == nil {
		left := storedContent(h.task, config.CaseEntry{ID: row.id}) // by a case that was taken off the list
		if left.hasEditsOf(row.content) && (k == nil || left.hasEditsOf(k.then)) {
			u.conflicts = append(u.conflicts, row.id)
		}
		u.Added = append(u.Added, row.id)
		u.rewrite[i] = true
		u.entries = append(u.entries, listEntry{row.id, row.tagNames, withTags})
		return
	}
	files := h.mergeFiles(k, row.content)
	tags := agreed
	if withTags {
		tags = h.mergeTags(k, row.content)
	}
	u.rewrite[i] = files == theRow
	u.entries = append(u.entries, listEntry{row.id, row.tagNames, tags == theRow})
	switch {
	case files == conflict || tags == conflict:
		u.conflicts = append(u.conflicts, row.id)
	case files == theRow || tags == theRow:
		u.Changed = append(u.Changed, row.id)
	case files == theUser || tags == theUser:
		u.Edited = append(u.Edited, row.id)
	default:
		u.Unchanged++
	}
}

func (l *layout) pendingRows(ctx context.Context) (rows []pending, err error) {
	ids, folders := map[string]bool{}, map[string]bool{}
	isCase := func(outer string) bool {
		folders[outer] = true
		return ids[outer]
	}
	err = l.eachCase(ctx, func(c Case, _ row) error {
		if ids[c.ID] || folders[c.ID] || liesInside(c.ID, isCase) {
			return repeatedID(c.ID)
		}
		// Copies, or each would keep its whole row in memory.
		id := strings.Clone(c.ID)
		tags := slices.Clone(c.tags)
		for i := range tags {
			tags[i] = unique.Make(tags[i]).Value()
		}
		ids[id] = true
		rows = append(rows, pending{imported: imported{id, c.content()}, tagNames: tags})
		return nil
	})
	return rows, err
}

func (l *layout) rewrite(ctx context.Context, t *config.Task, u *update) error {
	if !slices.Contains(u.rewrite, true) {
		return nil
	}
	i := -1
	return l.eachCase(ctx, func(c Case, _ row) error {
		i++
		if i >= len(u.rows) || !u.rewrite[i] {
			return nil
		}
		c.ID = u.rows[i].id
		removeFiles(filepath.Join(t.InputsDir(), c.ID), importedInputs[1:]...)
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
