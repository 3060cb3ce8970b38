package main

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/testkit"
)

const (
	largeBytes   = 60 << 20
	mostServerMB = 500
)

// noise is text that packs badly, as a model's does not but a picture does.
func noise(bytes int) string {
	raw := make([]byte, bytes*3/4)
	_, _ = rand.Read(raw)
	return base64.StdEncoding.EncodeToString(raw)
}

// persist sends a request until it is no longer told to wait, and wants this status then.
func (h *host) persist(status int, method, path, body, token string) testkit.Reply {
	for {
		reply := testkit.Send(method, h.url+path, body, "Authorization", "Bearer "+token)
		wait, told := httpretry.RetryAfter(reply.Header)
		if reply.Status == status {
			return reply
		}
		if reply.Status != http.StatusServiceUnavailable || !told {
			log.Panicf("%s: %d %.300s", path, reply.Status, reply.Body)
		}
		time.Sleep(wait)
	}
}

// peakOf starts the server anew, so that its peak memory is that of one load.
func (h *host) peakOf(figure string, atOnce int, send func(n int)) {
	stop(h.process)
	h.serve("--workers=0")
	var next atomic.Int64
	load(atOnce, atOnce, func() { send(int(next.Add(1))) })
	status := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", h.process.Process.Pid))))
	var kilobytes float64
	must(fmt.Sscan(status[strings.Index(status, "VmHWM:")+len("VmHWM:"):], &kilobytes))
	h.atMost(figure, kilobytes*1024/1e6, mostServerMB, " MB")
}

func measureLarge(l *lab) {
	h := l.host("")
	defer func() { stop(h.process) }()
	measureLargeReports(h)
	measureManyCases(h)
	measureLargeUploads(h)
	for _, costly := range [][2]string{
		{"a table of 1,000 columns", strings.Repeat("a|", 1000) + "\n" + strings.Repeat("-|", 1000) + "\n" + strings.Repeat("|\n", 3000)},
		{"128 KB of `[a](`", strings.Repeat("[a](", 32_000)},
		{"the slowest text found within the limits", strings.Repeat("[a](", 499) + strings.Repeat("a", 128_000)},
	} {
		id := fmt.Sprint("readme-", h.serial.Add(1))
		write(filepath.Join(h.home, id, "README.md"), costly[1])
		h.listedTask(id, 1)
		var times [9]float64
		h.peakOf("Memory for 8 views of a README with "+costly[0], 8, func(n int) {
			times[n] = load(1, 1, func() { h.call(http.MethodGet, "/tasks/"+id, "") })[0]
		})
		h.atMost("The slowest of those views", slices.Max(times[:]), 1000, " ms")
	}
}

func measureLargeReports(h *host) {
	const cases = 1000
	task := h.listedTask("large", cases)
	metrics := make([]string, cases)
	for i := range metrics {
		metrics[i] = `{"score": 1, "log": "` + noise(largeBytes/cases-200) + `"}`
	}
	var runs [17]string
	h.peakOf("Memory for 16 reports of 60 MiB at once", 16, func(n int) {
		runs[n] = h.persist(http.StatusOK, http.MethodPost, "/api/submit", testkit.Report(task, task, "large", n, metrics...), h.token).Get("run", "id").Text()
	})
	for _, view := range [][2]string{{"page", "/runs/%s"}, {"report.json", "/runs/%s/report.json"}, {"API", "/api/runs/%s"}, {"comparison", "/runs/%s?compare=" + runs[16]}} {
		h.peakOf("Memory for 8 anonymous views of such a run's "+view[0], 8, func(n int) {
			h.persist(http.StatusOK, http.MethodGet, fmt.Sprintf(view[1], runs[n]), "", "")
		})
	}
	tiny := testkit.Report(task, task, "tiny", 0, `{"score": 1}`)
	tiny = strings.Replace(tiny, `"cost": null`, `"cost": {"by_model": [`+strings.Repeat("{},", largeBytes/3)+`{}]}`, 1)
	h.peakOf("Memory for refusing 8 reports of 20 million empty objects", 8, func(int) {
		h.persist(http.StatusBadRequest, http.MethodPost, "/api/submit", tiny, h.token)
	})
}

// measureManyCases sends the most cases that a task can have, each with an answer of 300 bytes and a model's cost.
func measureManyCases(h *host) {
	const (
		cases = 100_000
		spend = `"prompt_tokens": 412, "completion_tokens": 96, "cache_read_tokens": 0, "cache_write_tokens": 0, "cost_usd": 0.000892, "calls": 1`
	)
	task := h.listedTask("many", cases)
	metrics := make([]string, cases)
	for i := range metrics {
		metrics[i] = fmt.Sprintf(`{"score": %d, "agent_answer": %q, "expected": %[2]q, "reason": "%.120[2]s"}`, i%2, noise(300))
	}
	var runs [5]string
	h.peakOf("Memory for 4 reports of 100,000 cases at once", 4, func(n int) {
		report := strings.ReplaceAll(testkit.Report(task, task, "many", n, metrics...), `"cost": null`,
			`"cost": {"by_model": [{"provider": "anthropic", "model": "claude-haiku-4-5", `+spend+`}], `+spend+`}`)
		runs[n] = h.persist(http.StatusOK, http.MethodPost, "/api/submit", report, h.token).Get("run", "id").Text()
	})
	h.peakOf("Memory for comparing two of them", 1, func(int) {
		h.persist(http.StatusOK, http.MethodGet, "/runs/"+runs[1]+"?compare="+runs[2], "", "")
	})
}

func measureLargeUploads(h *host) {
	const cases = 9
	dir := filepath.Join(h.home, "contest")
	ids, answers := []string{"c0"}, []string{}
	for n := range cases - 1 {
		ids = append(ids, fmt.Sprint("c", n+1))
		write(fmt.Sprintf("%s/inputs/c%d/q", dir, n+1), fmt.Sprint(n))
		answers = append(answers, fmt.Sprintf(`{"case_id": "c%d", "answer": "%s"}`, n+1, noise(largeBytes/(cases-1))))
	}
	write(dir+"/inputs/c0/q", "q")
	write(dir+"/traptask.yaml", "cases: ["+strings.Join(ids, ", ")+"]\njudge: {cmd: 'echo {\\\"score\\\":0}'}")
	task := h.register("contest", dir)
	must(h.tpCommand("admin", "task", "admit", "contest").Output())
	revision := h.call(http.MethodGet, "/api/tasks/contest", "").Get("revision_id").Text()
	body := `{"cases_results": [` + strings.Join(answers, ",") + `]}`
	h.peakOf("Memory for 8 uploads of 60 MiB of answers at once", 8, func(n int) {
		id := h.call(http.MethodPost, "/api/v2/evaluations", fmt.Sprintf(`{"revision_id": %q, "client_run_id": "%d", "publish": true, "provenance": {"solution": %s}}`,
			revision, n, jsonval.Of(task))).Get("run", "id").Text()
		h.persist(http.StatusOK, http.MethodPost, "/api/v2/runs/"+id+"/submissions", body, h.token)
	})
	private := base64.StdEncoding.EncodeToString(must(os.ReadFile(dir + "/traptask.yaml")))
	h.peakOf("Memory for 8 uploads of 40 MiB of hidden answers at once", 8, func(int) {
		h.persist(http.StatusOK, http.MethodPost, "/api/v2/revisions/"+revision+"/answers",
			`{"files": {"traptask.yaml": "`+private+`", "expected/c1/a": "`+noise(40<<20*4/3/4*4)+`"}}`, h.token)
	})
}
