package main

import (
	"net/http"
	"path/filepath"
	"testing"

	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
	"trapstreet/internal/workspace"
)

func TestTheViewer(t *testing.T) {
	h := &host{T: t, dir: t.TempDir()}
	h.env = testkit.Env(h.dir)
	testkit.Write(t, h.dir, map[string]string{
		"trap.yaml": "cmd: sh solve.sh\ntasks: {t: {source: task}}", "secret": "outside the workspace",
		"solve.sh": `out=$(echo "$TRAP_MANIFEST" | sed 's/.*"outputs_dir":"\([^"]*\)".*/\1/')
			echo '<script>page</script>' > "$out/page.html"; ln -s "$PWD/secret" "$out/link"; echo spoken
			case "$HANG$out" in yes*/b/*) sleep 600;; esac`,
		"task/traptask.yaml": "cases: [a, b]\njudge: {cmd: cat verdict}", "task/inputs/a/q": "", "task/inputs/b/q": "",
	})
	for _, verdict := range []string{`{"score": 0.9}`, `{"score": 0.2}`, `{"score": 0.5, "reason": "half"}`} {
		testkit.Write(t, h.dir, map[string]string{"task/verdict": verdict})
		testkit.Must(t, h.tp("run").Run())
	}
	running := h.tp("run")
	running.Env = append(running.Env, "HANG=yes")
	testkit.Must(t, running.Start())
	h.killer(running)
	var runs []workspace.RunDir
	testkit.Eventually(t, "a case is done", func() bool {
		runs = workspace.Open(filepath.Join(h.dir, ".trap")).Runs("", "")
		return len(runs) == 4 && runs[0].Status().CasesDone == 1
	})

	view := h.tp("view", "--no-open")
	address, err := testkit.StartServing(view)
	testkit.Must(t, err)
	h.killer(view)
	files := address + "/runs/" + runs[1].ID + "/files/"
	for path, want := range map[string]int{"a/solution/stdout": 200, "a/solution/outputs/link": 404, "..%2f..%2f..%2f..%2f..%2fsecret": 404} {
		if got := testkit.Send(http.MethodGet, files+path, "").Status; got != want {
			t.Errorf("%s: %d, want %d", path, got, want)
		}
	}
	if kind := testkit.Send(http.MethodGet, files+"a/solution/outputs/page.html",
		"").Header.Get("Content-Type"); kind != "text/plain; charset=utf-8" {
		t.Errorf("a solution's page is served as %s", kind)
	}
	if got := testkit.Send(http.MethodGet, address, "", "Host", "rebound.example.invalid").Status; got != http.StatusForbidden {
		t.Errorf("a foreign Host got %d", got)
	}

	tab := browser.Open(t)
	tab.Go(address + "/runs/" + runs[0].ID)
	tab.Sees("This run is running")
	h.killer(running)()
	tab.Go(address)
	tab.Sees("Score over time", "interrupted")
	tab.Fits("viewer")
	tab.Click("Case grid")
	tab.Sees("0.5")
	tab.Go(address + "/runs/" + runs[1].ID + "?compare=" + runs[2].ID)
	tab.Sees("only 2 cases changed")
	tab.Go(address + "/runs/" + runs[1].ID)
	tab.Click("Output and files")
	tab.Sees("spoken", "<script>page</script>", "half")
	tab.Fits("viewer-case")
}
