package task

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
)

func TestWhatASuiteLeavesOutIsNamed(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a/b/c/task.toml", "a/b/d/e/f/task.toml", "g/instruction.md", "g/tests/test.sh"} {
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	task, err := Load(dir)
	testkit.Must(t, err)
	if len(task.Cases) != 1 || task.Cases[0].ID != "a/b/c" {
		t.Errorf("the cases are %v", task.Cases)
	}
	for _, want := range []string{"g: this folder has no task.toml", "f/task.toml: this case is more than 3 folders down"} {
		if !strings.Contains(fmt.Sprint(task.Warnings), want) {
			t.Errorf("%v lacks %q", task.Warnings, want)
		}
	}
}
