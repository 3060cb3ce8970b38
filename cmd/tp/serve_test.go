package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"trapstreet/internal/testkit"
)

// host is a folder for a server's data and repositories, and a user of it.
type host struct {
	*testing.T
	dir, url, token string
	env             []string
}

func newHost(t *testing.T, database string, vars ...string) *host {
	h := &host{T: t, dir: t.TempDir()}
	h.env = append(testkit.Env(h.dir), "TRAPSTREET_DATABASE="+database, "TRAPSTREET_ALLOW_REPO=file://"+h.dir)
	h.env = append(h.env, vars...)
	token, err := h.tp("admin", "user", "add", "ops", "--admin").Output()
	testkit.Must(t, err)
	h.token = string(token[:len(token)-1])
	return h
}

func (h *host) tp(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.Context(), "tp", args...)
	cmd.Dir, cmd.Env = h.dir, h.env
	return cmd
}

// serve starts a server, and returns the function that kills it.
func (h *host) serve(flags ...string) func() {
	cmd := h.tp(append([]string{"serve", "--addr=127.0.0.1:0", "--rate-limit=0"}, flags...)...)
	var err error
	h.url, err = testkit.StartServing(cmd)
	testkit.Must(h, err)
	return h.killer(cmd)
}

func (h *host) killer(cmd *exec.Cmd) func() {
	kill := sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	h.Cleanup(kill)
	return kill
}

func (h *host) call(method, path, body string) testkit.Reply {
	return testkit.Send(method, h.url+path, body, "Authorization", "Bearer "+h.token)
}

func (h *host) register(files map[string]string) testkit.Origin {
	dir := filepath.Join(h.dir, "task")
	task := testkit.Origin{Repo: "file://" + dir, Commit: testkit.Commit(h, dir, files)}
	if reply := h.call(http.MethodPost, "/api/tasks", `{"traptask_ref": "`+task.Repo+`"}`); reply.Status != http.StatusOK {
		h.Fatal(reply.Body)
	}
	return task
}

func TestAKilledServerLosesNoAcknowledgedRun(t *testing.T) {
	t.Parallel()
	testkit.OnBothEngines(t, func(t *testing.T, database string) {
		h := newHost(t, database)
		kill := h.serve()
		task := h.register(map[string]string{"traptask.yaml": "cases: [c1]"})
		var acknowledged sync.Map
		var serial atomic.Int64
		var senders sync.WaitGroup
		for range 8 {
			senders.Go(func() {
				for {
					n := int(serial.Add(1))
					if n == 100 {
						kill()
					}
					reply := h.call(http.MethodPost, "/api/submit",
						testkit.Report(task, task, fmt.Sprint(n%5), n, `{"score": 1}`))
					if reply.Status != http.StatusOK {
						return
					}
					acknowledged.Store(reply.Get("run", "id").Text(), true)
				}
			})
		}
		senders.Wait()
		h.serve()
		count := 0
		for id := range acknowledged.Range {
			count++
			if h.call(http.MethodGet, fmt.Sprint("/api/runs/", id), "").Status != http.StatusOK {
				t.Errorf("run %s is lost", id)
			}
		}
		if count < 90 {
			t.Errorf("only %d runs were acknowledged", count)
		}
	})
}

func TestSubmitRetries(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusTooManyRequests)
		case 3:
			w.WriteHeader(http.StatusBadGateway)
		default:
			_, _ = fmt.Fprint(w, `{"run": {"id": "r"}}`)
		}
	}))
	defer flaky.Close()
	h := &host{T: t, dir: t.TempDir()}
	h.env = append(testkit.Env(h.dir), "TRAPSTREET_API_KEY=token")
	testkit.Write(t, h.dir, map[string]string{".trap/runs/k/t/2026-01-01T00:00:00/report.json": `{"cases_results": []}`})
	if out, err := h.tp("submit", "--server", flaky.URL).CombinedOutput(); err != nil || calls.Load() != 4 {
		t.Errorf("%v after %d calls: %s", err, calls.Load(), out)
	}
}
