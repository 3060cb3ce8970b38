package workspace

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/task"
)

// IsBinary reports whether an excerpt is better not shown as text. Its last letter may have been cut.
func (e Excerpt) IsBinary() bool {
	return strings.ContainsRune(e.Text, 0) || len(e.Text)-len(strings.ToValidUTF8(e.Text, "")) > utf8.UTFMax+len(e.Text)/10
}

// CaseTexts reads cases from a task's folder of inputs, or of expected files. The zero value has none.
type CaseTexts struct {
	dir string
	// hasEnvironments is set for cases that bring their own environments.
	hasEnvironments bool
	// inlineDir is the folder of a task that has inline cases.
	inlineDir  string
	isExpected bool
}

// place gives a case's own folder below dir, and its entries that count, where not all do.
func (t CaseTexts) place(caseID string) (folder string, only []string) {
	if t.hasEnvironments {
		return task.HarborInputs(t.dir, caseID)
	}
	return caseID, nil
}

// Unchanged reports whether a case's files still have the hash that a run has for them.
func (t CaseTexts) Unchanged(caseID, hash string) bool {
	if c, isInline := inlineCase(t.inlineDir, caseID); isInline && t.isExpected {
		return strings.HasPrefix(c.Expected.Hash(), hash)
	} else if isInline {
		return strings.HasPrefix(c.Inputs.Hash(), hash)
	}
	folder, only := t.place(caseID)
	return t.dir != "" && config.ValidID(caseID) && strings.HasPrefix(filehash.List(filepath.Join(t.dir, folder), only...).Hash(), hash)
}

// Edited reports whether the task has a text for the case, which is not the one that a run has this hash for.
func (t CaseTexts) Edited(caseID, hash string) bool {
	return t.Of(caseID, canaryBytes) != "" && !t.Unchanged(caseID, hash)
}

// Texts returns the run's questions and expected values, as its task has them now. A workspace may be
// a stranger's, so the folders that it names count only where they are a task's.
func (r RunDir) Texts() (questions, expected CaseTexts) {
	header, err := r.Header()
	if filepath.IsAbs(header.CasesDir) && r.Dir != "" {
		return CaseTexts{dir: header.CasesDir, hasEnvironments: true}, expected
	}
	if err != nil || r.Dir == "" || !filepath.IsAbs(header.InputsDir) {
		return questions, expected
	}
	questions.inlineDir = header.InlineDir
	expected = CaseTexts{inlineDir: header.InlineDir, isExpected: true}
	for dir, up := header.InputsDir, 0; up < 3; dir, up = filepath.Dir(dir), up+1 {
		if paths.Exists(filepath.Join(dir, config.TaskFile)) || up == 1 && filepath.Base(header.InputsDir) == "inputs" {
			questions.dir = header.InputsDir
			if paths.Within(dir, filepath.Clean(header.ExpectedDir)) {
				expected.dir = header.ExpectedDir
			}
			break
		}
	}
	return questions, expected
}

// Given returns a function that gives up to limit bytes of a case's question and expected value. They are
// empty where the task's files are no longer those that the run had.
func (r FinishedRun) Given() (question, expected func(caseID string, limit int) string) {
	questions, answers := r.Texts()
	hashes := r.Report.CaseHashes()
	unchanged := func(t CaseTexts, caseID, hash string, limit int) string {
		if !t.Unchanged(caseID, hash) {
			return ""
		}
		return t.Of(caseID, limit)
	}
	question = func(caseID string, limit int) string {
		return unchanged(questions, caseID, hashes[caseID].Inputs, limit)
	}
	expected = func(caseID string, limit int) string {
		return unchanged(answers, caseID, hashes[caseID].Expected, limit)
	}
	return question, expected
}

// AnswerText returns up to limit bytes of what the solution printed for a case. With Head that is its start, and with Tail its end.
func (r RunDir) AnswerText(caseID string, limit int64, read func(path string, limit int64) Excerpt) (text string, partial bool) {
	if r.Dir == "" || !config.ValidID(caseID) {
		return "", false
	}
	stdout := read(r.Solution(caseID).Stdout(), limit)
	if stdout.IsBinary() {
		return "", false
	}
	return strings.TrimSpace(strings.ToValidUTF8(stdout.Text, "")), stdout.Partial()
}

const mostCaseFiles = 5

// canaryBytes is room for the lines that are cut from an instruction.
const canaryBytes = 1 << 10

// Of returns up to limit bytes of a case's first few text files, its question or answer first. No link leads it out of the folder.
func (t CaseTexts) Of(caseID string, limit int) string {
	if c, isInline := inlineCase(t.inlineDir, caseID); isInline && !t.isExpected {
		return words.Short(task.InlineQuestion(c.Inline), limit)
	} else if isInline && c.Inline.Expected != nil {
		return words.Short(c.Inline.Expected.Text(), limit)
	}
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return ""
	}
	defer func() { _ = root.Close() }()
	folder, only := t.place(caseID)
	entries, _ := fs.ReadDir(root.FS(), folder)
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.IsDir() || entry.Name()[0] == '.' || only != nil && entry.Name() != only[0]
	})
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return config.MainFileFirst(a.Name(), b.Name()) })
	var parts []string
	for _, entry := range entries[:min(len(entries), mostCaseFiles)] {
		file, err := root.OpenFile(filepath.Join(folder, entry.Name()), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			continue
		}
		content, _ := io.ReadAll(io.LimitReader(file, max(int64(limit)+canaryBytes, task.MostExampleBytes)))
		_ = file.Close()
		if only != nil { // a case in Harbor's format
			content = task.WithoutCanaries(content)
		}
		if len(content) > limit {
			content = []byte(task.AfterExamples(string(content)))
		}
		content = content[:min(len(content), limit)]
		text := strings.TrimSpace(strings.ToValidUTF8(string(content), ""))
		if (Excerpt{Text: string(content)}).IsBinary() {
			text = "[" + entry.Name() + "]"
		} else if len(parts) > 0 {
			text = entry.Name() + ":\n" + text
		}
		parts = append(parts, text)
		limit -= len(content)
		if limit <= 0 {
			break
		}
	}
	return strings.Join(parts, "\n\n")
}
