package runner

import (
	"errors"
	"os"
	"slices"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/parallel"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/provider/cache"
	"trapstreet/internal/workspace"
)

// Holdings are runs and cached calls of a workspace.
type Holdings struct {
	Runs  []HeldRun
	Calls []cache.File

	workspace workspace.Workspace
}

// HeldRun is a stored run with its size.
type HeldRun struct {
	workspace.RunDir
	Size filehash.Size
}

// sampledCases stand for all those of a larger run, whose files would take minutes to go through.
const sampledCases = 1000

// SizeOf a run, or of clones of tasks.
func SizeOf(dir string) filehash.Size { return filehash.SampleDiskUse(dir, sampledCases) }

// Holds lists all that a workspace has. Runs are newest first. What a link leads to is not the workspace's.
func Holds(w workspace.Workspace) Holdings {
	h := Holdings{Calls: (&cache.Store{Dir: w.CacheDir()}).Files(), workspace: w}
	for _, run := range w.Runs("", "") {
		if paths.Resolved(run.Dir) == run.Dir {
			h.Runs = append(h.Runs, HeldRun{RunDir: run})
		}
	}
	parallel.OnAllCores(len(h.Runs), func(i int) { h.Runs[i].Size = SizeOf(h.Runs[i].Dir) })
	return h
}

// Sizes adds up the bytes of the runs, and of the calls.
func (h Holdings) Sizes() (runs, calls filehash.Size) {
	for _, run := range h.Runs {
		runs.Add(run.Size)
	}
	for _, call := range h.Calls {
		calls.Bytes += call.Bytes
	}
	return runs, calls
}

// Unwanted narrows the holdings to the runs that began, and the calls that were last used, before a time.
// It leaves out runs that are going on, and the newest keep runs of each solution on each task. Each variant is a solution.
func (h Holdings) Unwanted(before time.Time, keep int) Holdings {
	seen := map[[3]string]int{}
	h.Runs = slices.DeleteFunc(slices.Clone(h.Runs), func(run HeldRun) bool {
		series := [3]string{run.Key, run.Alias, string(jsonval.Of(run.Variant()))}
		seen[series]++
		return seen[series] <= keep || !run.Started().Before(before) || run.Running()
	})
	h.Calls = slices.DeleteFunc(slices.Clone(h.Calls), func(call cache.File) bool { return !call.Used.Before(before) })
	return h
}

// Remove deletes them, but for a run that has been resumed meanwhile.
func (h Holdings) Remove() (err error) {
	for _, run := range h.Runs {
		if !run.Running() {
			err = errors.Join(err, h.workspace.Remove(run.RunDir))
		}
	}
	if len(h.Runs) > 0 {
		err = errors.Join(err, h.workspace.ForgetUnused())
	}
	for _, call := range h.Calls {
		if failure := os.Remove(call.Path); !errors.Is(failure, os.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
