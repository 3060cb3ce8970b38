package main

import (
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

// ask returns the milliseconds that a chat call takes.
func ask(proxy string, messages ...string) float64 {
	body := strings.NewReader(`{"model":"gpt-5","messages":[` + strings.Join(messages, ",") + `]}`)
	started := time.Now()
	reply, err := http.Post(proxy+"/json/chat/completions", "application/json", body)
	check(err)
	defer reply.Body.Close()
	must(io.Copy(io.Discard, reply.Body))
	if reply.StatusCode != http.StatusOK {
		log.Panic(reply.Status)
	}
	return time.Since(started).Seconds() * 1000
}

func message(role, text string) string { return fmt.Sprintf(`{"role":%q,"content":%q}`, role, text) }

// opening returns the milliseconds that a page takes.
func opening(page string) float64 {
	return load(1, 1, func() {
		if reply := testkit.Send(http.MethodGet, page, ""); reply.Status != http.StatusOK {
			log.Panic(reply)
		}
	})[0]
}

func measureTranscripts(l *lab) {
	// The stand-in's own patterns would take longer over a large body than the proxy does.
	server := upstream(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = fmt.Fprintf(w, `{"model":"gpt-5","choices":[{"message":%s}],"usage":{"prompt_tokens":1}}`, modelSays)
	})
	defer server.Close()
	system := message("system", strings.Repeat("Be brief. ", 10_000))
	n := 0
	large := func(proxy string) float64 { return ask(proxy, system, message("user", fmt.Sprint(n))) }

	recorded := l.hold(l.heldTask(), server.URL)
	bare := l.hold(l.heldTask(), server.URL, "--no-transcripts")
	l.atMost("Added by recording to a call of 100 KB", medianOf(1001, func() float64 {
		n++
		return large(recorded.proxy) - large(bare.proxy)
	}), 1, " ms")
	recorded.finish()
	bare.finish()

	dir := l.heldTask()
	for _, flag := range []string{"--cache", "--cache=only"} {
		run := l.hold(dir, server.URL, flag)
		n = 0
		took := medianOf(1001, func() float64 { n++; return large(run.proxy) })
		run.finish()
		if flag == "--cache=only" {
			l.atMost("A replayed call of 100 KB", took, 2, " ms")
		}
	}
	measureConversation(l, server.URL)
}

var modelSays = message("assistant", strings.Repeat("said ", 200))

func measureConversation(l *lab, upstream string) {
	dir := l.heldTask()
	run := l.hold(dir, upstream)
	var history []string
	for i := range 200 {
		history = append(history, message("user", strings.Repeat(fmt.Sprintf("%4d ", i), 200)))
		ask(run.proxy, history...)
		history = append(history, modelSays)
	}
	run.finish()
	stored := workspace.Open(dir+"/.trap").Runs("", "")[0]
	size := must(os.Stat(stored.Dir+"/c1/solution/trajectory.json")).Size() + must(os.Stat(stored.Dir+"/c1/solution/calls.jsonl")).Size()
	l.atMost("A conversation of 200 calls on disk, against its text", float64(size)/(400*1000), 2, "×")
	view := l.command(dir, l.tp, "view", "--no-open")
	address := must(testkit.StartServing(view))
	defer stop(view)
	l.atMost("Its page, first opening", opening(address+"/runs/"+stored.ID+"/case?id=c1"), 200, " ms")
}

// measureManyRuns copies all of a run but its cases' folders, which no list reads.
func measureManyRuns(l *lab) {
	dir := l.task(50, "true", echoJudge)
	l.run(dir, l.tp, "run")
	first := workspace.Open(dir+"/.trap").Runs("", "")[0]
	for i := 1; i < 2000; i++ {
		id := first.Started().Add(-time.Duration(i) * time.Minute).Format("2006-01-02T15:04:05")
		check(fs.WalkDir(os.DirFS(first.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if strings.HasPrefix(path, "c") && entry.IsDir() {
				return fs.SkipDir
			}
			if err == nil && entry.Type().IsRegular() {
				content := string(must(os.ReadFile(filepath.Join(first.Dir, path))))
				write(filepath.Join(first.Dir, "..", id, path), strings.ReplaceAll(content, first.ID, id))
			}
			return err
		}))
	}
	l.atMost("`tp runs` with 2,000 runs of 50 cases", 1000*medianOf(5, func() float64 { return l.run(dir, l.tp, "runs").seconds }), 200, " ms")
	view := l.command(dir, l.tp, "view", "--no-open")
	address := must(testkit.StartServing(view))
	defer stop(view)
	l.atMost("The viewer's first page with them, first opening", opening(address+"/"), 200, " ms")
	l.atMost("A run's page with them, first opening", opening(address+"/runs/"+first.ID), 200, " ms")
}
