package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// localGroup runs only when it is named, as it needs llama-server and a model.
	localGroup = "local"
	// ggufVar names a small chat model.
	ggufVar = "GGUF"
)

// measureLocal runs a real model under llama.cpp's server. It stops at any behaviour that is not what the manual says.
func measureLocal(l *lab) {
	dir := must(os.MkdirTemp(l.dir, "local-"))
	l.run(dir, l.tp, "import", gsm8k(), "task")
	address, stop := startLlama(l)
	defer stop()
	model := "small@" + address
	ask := []string{"run", "task", "--model", model, "--limit", "32", "--max-tokens", "8", "--temperature", "0"}
	expect := func(path, want string, args ...string) {
		out, _ := l.command(dir, l.tp, slices.Concat(args, []string{"-o", "json"})...).Output()
		if got := gjson.GetBytes(out, path).String(); got != want {
			log.Panicf("tp %v gives %q as %s, and not %q", args, got, path, want)
		}
	}

	expect("summary.cost_source", "local", append(ask, "--cache")...)
	seconds := map[string][]float64{}
	for range 3 {
		for _, jobs := range []string{"auto", "1", "2", "4", "8"} {
			seconds[jobs] = append(seconds[jobs], l.run(dir, l.tp, append(ask, "-j", jobs)...).seconds)
		}
	}
	best := min(median(seconds["1"]), median(seconds["2"]), median(seconds["4"]), median(seconds["8"]))
	l.atMost(fmt.Sprintf("32 cases at `-j auto` against the best of 1, 2, 4 and 8 (%.1f s)", best), median(seconds["auto"])/best, 1.1, "×")

	write(dir+"/long/traptask.yaml", "cases: [a]\njudge: {cmd: tp judge exact}")
	write(dir+"/long/inputs/a/question.txt", strings.Repeat("One more word. ", 5000))
	write(dir+"/long/expected/a/answer.txt", "1")
	expect("summary.unanswered.too_long", "1", "run", "long", "--model", model)

	time.AfterFunc(time.Duration(best/3*float64(time.Second)), stop)
	expect("cases_results.31.fault", "provider", ask...)
	expect("summary.replayed_calls", "32", append(ask, "--cache=only")...)
}

// startLlama gives the server four slots, as it has by default.
func startLlama(l *lab) (address string, stop func()) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	check(listener.Close())
	server := l.command(l.dir, "llama-server", "--model", must(filepath.Abs(os.Getenv(ggufVar))), "--host", host, "--port", port, "--parallel", "4", "--ctx-size", "8192")
	check(server.Start())
	stop = sync.OnceFunc(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	address = "http://" + listener.Addr().String()
	for range 600 {
		if reply, err := http.Get(address + "/health"); err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK {
			return address + "/v1", stop
		}
		time.Sleep(100 * time.Millisecond)
	}
	stop()
	panic("llama-server did not start; set " + ggufVar + " to the path of a model")
}
