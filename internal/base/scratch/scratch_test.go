package scratch

import (
	"os"
	"testing"

	"trapstreet/internal/base/paths"
)

func TestASweepTakesOnlyWhatNothingHolds(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	inUse, remove, err := New()
	if err != nil {
		t.Fatal(err)
	}
	left, others := temp+"/"+prefix+"left", temp+"/others"
	for _, dir := range []string{left + "/below", others + "/kept"} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(others, temp+"/"+prefix+"link"); err != nil {
		t.Fatal(err)
	}
	Sweep()
	if !paths.Exists(inUse) || paths.Exists(left) || !paths.Exists(others+"/kept") {
		t.Errorf("in use: %v; left behind: %v; another's: %v", paths.Exists(inUse), paths.Exists(left), paths.Exists(others+"/kept"))
	}
	if remove(); paths.Exists(inUse) {
		t.Error("it outlasts its removal")
	}
}
