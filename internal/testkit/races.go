package testkit

import (
	"fmt"
	"os"
	"path/filepath"
)

// raceLog begins the name of the file in which a started tp reports a race. Its stderr may go unread, as a server's does.
var raceLog = filepath.Join(os.TempDir(), fmt.Sprintf("tp-race-%d", os.Getpid()))

// TakeRaces returns those reports, and removes their files.
func TakeRaces() (reports string) {
	files, _ := filepath.Glob(raceLog + ".*")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		reports += string(text)
		_ = os.Remove(file)
	}
	return reports
}
