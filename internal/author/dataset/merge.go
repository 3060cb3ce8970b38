package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"trapstreet/internal/author"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/config"
)

// known is a case that the task has, or that the last import gave it.
type known struct {
	id string
	// entry is nil for one that the user has taken off the list.
	entry *config.CaseEntry
	// now is what its files hold. Then is what the last import read, if hasThen.
	now, then content
	hasThen   bool
	// hasRow is set once a row of the new file has been matched with it.
	hasRow bool
}

// pending is a row of the new file.
type pending struct {
	imported
	tagNames []string
	// was is the case that it stands for, or nil.
	was *known
}

// history is what an update can know of the task's past.
type history struct {
	task  *config.Task
	cases []*known
	// hasRecord is false for a task that an earlier release imported. Then only sameFile and the files' times tell an edit.
	hasRecord, sameFile bool
}

func readHistory(t *config.Task, sameFile bool) (*history, error) {
	record, err := readImported(t)
	if err != nil {
		return nil, err
	}
	h := &history{task: t, hasRecord: record != nil, sameFile: sameFile}
	byID := map[string]*known{}
	for _, entry := range listed(t) {
		if !config.ValidID(entry.ID) {
			return nil, entry.Pos.Problem("case id %q cannot name a folder\nrename the case", entry.ID)
		}
		byID[entry.ID] = &known{id: entry.ID, entry: entry}
		h.cases = append(h.cases, byID[entry.ID])
	}
	parallel.OnAllCores(len(h.cases), func(i int) { h.cases[i].now = storedContent(t, *h.cases[i].entry) })
	for _, row := range record {
		k := byID[row.id]
		if k == nil {
			k = &known{id: row.id}
			h.cases = append(h.cases, k)
		}
		k.then, k.hasThen = row.content, true
	}
	return h, nil
}

// listed returns a task's cases in the order of its file, the skipped ones too.
func listed(t *config.Task) (entries []*config.CaseEntry) {
	for _, cases := range [][]config.CaseEntry{t.Cases, t.Skipped} {
		for i := range cases {
			entries = append(entries, &cases[i])
		}
	}
	slices.SortStableFunc(entries, func(a, b *config.CaseEntry) int { return a.Pos.Line - b.Pos.Line })
	return entries
}

// matchBy pairs the rows and cases that are still free and have the same key, in their order.
func matchBy[K comparable](h *history, rows []pending, ofCase func(*known) K, ofRow func(pending) K) {
	free := map[K][]*known{}
	for _, k := range h.cases {
		if !k.hasRow {
			free[ofCase(k)] = append(free[ofCase(k)], k)
		}
	}
	for i, row := range rows {
		alike := free[ofRow(row)]
		if row.was != nil || len(alike) == 0 {
			continue
		}
		free[ofRow(row)] = alike[1:]
		alike[0].hasRow = true
		rows[i].was, rows[i].id = alike[0], alike[0].id
	}
}

func (h *history) matchByID(rows []pending) {
	matchBy(h, rows, func(k *known) string { return k.id }, func(row pending) string { return row.id })
}

// matchByContent gives each row the id of a case that is or was the same, or else of one with the same
// question, or else a new one. It returns the last number that is then in use.
func (h *history) matchByContent(rows []pending, lastNumber int) int {
	files, question := func(row pending) content { return row.files() }, func(row pending) uint64 { return row.question }
	matchBy(h, rows, func(k *known) content { return k.then.files() }, files)
	matchBy(h, rows, func(k *known) content { return k.now.files() }, files)
	matchBy(h, rows, func(k *known) uint64 { return k.then.question }, question)
	matchBy(h, rows, func(k *known) uint64 { return k.now.question }, question)
	if h.sameFile && !h.hasRecord { // the rest are cases whose question the user has edited
		matchBy(h, rows, func(k *known) bool { return numberIn(k.id) > 0 && numberIn(k.id) <= lastNumber }, func(pending) bool { return true })
	}
	for _, k := range h.cases {
		lastNumber = max(lastNumber, numberIn(k.id))
	}
	for i := range rows {
		if rows[i].was == nil {
			lastNumber++
			rows[i].id = author.CaseID(lastNumber)
		}
	}
	return lastNumber
}

func numberIn(id string) (number int) {
	if _, err := fmt.Sscanf(id, "case_%d", &number); err != nil || author.CaseID(number) != id {
		return 0
	}
	return number
}

// side says whose version of a part is to stand.
type side int

const (
	// agreed is a part that the case and the row have alike.
	agreed side = iota
	theRow
	theUser
	conflict
)

func sideOf(differ, edited, rowChanged bool) side {
	switch {
	case !differ:
		return agreed
	case !edited:
		return theRow
	case !rowChanged:
		return theUser
	default:
		return conflict
	}
}

// mergeFiles decides on the question and the expected files together, as an edit to one may be for the other.
func (h *history) mergeFiles(k *known, row content) side {
	differ := k.now.files() != row.files()
	if k.hasThen {
		return sideOf(differ, k.now.hasEditsOf(k.then), row.files() != k.then.files())
	}
	edited := differ && k.now.hasEditsOf(row) && (h.hasRecord || h.sameFile || h.isNewerThanImport(k.id))
	return sideOf(differ, edited, !h.sameFile)
}

func (h *history) mergeTags(k *known, row content) side {
	differ := k.now.tags != row.tags
	if k.hasThen {
		return sideOf(differ, k.now.tags != k.then.tags, row.tags != k.then.tags)
	}
	return sideOf(differ, h.sameFile, false)
}

// hasEditsOf takes a part that is missing for no edit, as writing it again loses nothing.
func (c content) hasEditsOf(original content) bool {
	return c.question != 0 && c.question != original.question || c.expected != 0 && c.expected != original.expected
}

// holdsWork reports whether the files of a case that is to be removed are somebody's work.
func (h *history) holdsWork(k *known) bool {
	if k.hasThen {
		return k.now.hasEditsOf(k.then)
	}
	return h.hasRecord || h.isNewerThanImport(k.id)
}

func (h *history) isNewerThanImport(id string) bool {
	t := h.task
	notes, err := os.Stat(filepath.Join(t.Dir, config.ImportFile))
	files := slices.Concat(filehash.List(filepath.Join(t.InputsDir(), id)).Files, filehash.List(filepath.Join(t.ExpectedDir(), id)).Files)
	return err == nil && slices.ContainsFunc(files, func(file filehash.File) bool { return file.Modified > notes.ModTime().UnixNano() })
}
