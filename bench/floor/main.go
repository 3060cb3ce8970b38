// Command floor does the least that running a task takes: for each case, the folders,
// a solution and a judge with their output in files, and two meta.json.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

func main() {
	cases := flag.Int64("cases", 1000, "number of cases")
	jobs := flag.Int("j", 1, "cases at a time")
	flag.Parse()
	solution, errSolution := exec.LookPath("true")
	judge, errJudge := exec.LookPath("echo")
	if err := errors.Join(errSolution, errJudge); err != nil {
		log.Fatal(err)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range *jobs {
		workers.Go(func() {
			for n := next.Add(1); n <= *cases; n = next.Add(1) {
				dir := filepath.Join(flag.Arg(0), fmt.Sprint("c", n))
				err := errors.Join(os.MkdirAll(dir+"/solution/outputs", 0o777), step(dir+"/solution", solution),
					os.Mkdir(dir+"/judge", 0o777), step(dir+"/judge", judge, `{"score":1}`))
				if err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	workers.Wait()
}

func step(dir, program string, args ...string) error {
	stdout, errOut := os.Create(dir + "/stdout")
	stderr, errErr := os.Create(dir + "/stderr")
	if err := errors.Join(errOut, errErr); err != nil {
		return err
	}
	cmd := exec.Command(program, args...)
	started := time.Now()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := cmd.Run()
	meta := fmt.Appendf(nil, `{"exit_code": 0, "duration": %f}`, time.Since(started).Seconds())
	return errors.Join(err, stdout.Close(), stderr.Close(), os.WriteFile(dir+"/meta.json", meta, 0o666))
}
