package task

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/testkit"
)

func TestFilesInMemoryAreLikeAFolderOfThem(t *testing.T) {
	texts := map[string]string{QuestionFile: "\uFEFFWhat is 2+2?\r\n", "data/table.csv": "a,b"}
	dir := t.TempDir()
	testkit.Write(t, dir, texts)
	inFolder, inMemory := InFolder(dir), InMemory(texts)

	if inFolder.Hash() != inMemory.Hash() {
		t.Error("their hashes differ, so a task could not move its cases from one to the other")
	}
	for _, files := range []Files{inFolder, inMemory} {
		if text, err := files.Text(QuestionFile, 100); text != "What is 2+2?\n" {
			t.Errorf("the question is %q, %v", text, err)
		}
		if _, err := files.Text("absent", 100); !errors.Is(err, fs.ErrNotExist) || files.Has("absent") || !files.Has("data/table.csv") {
			t.Errorf("a missing file gives %v", err)
		}
		if files.Edited() || files.Changed() != nil {
			t.Error("they count as changed")
		}
	}
}

func TestACaseIsWrittenOutForAProcess(t *testing.T) {
	c := Case{Inputs: InMemory(map[string]string{"a/b.txt": "in"}), Expected: InMemory(map[string]string{"answer.txt": "out"})}
	temp := t.TempDir()

	written, remove, err := c.WithoutExpected().OnDisk(temp)
	testkit.Must(t, err)
	if text, _ := os.ReadFile(written.StdinPath("a/b.txt")); string(text) != "in" {
		t.Errorf("the input holds %q", text)
	}
	if files := filehash.List(temp).Files; len(files) != 1 {
		t.Errorf("a solution could find %v", files)
	}
	remove()
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

// A server and its entrants must agree on the cases, and on their order.
func TestACommitHasTheCasesOfItsCheckout(t *testing.T) {
	const toml = "[environment]\ndocker_image = 'x'"
	for want, files := range map[string]map[string]string{
		"b a":       {"traptask.yaml": "cases: [b, a, {id: c, skip: true}]", "inputs/z/q": ""},
		"a a-1 a.b": {"inputs/a/q": "", "inputs/a-1/q": "", "inputs/a.b/q": "", "inputs/notes": ""},
		"g/a g-1":   {"g/a/task.toml": toml, "g-1/task.toml": toml, ".hidden/task.toml": toml, "g/a/b/task.toml": toml},
		"folder":    {"task.toml": toml, "inputs/a/q": ""},
	} {
		root := paths.Resolved(t.TempDir())
		testkit.Write(t, root+"/folder", files)
		testkit.Commit(t, root, nil)
		snapshot, _ := gitsrc.Committed(t.Context(), root+"/folder")
		entries, err := snapshot.List(t.Context())
		testkit.Must(t, err)

		onDisk, errDisk := Load(root + "/folder")
		inCommit, errCommit := LoadCommitted(t.Context(), snapshot, entries)
		testkit.Must(t, errors.Join(errDisk, errCommit))
		for _, loaded := range []*Task{onDisk, inCommit} {
			if got := strings.Join(IDs(loaded.Cases), " "); got != want {
				t.Errorf("the cases are %q, want %q", got, want)
			}
		}
	}
}
