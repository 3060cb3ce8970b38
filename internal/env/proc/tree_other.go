//go:build !linux

package proc

import "syscall"

// Only Linux lets a process find what has detached from it. Elsewhere a tree is its process group.

func adoptOrphans(bool) {}

func (mark) stamp(int)                          {}
func (mark) signal(syscall.Signal, int) bool    { return false }
func (mark) demand() demand                     { return demand{} }
func (mark) use() (processes int, memory int64) { return 0, 0 }

// KillDescendants does nothing here.
func KillDescendants() {}
