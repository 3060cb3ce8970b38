package server

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/client"
	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
)

// fill sends 200 solutions with awkward names, varied scores and costs, and a 64 KB picture.
func (w *world) fill(cases int) {
	names := []string{
		"plan-and-solve", "few-shot", "日本語の文章題ソルバー", "baseline",
		"self-consistency with a verifier and " + strings.Repeat("very", 12) + "long name",
	}
	picture := jsonval.Of(`<svg viewBox="0 0 90 30"><script>document.title="ran"</script>` + strings.Repeat(`<circle cx="45" cy="15" r="9" fill="teal"/>`, 1500) + `</svg>`)
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		skill, metrics := 0.15+0.7*random.Float64(), make([]string, cases)
		cost := math.Pow(10, -5+3*skill+1.5*random.Float64())
		for i := range metrics {
			metrics[i] = fmt.Sprintf(`{"score": 1, "usd_cost": %g, "agent_answer": "42", "expected": "42"}`, cost)
			if random.Float64() > skill+float64(i%5-2)/10 {
				metrics[i] = fmt.Sprintf(`{"score": 0, "usd_cost": %g, "agent_answer": "答えは 41 です", "expected": "42", "reason": "off by one", "steps": 7}`, cost)
			}
		}
		metrics[0] = fmt.Sprintf(`{"score": 0, "reason": "see the plot", "plot": %s}`, picture)
		report := strings.Replace(w.report(fmt.Sprintf("%s v%d", names[n%len(names)], n), n, metrics...), `"run":`,
			`"profile": {"model": "model-`+fmt.Sprint(n%4)+`"}, "grader_exit_code": 0, "grader_metrics": {"by_topic": {"algebra": 0.8, "geometry": 0.35}, "passed": false}, "run":`, 1)
		w.want(w.submit([]string{"owner", "other"}[n%2], report), 200)
	}
}

func TestTheWholeFlowInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newWorld(t, "")
	const cases = 40
	files := map[string]string{"README.md": "# Word problems\nSchool maths in plain language, with one number as the answer."}
	for n := range cases {
		files[fmt.Sprintf("inputs/c%d/q", n+1)] = "q"
	}
	w.task = w.commit("word-problems", "", files)

	tab.Go(w.url)
	tab.Fits("empty")
	tab.Click("Add the first task")
	tab.Click("Sign up")
	tab.Type("name", "maker")
	tab.Type("password", "long-enough")
	tab.Fits("signup")
	tab.Click("Create the account")
	tab.Type("traptask_ref", w.task.Repo)
	tab.Click("Review")
	tab.Sees(w.task.Commit, "40 cases")
	tab.Type("tags", "maths, 算数")
	tab.Fits("review")
	tab.Click("Create")
	tab.Sees("Word problems", "School maths", "No runs yet", "tp submit --task word-problems")
	tab.Fits("task-empty")

	cli := &client.Client{Server: w.url}
	token, err := cli.AwaitBrowser(t.Context(), func(address string) {
		tab.Go(address)
		tab.Click("Authorize")
		tab.Sees("tp is logged in")
	})
	testkit.Must(t, err)
	w.tokens["maker"] = token
	w.want(w.get("maker", "/api/me"), 200, `"name":"maker"`)

	w.fill(cases)
	tab.Go(w.url)
	tab.Fits("home")
	tab.Click("Word problems")
	tab.Click("Case grid")
	if hardest := tab.Eval(`document.querySelector("tbody td").innerText`); hardest != "c1" {
		t.Errorf("the hardest case is %s", hardest)
	}
	tab.Fits("grid")
	tab.Click("Word problems")
	tab.Sees("200 solutions", "≈ leader", "Score against cost", "declared")
	tab.Fits("board")
	best := tab.Eval(`document.querySelector("td.score a").innerText`)
	tab.Click("Cost")
	if tab.Eval(`document.querySelector("td.score a").innerText`) == best {
		t.Error("sorting by cost changed nothing")
	}
	tab.Click("Next")
	tab.Click("0.")
	tab.Click("Failures")
	tab.Sees("答えは 41 です", "off by one", "geometry")
	if got := tab.Eval(`[document.querySelector("img.metric").naturalWidth > 0, document.title == "ran"]`); got != "true,false" {
		t.Errorf("the picture is drawn, and its script ran: %s", got)
	}
	tab.Fits("run")
	tab.Click("Compare")
	tab.Sees("Worse:", "Regressed")
	tab.Fits("compare")
	tab.Click("Swap")
	tab.Sees("Better:")
	tab.Go(tab.Eval("location.origin + location.pathname"))
	tab.Click("All runs")
	tab.Click("Hide from the board")
	tab.Sees("has hidden this row")
	tab.Fits("solution")
	tab.Go(w.url + "/users/other")
	tab.Fits("user")

	tab.Go(w.url + "/settings")
	tab.Fits("settings")
	tab.Click("Revoke")
	w.want(w.get("maker", "/api/me"), 401)
	tab.Click("Sign out")
	tab.Sees("Sign in")
}

func TestATeamsTaskInABrowser(t *testing.T) {
	tab := browser.Open(t)
	w, _ := newHostedWorld(t)
	files := map[string]string{
		"README.md":     "# Tickets\nRoute tickets, as at https://example.com/routing &amp; elsewhere. See [the rules](#the-rules).\n\n![flow](flow.svg)\n\n## The rules\n- [x] one label\n- [ ] two",
		"flow.svg":      `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="30"><rect width="120" height="30" rx="6" fill="teal"/></svg>`,
		"traptask.yaml": "cases: [{id: c1, tags: [billing]}, {id: c2, tags: [billing]}, {id: c3, tags: [outage]}]", "inputs/c1/question.txt": "I was charged twice.",
	}
	w.task = w.commit("tickets", "", files)
	tab.Go(w.url + "/signup?next=/settings")
	tab.Type("name", "lead")
	tab.Type("password", "long-enough")
	tab.Click("Create the account")
	tab.Type("name", "support")
	tab.Click("Create a team")
	tab.Type("user", "other")
	tab.Click("Add a member")
	tab.Sees("other member")
	tab.Fits("team")

	tab.Click("new task")
	tab.Type("traptask_ref", w.task.Repo)
	tab.Click("Review")
	tab.Set("visibility", "private")
	tab.Set("owner", "support")
	tab.Click("Create")
	tab.Sees("by support", "https://example.com/routing & elsewhere")
	if got := tab.Eval(`[document.querySelector(".prose img").naturalWidth, document.querySelectorAll(".prose :checked").length,
		document.querySelector(document.querySelector(".prose a[href^='#']").hash).innerText]`); got != "120,1,The rules" {
		t.Errorf("the README's image, task list and anchor give %s", got)
	}
	tab.Press("Copy")
	tab.Sees("Copied")

	w.want(w.submit("other", w.report("keyword-router-with-fallback", 1, right, wrong, right)), 200)
	w.want(w.submit("other", testkit.Report(w.task, testkit.Origin{}, "an experiment", 2, right, right, right)), 200)
	tab.Go(w.url + "/tasks/tickets")
	tab.Fits("private-board")
	tab.Click("Scores by tag")
	tab.Sees("billing", "uncommitted")
	tab.Fits("tags")

	tab.Click("Task settings")
	tab.Set("title", "Ticket routing")
	tab.Set("visibility", "public")
	tab.Click("Save")
	tab.Sees("1 row will show", "1 row will stay private", "an experiment")
	tab.Fits("going-public")
	tab.Click("Change it")
	w.wantBoard("tickets", "1 keyword-router-with-fallback 0.6666666666666666 1")

	w.task = w.commit("tickets", "", map[string]string{"traptask.yaml": "cases: [c1, c4]\ndirection: asc"})
	tab.Type("traptask_ref", w.task.Repo)
	tab.Click("Review")
	tab.Sees("1 case added: c4", "2 cases removed", "lower is better")
	tab.Fits("review-version")
	tab.Click("Add the version")
	tab.Sees("See the previous version’s board")
	tab.Fits("new-version")
	tab.Click("Task settings")
	tab.Fits("task-settings")
	tab.Click("Ticket routing")
	tab.Click("Undo adding")
	tab.Click("Remove it")
	tab.Sees("keyword-router-with-fallback", "higher is better")

	tab.Click("Task settings")
	tab.Click("Delete")
	tab.Click("Archive it")
	tab.Sees("This task is archived")
}

func (w *world) signIn(tab browser.Tab, name, path string) {
	testkit.Must(w, w.Hub.Operator().SetPassword(w.Context(), name, "long-enough", false))
	tab.Go(w.url + "/signin?next=" + path)
	tab.Type("name", name)
	tab.Type("password", "long-enough")
	tab.Click("Sign in")
}

func TestNothingHappensBySurpriseInABrowser(t *testing.T) {
	tab, w := browser.Open(t), newPrivateWorld(t, "")
	field := func(name string) string { return tab.Eval(`document.querySelector("main [name=` + name + `]").value`) }
	first := w.runID(w.submit("member", withNote(w.report("a", 1, right, wrong), "first go")))
	w.want(w.call("member", http.MethodPost, "/api/runs/"+first+"/transcripts", `{"transcripts": [`+transcript("c1", "our-prompt")+`]}`), 200)

	// An older tab reverts nothing, and loses nothing.
	w.signIn(tab, "owner", "/tasks/sum/settings")
	w.want(w.edit(`{"title": "Newer title"}`), 200)
	tab.Set("summary", "Typed here")
	tab.Set("visibility", "public")
	tab.Click("Save")
	tab.Sees("out of date", "Newer title")
	tab.Fits("stale-form")
	tab.Click("Save")
	tab.Click("Go back")
	if got := field("title") + ", " + field("summary") + ", " + field("visibility"); got != "Newer title, Typed here, public" {
		t.Errorf("the form has %s", got)
	}

	// A run that arrives meanwhile is listed before it is published.
	tab.Click("Save")
	tab.Sees("1 run", "first go", "expected answers", "transcripts")
	late := w.runID(w.submit("member", withNote(w.report("a", 2, right, right), "a late one")))
	tab.Click("Change it")
	tab.Sees("changed since", "2 runs", "a late one")
	tab.Fits("asked-again")
	w.want(w.get("", "/runs/"+late), 404)
	tab.Click("Change it")
	w.want(w.get("", "/tasks/sum"), 200, "Newer title", "Typed here")
	w.lacks(w.want(w.get("", "/runs/"+first), 200), "our-prompt")

	w.signIn(tab, "member", "/runs/"+first)
	tab.Fits("withheld-transcripts")
	tab.Click("Publish the transcripts")
	w.want(w.get("", "/runs/"+first), 200, "our-prompt")

	// A new password can end the tokens, and the account can go.
	tab.Go(w.url + "/settings")
	tab.Type("current", "long-enough")
	tab.Type("password", "another-one")
	tab.Eval(`document.querySelector("[name=revoke_tokens]").checked = true`)
	tab.Click("Set the password")
	w.want(w.get("member", "/api/me"), 401)
	tab.Click("Delete the account")
	tab.Sees("1 row with 2 runs", "leaves the team")
	tab.Type("password", "not-the-one")
	tab.Click("Delete it")
	tab.Sees("password is wrong")
	tab.Fits("delete-account")
	tab.Type("password", "another-one")
	tab.Click("Delete it")
	tab.Sees("Your account is deleted")
	w.want(w.get("", "/runs/"+first), 404)

	testkit.Must(t, w.Hub.Operator().SetDisabled(t.Context(), "other", true))
	w.signIn(tab, "other", "/")
	tab.Sees("account is disabled", "Forgot your password")
	tab.Fits("disabled")
}
