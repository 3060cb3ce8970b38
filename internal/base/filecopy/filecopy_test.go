package filecopy_test

import (
	"os"
	"testing"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/testkit"
)

func TestMovingMergesFolders(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"to/src/a": "old", "to/src/b": "old", "to/c": "old", "from/src/b": "new", "from/c/d": "new"})
	testkit.Must(t, filecopy.MoveInto(dir+"/from", dir+"/to"))
	for name, want := range map[string]string{"src/a": "old", "src/b": "new", "c/d": "new"} {
		if got, err := os.ReadFile(dir + "/to/" + name); string(got) != want {
			t.Errorf("%s has %q, %v", name, got, err)
		}
	}
}
