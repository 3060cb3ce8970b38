//go:build !linux

package proc

func adoptOrphans(bool) {}

// KillDescendants does nothing here: only Linux lets a process find what detached from it.
// Process groups are still ended, by the guard if need be.
func KillDescendants() {}

// TreeUse is for the sandbox, which only Linux has.
func TreeUse(int) (processes int, memory int64) { return 0, 0 }
