package workspace

import (
	"cmp"
	"os"
)

const stopFile = "stopped.txt"

// NoteStop keeps why a run did not go on. On a full disk that is lost, and the run is no worse for it.
func (r RunDir) NoteStop(why string) { _ = os.WriteFile(r.StatePath(stopFile), []byte(why), 0o666) }

// WhyStopped is for a run that was interrupted. It reads with head.
func (r RunDir) WhyStopped(head func(path string, limit int64) Excerpt) string {
	return cmp.Or(head(r.StatePath(stopFile), 4<<10).Text, "tp ended without saying why, as it does when it is killed or the machine stops")
}
