package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/images"
	"trapstreet/internal/workspace"
)

var killSeeds = flag.Int("kill-seeds", 3, "how many batches TestKillAtRandom stops under bwrap; podman and each other kind of run get a third")

// TestKillAtRandom stops a matrix of cases in containers, with transcripts and the cache on, until it has got to its end.
func TestKillAtRandom(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("environments need Linux")
	}
	testkit.Need(t, "busybox")
	registry := serveImages(t)
	for engine, seeds := range map[string]int{"bwrap": *killSeeds, "podman": max(*killSeeds/3, 1)} {
		for seed := range seeds {
			t.Run(fmt.Sprint(engine, "/", seed), func(t *testing.T) {
				testkit.Need(t, engine)
				v := newVictimInContainers(t, engine, registry)
				random, stops := rand.New(rand.NewPCG(uint64(seed), 0)), 0
				for ; v.runUntilStopped(random, stops >= 12, v.startOrResume(len(victimPrices), "run", "solution", "--engine", engine)); stops++ {
					v.checkNothingRuns()
					v.checkStepsStand()
					v.checkCosts()
				}
				if stops == 0 {
					t.Fatal("the batch was never stopped")
				}
				v.checkStepsStand()
				v.checkCosts()
				v.checkEnd()
				t.Logf("%d stops", stops)
			})
		}
	}
}

const (
	victimCases = 4
	// Each step prints something that it would not print again.
	printNonce = "cat /proc/sys/kernel/random/uuid"
)

// victimPrices has what testkit.Provider's 1,000 tokens in and 200 out cost with each model.
var victimPrices = map[string]float64{"claude-haiku-4-5": 0.002, "claude-sonnet-4-5": 0.006}

// victim is a batch to be stopped, and what the test knows of it from outside.
type victim struct {
	*testing.T
	engine, dir, temp string
	env               []string
	// called is signalled at each call, and paid counts them by model.
	called chan struct{}
	mu     sync.Mutex
	paid   map[string]int
	// printed has the output of each step that has been seen to finish, by its file.
	printed map[string]string
}

func newVictim(t *testing.T, answering http.Handler) *victim {
	v := &victim{T: t, dir: t.TempDir(), called: make(chan struct{}, 1000), paid: map[string]int{}, printed: map[string]string{}}
	state, err := os.MkdirTemp("", "tp-") // short, as sockets go below it
	testkit.Must(t, err)
	t.Cleanup(func() { _ = filecopy.RemoveTree(state) })
	v.temp = filepath.Join(state, "temp")
	testkit.Must(t, os.Mkdir(v.temp, 0o777))
	provider := httptest.NewServer(v.billing(answering))
	t.Cleanup(provider.Close)
	v.env = append(testkit.Env(v.dir), "TMPDIR="+v.temp, "ANTHROPIC_BASE_URL="+provider.URL, "ANTHROPIC_API_KEY=key")
	return v
}

func newVictimInContainers(t *testing.T, engine, registry string) *victim {
	v := newVictim(t, testkit.Provider())
	podman, err := images.PodmanVars(filepath.Dir(v.temp), v.dir)
	testkit.Must(t, err)
	v.engine, v.env = engine, append(v.env, podman...)

	files := map[string]string{
		"solution/trap.yaml": "cmd: sh solve.sh ${{ model }}\ncache: true\njobs: 2\n" +
			"matrix: {model: [claude-haiku-4-5, claude-sonnet-4-5]}\ntasks: {t: {source: ../suite}}",
		"solution/solve.sh": printNonce + `
for turn in first second; do
  wget -q -O - --header "x-api-key: $ANTHROPIC_API_KEY" "$ANTHROPIC_BASE_URL/v1/messages" \
    --post-data '{"model":"'$1'","messages":[{"role":"user","content":"'"$CASE $turn"'"}]}' >> replies || exit
done`,
	}
	for n := range victimCases {
		id, mode := fmt.Sprint("shared", n), "shared"
		if n%2 == 1 {
			id, mode = fmt.Sprint("separate", n), "separate"
		}
		files["suite/"+id+"/instruction.md"] = "Ask twice."
		files["suite/"+id+"/task.toml"] = fmt.Sprintf("artifacts = ['/app/replies']\n[verifier]\nenvironment_mode = %q\n"+
			"[environment]\ndocker_image = '%s/box'\nnetwork_mode = 'no-network'\nenv = {CASE = %q}", mode, registry, id)
		files["suite/"+id+"/tests/test.sh"] = "#!/bin/sh\n" + printNonce + " >&2\n" +
			"grep -q '" + id + " first.*" + id + " second' /app/replies && echo 1 > /logs/verifier/reward.txt"
	}
	testkit.Write(t, v.dir, files)
	return v
}

// billing charges for a call as soon as it arrives, and answers a little later.
func (v *victim) billing(provider http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var asked struct{ Model string }
		_ = json.Unmarshal(body, &asked)
		v.mu.Lock()
		v.paid[asked.Model]++
		v.mu.Unlock()
		v.called <- struct{}{}
		time.Sleep(10 * time.Millisecond)
		r.Body = io.NopCloser(bytes.NewReader(body))
		provider.ServeHTTP(w, r)
	})
}

func (v *victim) runs() []workspace.RunDir {
	return workspace.Open(filepath.Join(v.dir, ".trap")).Runs("", "")
}

// startOrResume adds --resume to a command, once each of its runs has begun.
func (v *victim) startOrResume(runs int, args ...string) []string {
	if resumable, _ := filepath.Glob(v.dir + "/.trap/runs/*/*/*/.state/run.json"); len(resumable) == runs {
		return append(args, "--resume")
	}
	testkit.Must(v, os.RemoveAll(filepath.Join(v.dir, ".trap"))) // it was stopped before its first case
	return args
}

// runUntilStopped runs tp. The moment to stop is a time after one of the next few calls, or
// after the start, so that it falls within the work on a machine of any speed.
func (v *victim) runUntilStopped(random *rand.Rand, spare bool, args []string) (stopped bool) {
	signal := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGKILL}[random.IntN(4)]
	calls, delay := random.IntN(4), time.Duration(math.Pow(400, random.Float64())*float64(time.Millisecond))
	for len(v.called) > 0 {
		<-v.called
	}
	var said bytes.Buffer
	cmd := exec.CommandContext(v.Context(), "tp", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = v.dir, v.env, &said, &said
	testkit.Must(v, cmd.Start())
	ended := make(chan struct{})
	go func() {
		for range calls {
			select {
			case <-v.called:
			case <-ended:
			}
		}
		time.Sleep(delay)
		if !spare {
			_ = cmd.Process.Signal(signal)
		}
	}()
	err := cmd.Wait()
	close(ended)
	v.Logf("%v, to get %v %v after %d calls: %v\n%s", args, signal, delay, calls, err, &said)
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); err != nil && status.Signal() != signal && status.ExitStatus() != 128+int(signal) {
		v.Fatal("tp failed by itself")
	}
	return err != nil
}

// checkNothingRuns knows the batch's processes by its temporary folder, in their variables or their mounts.
func (v *victim) checkNothingRuns() {
	testkit.Eventually(v, "the batch's processes end", func() bool {
		for _, name := range []string{"environ", "mountinfo"} {
			files, _ := filepath.Glob("/proc/[0-9]*/" + name)
			for _, file := range files {
				if text, _ := os.ReadFile(file); bytes.Contains(text, []byte(v.temp)) {
					return false
				}
			}
		}
		return true
	})
}

// checkStepsStand holds each finished step to what it printed when it was first seen. A solution whose
// verifier shares its container has finished only with that verifier.
func (v *victim) checkStepsStand() {
	now := map[string]string{}
	for _, run := range v.runs() {
		progress, err := run.Progress()
		if err != nil {
			continue
		}
		for id := range progress.Solved {
			_, judged := progress.Judged[id]
			if judged || strings.HasPrefix(id, "separate") {
				now[run.Solution(id).Stdout()] = v.nonce(run.Solution(id).Stdout())
				v.checkWhole(string(run.Solution(id)))
			}
			if judged {
				now[run.Judge(id).Stderr()] = v.nonce(run.Judge(id).Stderr())
				v.checkWhole(string(run.Judge(id)))
			}
		}
	}
	for file, nonce := range v.printed {
		if now[file] != nonce {
			v.Fatalf("the finished step of %s was lost or done again", file)
		}
	}
	maps.Copy(v.printed, now)
}

var uuid = regexp.MustCompile(`[0-9a-f-]{36}`)

func (v *victim) nonce(file string) string {
	text, _ := os.ReadFile(file)
	if !uuid.Match(text) {
		v.Fatalf("%s holds %q", file, text)
	}
	return string(uuid.Find(text))
}

var unfinishedFile = regexp.MustCompile(`^(\.new-|trajectory-|\..*\d{6}|reserve$|temp$|partial$)`)

// checkWhole fails on JSON that is cut short, and on a file that was to be renamed.
func (v *victim) checkWhole(dir string) {
	testkit.Must(v, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path)
		switch {
		case err != nil:
		case unfinishedFile.MatchString(entry.Name()):
			v.Errorf("%s was left", path)
		case strings.HasSuffix(path, ".json") && !json.Valid(text):
			v.Errorf("%s is half written: %q", path, text)
		case strings.HasSuffix(path, "calls.jsonl") && strings.Count(string(text), "}\n") != 2:
			v.Errorf("%s lacks a call: %q", path, text)
		}
		return err
	}))
}

// checkCosts holds what each run says that it spent against what the provider charged.
func (v *victim) checkCosts() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, run := range v.runs() {
		header, err := run.Header()
		if err != nil {
			continue
		}
		progress, err := run.Progress()
		testkit.Must(v, err)
		said := progress.Spent()
		if final, err := run.Report(); err == nil {
			said = final.Summary
		}
		model := header.Run.Variant["model"]
		charged := float64(v.paid[model]) * victimPrices[model]
		if !agrees(said.SpentUSD, said.SpentAtLeastUSD, charged) || !agrees(said.CostUSD, said.CostAtLeastUSD, charged) {
			v.Fatalf("%s was charged $%g, and says %s", model, charged, jsonval.Of(said))
		}
	}
}

func agrees(exact, atLeast *float64, charged float64) bool {
	if exact != nil {
		return math.Abs(*exact-charged) < 1e-9
	}
	return atLeast == nil || *atLeast < charged+1e-9
}

func (v *victim) checkEnd() {
	v.checkNothingRuns()
	v.checkWhole(filepath.Join(v.dir, ".trap"))
	if len(v.printed) != 2*victimCases*len(victimPrices) {
		v.Errorf("%d steps were seen to finish", len(v.printed))
	}
	for _, run := range v.runs() {
		final, err := run.Report()
		testkit.Must(v, err)
		if s := final.Summary; !s.Complete || *s.Score != 1 || s.CostUSD == nil && s.CostAtLeastUSD == nil {
			v.Errorf("run %s came to %+v", run.ID, s)
		}
	}
	left, _ := filepath.Glob(v.temp + "/*")
	left = slices.DeleteFunc(left, isUnusedLease)
	if len(left) > 0 {
		v.Errorf("these were left: %v", left)
	}
	if v.engine == "podman" {
		list := exec.CommandContext(v.Context(), "podman", "ps", "--all", "--quiet")
		list.Env = v.env
		if out, err := list.Output(); err != nil || len(out) > 0 {
			v.Errorf("podman lists %q: %v", out, err)
		}
	}
}

// isUnusedLease recognises the empty folder of a container that was never started. A run clears those once they are a minute old.
func isUnusedLease(dir string) bool {
	engine, _ := os.ReadFile(dir + "/engine")
	return strings.Contains(dir, "tp-container-") && len(engine) == 0
}
