//go:build !linux

package proc

func adoptOrphans(bool) {}

// KillDescendants does nothing here: only Linux lets a process find what detached from it.
// Process groups are still ended, by the guard if need be.
func KillDescendants() {}
