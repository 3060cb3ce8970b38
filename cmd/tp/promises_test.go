package main

import (
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"trapstreet/internal/cli"
	"trapstreet/internal/server"
	"trapstreet/internal/server/store"
	"trapstreet/internal/testkit"
)

var update = flag.Bool("update", false, "add what is new to testdata/surface.txt")

func surfaceOf(t *testing.T, cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	if !cmd.HasSubCommands() && !cmd.Hidden && cmd.Example == "" {
		t.Errorf("the help of %s has no example", cmd.CommandPath())
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		lines = append(lines, cmd.CommandPath()+" --"+f.Name)
		if f.Shorthand != "" {
			lines = append(lines, cmd.CommandPath()+" -"+f.Shorthand)
		}
	})
	for _, child := range cmd.Commands() {
		lines = append(lines, surfaceOf(t, child)...)
	}
	return lines
}

func TestSurface(t *testing.T) {
	const golden = "testdata/surface.txt"
	s, err := server.Open(t.Context(), server.Config{Location: store.Location{Dir: t.TempDir()}})
	testkit.Must(t, err)
	defer s.Close()
	now := append(surfaceOf(t, cli.Commands()), s.Routes...)
	text, _ := os.ReadFile(golden)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Fatalf("%q has disappeared, and programs rely on it", line)
		}
	}
	slices.Sort(now)
	if *update {
		testkit.Must(t, os.WriteFile(golden, []byte(strings.Join(now, "\n")+"\n"), 0o666))
	} else if len(now) != len(promised) {
		t.Error("something is new; record it with: go test ./cmd/tp -run Surface -update")
	}
}

// Each release's databases have the user "demo", with this password, and a run of each kind.
func TestReleasedDatabasesOpen(t *testing.T) {
	t.Parallel()
	dumps, _ := filepath.Glob("testdata/released/*.sql")
	if len(dumps) < 2 {
		t.Fatal("no dumps")
	}
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			h, _ := serveReleased(t, dump, "")
			board := testkit.Send(http.MethodGet, h.url+"/api/leaderboard?task_id=echo", "").Body
			runs := regexp.MustCompile(`"run_id":"(\w+)","score":0.5,`).FindAllStringSubmatch(board, -1)
			if len(runs) != 2 {
				t.Fatalf("the board is %s", board)
			}
			for _, run := range runs {
				if page := testkit.Send(http.MethodGet, h.url+"/runs/"+run[1],
					"").Body; !strings.Contains(page, "expected 3, got 2") {
					t.Errorf("run %s is not whole", run[1])
				}
			}
			signIn(t, h, "demo")
			if !strings.Contains(dump, "0.1.0") {
				wantTeamAndTranscript(t, h, runs[1][1])
			}

			// Its rows can be derived again, and come out as they were.
			h.call(http.MethodPost, "/api/teams", `{"name": "team"}`)
			testkit.Must(t, h.tp("admin", "task", "transfer", "echo", "team").Run())
			entries := h.call(http.MethodGet, "/api/leaderboard?task_id=echo", "").Get("entries").Text()
			for _, change := range []string{`{"ranking_metric": "none", "visibility": "private"}`, `{"ranking_metric": "score", "visibility": "public"}`} {
				if reply := h.call(http.MethodPatch, "/api/tasks/echo", change); reply.Get("task", "ranking_direction").Text() != "desc" {
					t.Fatal(reply.Body)
				}
			}
			if after := h.call(http.MethodGet, "/api/leaderboard?task_id=echo", "").Get("entries").Text(); after != entries {
				t.Errorf("the board was %s, and is %s", entries, after)
			}
		})
	}
}

// serveReleased serves a released database, after these statements have changed it as that release could have.
func serveReleased(t *testing.T, dump, changes string) (*host, store.Location) {
	data, driver, database := t.TempDir(), "sqlite", ""
	source := filepath.Join(data, store.FileName)
	if strings.Contains(dump, "postgres") {
		database = testkit.Database(t)
		driver, source = "pgx", database
	}
	statements, _ := os.ReadFile(dump)
	for _, text := range []string{string(statements), changes} { // a dump leaves its connection without a schema
		db, err := sql.Open(driver, source)
		testkit.Must(t, err)
		_, err = db.Exec(text)
		testkit.Must(t, errors.Join(err, db.Close()))
	}
	h := newHost(t, database, "TRAPSTREET_DATA="+data)
	h.serve("--workers=0")
	return h, store.Location{Dir: data, URL: database}
}

func TestAnUpgradePublishesNothing(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"sqlite", "postgres"} {
		t.Run(engine, func(t *testing.T) {
			// The task with the transcripts is private again. The team's has gone public, and left its row behind.
			h, _ := serveReleased(t, "testdata/released/0.2.0-"+engine+".sql", `
				UPDATE tasks SET private = NOT private;
				UPDATE versions SET audience = (SELECT CASE WHEN private THEN owner_id ELSE '' END FROM tasks WHERE id = versions.task_id);
				UPDATE board_rows SET withheld = TRUE WHERE name = 'mine';
				UPDATE evaluations SET state = 'queued'`)
			stranger := func(path string) testkit.Reply { return testkit.Send(http.MethodGet, h.url+path, "") }
			own := testkit.Send(http.MethodGet, h.url+"/users/ana", "", "Cookie", signIn(t, h, "ana")).Body
			withheld := regexp.MustCompile(`/runs/\w+`).FindString(own)
			if withheld == "" || stranger(withheld).Status != http.StatusNotFound || strings.Contains(stranger("/tasks/ours").Body, "first try") {
				t.Errorf("the withheld run %q is lost, or public", withheld)
			}

			testkit.Must(t, h.tp("admin", "task", "transfer", "echo", "ops").Run())
			h.call(http.MethodPatch, "/api/tasks/echo", `{"visibility": "public"}`)
			board := stranger("/api/leaderboard?task_id=echo")
			if board.Get("regrading").Text() != "1" || board.Get("entries").Len() != 1 {
				t.Fatalf("the run that was being graded again ranks: %s", board.Body)
			}
			run := regexp.MustCompile(`"run_id":"(\w+)"`).FindStringSubmatch(board.Body)[1]
			path := "/runs/" + run + "/trajectory.json?id=b"
			if stranger(path).Status != http.StatusNotFound || h.call(http.MethodGet, path, "").Status != http.StatusOK {
				t.Error("a transcript of a private task is lost, or public")
			}
		})
	}
}

// signIn returns the cookie of a user of a released database.
func signIn(t *testing.T, h *host, name string) string {
	reply := testkit.Send(http.MethodPost, h.url+"/signin", "name="+name+"&password=demo-password",
		"Content-Type", "application/x-www-form-urlencoded")
	if reply.Status != http.StatusSeeOther {
		t.Fatalf("the password of %s no longer works", name)
	}
	cookie, _, _ := strings.Cut(reply.Header.Get("Set-Cookie"), ";")
	return cookie
}

// wantTeamAndTranscript checks what databases have held since 0.2.0.
func wantTeamAndTranscript(t *testing.T, h *host, run string) {
	member := signIn(t, h, "ana")
	for path, want := range map[string]string{
		"/tasks/ours": "first try", "/runs/" + run + "/case?id=b": "1,000 in, 200 out", "/tasks/echo/image?path=task/dot.png": "PNG",
	} {
		if reply := testkit.Send(http.MethodGet, h.url+path, "", "Cookie", member); !strings.Contains(reply.Body, want) {
			t.Errorf("%s lacks %q: status %d", path, want, reply.Status)
		}
	}
	if status := testkit.Send(http.MethodGet, h.url+"/runs/"+run+"/trajectory.json?id=b", "").Status; status != http.StatusOK {
		t.Error("a public transcript is no longer so")
	}
	if status := testkit.Send(http.MethodGet, h.url+"/tasks/ours", "").Status; status == http.StatusOK {
		t.Error("the team's private task is open to all")
	}
}

// These databases hold a contest that ran on site, with its final, the entrant's credit, and a live run.
func TestAStoredContestOpens(t *testing.T) {
	t.Parallel()
	for _, version := range []int{8, 10} {
		for _, engine := range []string{"sqlite", "postgres"} {
			name := fmt.Sprintf("database-%d-%s", version, engine)
			t.Run(name, func(t *testing.T) { openContest(t, "testdata/released/contest/"+name+".sql", version) })
		}
	}
}

func openContest(t *testing.T, dump string, version int) {
	// A live run is kept for seven days only, and the test makes an ops of its own.
	h, location := serveReleased(t, dump, `
		UPDATE live_runs SET heard = 4102444800000000;
		UPDATE accounts SET name = 'host', name_key = 'host' WHERE name = 'ops'`)
	cookie := signIn(t, h, "entrant")
	page := func(path string) string { return testkit.Send(http.MethodGet, h.url+path, "", "Cookie", cookie).Body }
	entry := testkit.Send(http.MethodGet, h.url+"/api/leaderboard?task_id=task&run_by=site&final=false", "").Get("entries").At("0.run_id").Text()
	for path, want := range map[string]string{
		"/api/leaderboard?task_id=task&final=true": `"score":1,`,
		"/runs/" + entry + "/practice?case=p1":     "1,000 in, 200 out",
		"/settings":                                "$9.98",
		"/users/entrant":                           "watched",
	} {
		if got := page(path); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %.3000s", path, want, got)
		}
	}
	if version < 10 {
		return
	}

	live := regexp.MustCompile(`(/runs/\w+)"[^>]*>watched`).FindStringSubmatch(page("/users/entrant"))
	if live == nil || !strings.Contains(page(live[1]), "replayed") {
		t.Errorf("the live run %q has lost its replayed case", live)
	}
	db, err := store.Open(t.Context(), location)
	testkit.Must(t, err)
	defer db.Close()
	evaluation, err := db.Evaluation(t.Context(), entry)
	testkit.Must(t, err)
	if archive, err := db.KeptCommit(t.Context(), evaluation); !strings.Contains(string(archive), direct) {
		t.Errorf("the entry's commit is lost: %v", err)
	}
}
