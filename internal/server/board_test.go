package server

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/model"
	"trapstreet/internal/testkit"
)

func TestSelfReportedRowsOutliveHiddenAnswers(t *testing.T) {
	w := newWorld(t, "")
	version := w.want(w.register("owner", w.task, ""), 200).Get("revision_id").Text()
	run := w.runID(w.submit("other", w.report("early", 1, right, wrong)))
	w.want(w.call("owner", http.MethodPost, "/api/v2/revisions/"+version+"/answers", w.answers("")), 200)
	w.wantBoard("sum", "1 early 0.5 1")
	w.want(w.get("", "/tasks/sum"), 200, "early", "before this version got hidden answers", "graded_by=site")
	w.want(w.get("", "/tasks/sum?graded_by=site"), 200, "graded_by=self")
	w.lacks(w.want(w.get("", "/runs/"+run), 200, "self-reported"), "graded on site")
}

// answers are hidden ones for the task "sum", with more members of the JSON object.
func (w *world) answers(more string) string {
	overlay := model.Overlay{Files: map[string][]byte{
		"traptask.yaml":          []byte("cases: [c1, c2]\njudge: {cmd: tp judge exact}"),
		"expected/c1/answer.txt": []byte("Paris-Nord, platform 7"), "expected/c2/answer.txt": []byte("Lyon Part-Dieu, platform 2"),
	}}
	return strings.TrimSuffix(string(jsonval.Of(overlay)), "}") + more + "}"
}

func TestMarksAreThereOnTheFirstLoad(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	w.want(w.submit("other", w.report("a", 1, right, right)), 200)
	w.want(w.submit("other", w.report("b", 2, right, wrong)), 200)
	for path, mark := range map[string]string{"/tasks/sum": "too few cases to tell", "/api/leaderboard?task_id=sum": "too_few_cases"} {
		_, w.url = w.start()
		w.want(w.get("", path), 200, mark)
	}
}

func TestABoardSaysWhoHidARow(t *testing.T) {
	w := newWorld(t, "")
	w.want(w.register("owner", w.task, ""), 200)
	run := w.want(w.submit("other", w.report("a", 1, right, right)), 200).Get("run")
	row := run.Get("solution_id").Text()
	w.want(w.call("admin", http.MethodPatch, "/api/solutions/"+row, `{"hidden": true}`), 200)
	for _, path := range []string{"/tasks/sum", "/solutions/" + row, "/runs/" + run.Get("id").Text(), "/api/leaderboard?task_id=sum"} {
		w.lacks(w.want(w.get("", path), 200, "n administrator"), "s owner has", "hidden by the task")
	}
	w.want(w.call("owner", http.MethodPatch, "/api/solutions/"+row, `{"hidden": false}`), 403, "only one can show it again")
	w.want(w.call("admin", http.MethodPatch, "/api/solutions/"+row, `{"hidden": false}`), 200)
	w.want(w.call("owner", http.MethodPatch, "/api/solutions/"+row, `{"hidden": true}`), 200)
	w.want(w.submit("other", w.report("a", 2, right, right)), 200, "the task's owner has hidden")
}

func TestUncommittedRowsAreToldApart(t *testing.T) {
	w := newPrivateWorld(t, "")
	var runs []string
	for i, answer := range []string{`{"score": 1, "agent_answer": "forty-two"}`, `{"score": 0, "agent_answer": "forty-one"}`, wrong} {
		report := testkit.Report(w.task, testkit.Origin{}, "mine", i, answer, right)
		runs = append(runs, w.runID(w.submit("member", strings.Replace(report, `"run": {`, fmt.Sprintf(`"run": {"solution_hash": "edit%d", `, i), 1))))
	}
	options := regexp.MustCompile(`<option[^>]*>(.*?)</option>`).FindAllStringSubmatch(w.get("member", "/runs/"+runs[0]).Body, -1)
	if len(options) != 2 || options[0][1] == options[1][1] {
		t.Errorf("the picker has %q", options)
	}

	link := regexp.MustCompile(`href="([^"]*)">c1<`).FindStringSubmatch(w.get("member", "/runs/"+runs[1]+"?compare="+runs[0]).Body)
	w.want(w.get("member", html.UnescapeString(link[1])), 200, "forty-two", "forty-one")
}
