// Command bench measures the figures in docs/performance.md. Name groups to run only those.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"trapstreet/internal/testkit"
)

var groups = []struct {
	name    string
	measure func(*lab)
}{
	{"run", measureRun},
	{"meter", measureMeter},
	{"transcripts", measureTranscripts},
	{"experiments", measureExperiments},
	{"environments", measureEnvironments},
	{"code", measureCode},
	{"apps", measureApps},
	{"pacing", measurePacing},
	{"memory", measureMemory},
	{"results", measureResults},
	{"scale", measureScale},
	{"author", measureAuthor},
	{"grading", measureGrading},
	{"site", measureSiteRuns},
	{"large", measureLarge},
	{"sqlite", measureSQLite},
	{"postgres", measurePostgres},
	{"live", measureLive},
	{localGroup, measureLocal},
	{peersGroup, amongPeers(peersGroup)},
	{tableGroup, amongPeers(tableGroup)},
}

// lab is a scratch folder with fresh builds in it.
type lab struct {
	dir, tp, floor string
	missed         bool
}

func labIn(dir string) *lab {
	return &lab{dir: dir, tp: filepath.Join(dir, "tp"), floor: filepath.Join(dir, "floor")}
}

func main() {
	var allMet bool
	if dir := os.Getenv(loopbackOnlyVar); dir != "" {
		l := labIn(dir)
		if group, peers := os.Args[1], os.Args[2]; group == tableGroup {
			tabulate(l, peers)
		} else {
			compareAppsWithPromptfoo(l, peerCommand(peers, "promptfoo"))
			compareWithPeers(l, peers)
		}
		allMet = !l.missed
	} else {
		allMet = measure(os.Args[1:])
	}
	if !allMet {
		os.Exit(1)
	}
}

func measure(wanted []string) bool {
	dir := must(os.MkdirTemp("", "tp-bench-"))
	defer os.RemoveAll(dir)
	l := labIn(dir)
	build := exec.Command("go", "build", "-o", dir, "trapstreet/cmd/tp", "trapstreet/bench/floor")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	check(build.Run())

	fmt.Printf("%s/%s, %d cores, %s\n\n| Figure | Measured | Target |\n|---|---|---|\n", runtime.GOOS, runtime.GOARCH,
		runtime.NumCPU(), runtime.Version())
	for _, group := range groups {
		if len(wanted) == 0 && group.name != peersGroup && group.name != tableGroup && group.name != localGroup || slices.Contains(wanted, group.name) {
			group.measure(l)
		}
	}
	return !l.missed
}

func (l *lab) atMost(figure string, measured, target float64, unit string) {
	l.row(figure, measured, fmt.Sprintf("≤ %g%s", target, unit), unit, measured <= target)
}

func (l *lab) atLeast(figure string, measured, target float64, unit string) {
	l.row(figure, measured, fmt.Sprintf("≥ %g%s", target, unit), unit, measured >= target)
}

func (l *lab) row(figure string, measured float64, target, unit string, met bool) {
	if !met {
		l.missed, target = true, target+" **missed**"
	}
	decimals := 2
	if measured >= 20 {
		decimals = 0
	}
	fmt.Printf("| %s | %.*f%s | %s |\n", figure, decimals, measured, unit, target)
}

// cost is what a process took.
type cost struct{ seconds, megabytes float64 }

func (l *lab) command(dir, program string, args ...string) *exec.Cmd {
	// On Linux a child's peak memory starts at its parent's, so ours is brought down first.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, testkit.Env(l.dir)
	return cmd
}

func (l *lab) run(dir, program string, args ...string) cost {
	syscall.Sync() // or one run pays for writing out the last one's files
	cmd := l.command(dir, program, args...)
	started := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		log.Panicf("%s %v: %v\n%s", program, args, err, out)
	}
	return cost{time.Since(started).Seconds(), peakMegabytes(cmd.ProcessState)}
}

func peakMegabytes(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	return peak / 1e6
}

// percentile returns the value that this share of the values is at or below.
func percentile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1)+0.5)]
}

func median(values []float64) float64 { return percentile(values, 0.5) }

func medianOf(times int, measure func() float64) float64 {
	values := make([]float64, times)
	for i := range values {
		values[i] = measure()
	}
	return median(values)
}

func write(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(content), 0o666))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
