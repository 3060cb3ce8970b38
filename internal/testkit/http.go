package testkit

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"trapstreet/internal/base/jsonval"
)

// Reply is what a server answered. Its Status is 0 when it did not.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Get returns the JSON at a path of keys.
func (r Reply) Get(keys ...string) jsonval.Value {
	value, _ := jsonval.Clean([]byte(r.Body), 1000)
	for _, key := range keys {
		value = value.Get(key)
	}
	return value
}

var client = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 128},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Send makes a request, with headers as name and value by turns, and follows no redirect.
func Send(method, url, body string, headers ...string) Reply {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return Reply{Body: err.Error()}
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return Reply{Body: err.Error()}
	}
	defer response.Body.Close()
	var text strings.Builder
	text.Grow(int(max(response.ContentLength, 0)))
	if _, err := io.Copy(&text, response.Body); err != nil {
		return Reply{Body: err.Error()}
	}
	return Reply{response.StatusCode, response.Header, text.String()}
}

// StartServing starts a tp serve or tp view, and returns the address that it prints.
func StartServing(cmd *exec.Cmd) (string, error) {
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if _, address, found := strings.Cut(strings.TrimSpace(line), "listening on "); found {
		return address, nil
	}
	return "", fmt.Errorf("%v did not start: %q", cmd.Args, line)
}

// Origin is a folder at a commit, as a report names it.
type Origin struct {
	Repo   string `json:"repo"`
	Commit string `json:"commit"`
	Path   string `json:"subdirectory"`
}

// Report writes a report.json whose cases c1, c2, … have these metrics.
// Runs with different serial numbers are different runs.
func Report(task, solution Origin, name string, serial int, metrics ...string) string {
	cases := make([]string, len(metrics))
	for i, m := range metrics {
		cases[i] = fmt.Sprintf(`{"case_id": "c%d", "exit_code": 0, "duration": 0.5, "metrics": %s, "cost": null, "judge_exit_code": 0}`, i+1, m)
	}
	return fmt.Sprintf(`{"provenance": {"task": %s, "solution": %s}, "solution_name": %s, "run": {"id": "r%d"},
		"started_at_utc": "2026-01-01T00:00:00.%06d+00:00", "cases_results": [%s]}`,
		jsonval.Of(task), jsonval.Of(solution), jsonval.Of(name), serial, serial, strings.Join(cases, ", "))
}
