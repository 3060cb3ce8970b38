package filehash

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestASampleStandsForLikeFoldersOnly(t *testing.T) {
	dir := t.TempDir()
	sizes := map[string]int{"report.json": 50_000, ".state/journal": 70_000}
	for i := range 40 {
		sizes[fmt.Sprint(i, "/stdout")] = 1000
	}
	for name, size := range sizes {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777)
		if err := os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	exact := SampleDiskUse(dir, 40)
	if got := SampleDiskUse(dir, 4); exact.IsEstimate || exact.Bytes < 160_000 || got != (Size{Bytes: exact.Bytes, IsEstimate: true}) {
		t.Errorf("a sample gives %v, and all %v", got, exact)
	}
}
