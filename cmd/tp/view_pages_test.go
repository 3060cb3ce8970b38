package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"trapstreet/internal/testkit"
	"trapstreet/internal/testkit/browser"
	"trapstreet/internal/workspace"
)

// viewed is a workspace with a viewer on it.
type viewed struct{ *host }

// newViewed has solve.sh answer the cases a, b and c. The script finds its folders in $in and $out.
func newViewed(t *testing.T, script string) viewed {
	v := viewed{&host{T: t, dir: t.TempDir()}}
	v.env = testkit.Env(v.dir)
	testkit.Write(t, v.dir, map[string]string{
		"trap.yaml": "name: agent\ncmd: sh solve.sh\ntasks: {t: {source: task}}",
		"solve.sh": `field() { echo "$TRAP_MANIFEST" | sed "s/.*\"$1\":\"\([^\"]*\)\".*/\1/"; }
			in=$(field inputs_dir) out=$(field outputs_dir)` + "\n" + script,
		"task/traptask.yaml":         "cases: [a, b, c]\njudge: {cmd: tp judge exact}",
		"task/inputs/a/question.txt": "Refund order A-1042", "task/expected/a/answer.txt": "REFUNDED",
		"task/inputs/b/question.txt": "Cancel my subscription", "task/expected/b/answer.txt": "CANCELLED",
		"task/inputs/c/question.txt": "Where is my parcel?", "task/expected/c/answer.txt": "SHIPPED",
	})
	view := v.tp("view", "--no-open", "--addr=127.0.0.1:0")
	var err error
	v.url, err = testkit.StartServing(view)
	testkit.Must(t, err)
	v.killer(view)
	return v
}

func (v viewed) runs() []workspace.RunDir {
	return workspace.Open(filepath.Join(v.dir, ".trap")).Runs("", "")
}

// run makes a run, and returns its id.
func (v viewed) run(flags ...string) string {
	v.Helper()
	if out, err := v.tp(append([]string{"run"}, flags...)...).CombinedOutput(); err != nil {
		v.Fatalf("%v: %s", err, out)
	}
	return v.runs()[0].ID
}

func (v viewed) open(path string) browser.Tab {
	tab := browser.Open(v.T)
	tab.Go(v.url + path)
	return tab
}

func (v viewed) wantOf(tab browser.Tab, expression, want string) {
	v.Helper()
	if got := tab.Eval(expression); got != want {
		v.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (v viewed) await(tab browser.Tab, expression string) {
	testkit.Eventually(v, expression, func() bool { return tab.Eval(expression) == "true" })
}

// texts is an expression for the text of all that a selector finds.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent).join("|")`, selector)
}

const caseNames = "#cases summary .mono"

func TestViewerFollowsARunningRun(t *testing.T) {
	v := newViewed(t, `until [ -e "go-$(basename "$in")" ] || [ ! -e solve.sh ]; do sleep 0.05; done; echo REFUNDED`)
	release := func(id string) { testkit.Write(t, v.dir, map[string]string{"go-" + id: ""}) }
	running := v.tp("run", "--jobs=1")
	testkit.Must(t, running.Start())
	v.killer(running)
	release("a")
	testkit.Eventually(t, "a case is done", func() bool { return len(v.runs()) == 1 && v.runs()[0].Status().CasesDone == 1 })

	tab := v.open("/runs/" + v.runs()[0].ID + "#cases")
	tab.Sees("This run is running")
	v.wantOf(tab, `document.getElementById("case-a").open`, "false")
	tab.Eval(`document.querySelector("#case-a summary").click()`)
	tab.Type("q", "half a wor")
	release("b")
	v.await(tab, texts(caseNames)+` == "a|b"`)
	release("c")
	v.await(tab, `!document.body.innerText.includes("running")`)

	tab.Sees("report.json")
	v.wantOf(tab, texts(caseNames), "a|b|c")
	v.wantOf(tab, `document.getElementById("case-a").open`, "true")
	v.wantOf(tab, `[document.activeElement.value, document.activeElement.selectionStart]`, "half a wor,10")
}

func TestViewerNoticesTheFirstRun(t *testing.T) {
	v := newViewed(t, "echo REFUNDED")
	tab := v.open("/#main")
	tab.Sees("No runs yet")
	tab.AwaitLink("/runs/" + v.run())
}

func TestViewerNamesTheRunsThatItCompares(t *testing.T) {
	v := newViewed(t, "cat answer")
	testkit.Write(t, v.dir, map[string]string{"answer": "REFUNDED"})
	base := v.run()
	testkit.Write(t, v.dir, map[string]string{"answer": "SHIPPED"})
	next := v.run()

	tab := v.open("/runs/" + next)
	v.wantOf(tab, texts("option"), "agent · "+base+" · 0.333")
	tab.Click("Compare")
	tab.Sees("Base\nagent run "+base, "New\nagent run "+next)
	v.wantOf(tab, texts("td a"), "a|c")
	tab.Fits("viewer-comparison")
	tab.Eval(`document.querySelector("td a").prepend("changed ")`)
	tab.Click("changed")
	tab.Sees("Refund order A-1042", "run "+base, "run "+next, "expected REFUNDED, got SHIPPED", "Neither run has a conversation")
}

func TestViewerAccountsForAllOfSeventyFiles(t *testing.T) {
	v := newViewed(t, `for i in $(seq 70); do echo text > "$out/file-$i.txt"; done`)
	page := v.call(http.MethodGet, "/runs/"+v.run("--limit=1")+"/case?id=a", "").Body
	for i := 1; i <= 70; i++ {
		if link := fmt.Sprintf(`/files/a/solution/outputs/file-%d.txt"`, i); !strings.Contains(page, link) {
			t.Errorf("no link to %s", link)
		}
	}
}

func TestViewerPrintsNoBinaryFile(t *testing.T) {
	v := newViewed(t, `printf 'GARBAGE\000\001' > "$out/zeros"; printf 'GARBAGE\377\376\375\374\373\372\371' > "$out/high"
		echo 'Grüße' > "$out/text"`)
	page := v.call(http.MethodGet, "/runs/"+v.run("--limit=1")+"/case?id=a", "").Body
	if strings.Contains(page, "GARBAGE") || strings.Count(page, "This is binary data") != 2 || !strings.Contains(page, "Grüße") {
		t.Error(page)
	}
}

func TestViewerShowsSourceBeforeAGitFolder(t *testing.T) {
	v := newViewed(t, `mkdir -p "$out/repo/.git"; for i in $(seq 70); do echo object > "$out/repo/.git/$i"; done
		echo 'the edited line' > "$out/repo/main.py"`)
	page := v.call(http.MethodGet, "/runs/"+v.run("--limit=1")+"/case?id=a", "").Body
	if !strings.Contains(page, "the edited line") || !strings.Contains(page, "70 more files") || strings.Contains(page, "/.git/") {
		t.Error(page)
	}
}

func TestViewerRanksTheRunsThatItNames(t *testing.T) {
	v := newViewed(t, "echo REFUNDED")
	whole := v.run()
	trial := v.run("--limit=1")
	tab := v.open("/grid")
	v.wantOf(tab, texts("#runs li span a"), "agent · "+trial+" · 1.000 on 1 of 3")
	tab.Click("Add")
	tab.Sees("This shows 2 runs", whole)
	tab.Fits("viewer-grid")
	tab.Click("Remove")
	v.wantOf(tab, texts("#runs li span a"), "agent · "+whole+" · 0.333")
}

func TestALivePageHoldsStill(t *testing.T) {
	v := newViewed(t, `until [ -e "go-$(basename "$in")" ] || [ ! -e solve.sh ]; do sleep 0.05; done; seq 200`)
	running := v.tp("run", "--jobs=1", "--limit=2")
	testkit.Must(t, running.Start())
	kill := v.killer(running)
	testkit.Write(t, v.dir, map[string]string{"go-a": ""})
	testkit.Eventually(t, "a case is done", func() bool { return len(v.runs()) == 1 && v.runs()[0].Status().CasesDone == 1 })

	tab := v.open("/runs/" + v.runs()[0].ID)
	v.await(tab, `document.querySelector("#case-a pre") != null`)
	tab.Sees("of the 2 selected")
	tab.Eval(`document.querySelector("#case-a pre").scrollTop = 50`)
	tab.Eval(`document.querySelector("#case-a a").focus()`)
	tab.Eval(`getSelection().selectAllChildren(document.querySelector("#case-a .asked"))`)
	kill()
	v.await(tab, `document.body.innerText.includes("ended without saying why")`)
	testkit.Write(t, v.dir, map[string]string{"go-b": ""})
	v.run("--resume")
	v.await(tab, texts(caseNames)+` == "a|b"`)
	v.wantOf(tab, `[document.querySelector("#case-a pre").scrollTop, document.activeElement.nodeName, getSelection().toString().includes("Refund order")]`, "50,A,true")
}

func TestViewerSearchesFailuresByTheirQuestion(t *testing.T) {
	v := newViewed(t, "echo REFUNDED")
	tab := v.open("/runs/" + v.run() + "?show=failures")
	tab.Sees("Cancel my subscription", "Where is my parcel?")
	tab.Type("q", "PARCEL my")
	tab.Click("Search")
	tab.Sees("1 failure with")
	v.wantOf(tab, texts(caseNames), "c")
}

// refundAgent asks a model, runs the tool that it calls, and reports back.
const refundAgent = `ask() {
	curl -sS "$ANTHROPIC_BASE_URL/v1/messages" -H 'Content-Type: application/json' \
		-d "{\"model\": \"claude-sonnet-4-5\", \"system\": \"$(cat system)\", \"messages\": [$1]}" | sed 's/.*"content": //; s/}$//'
}
said="{\"role\": \"user\", \"content\": \"$(cat "$in/question.txt")\"}"
reply=$(ask "$said")
case $reply in *A-1042*) result=REFUNDED;; *) result=NOT_FOUND;; esac
ask "$said, {\"role\": \"assistant\", \"content\": $reply},
	{\"role\": \"user\", \"content\": [{\"type\": \"tool_result\", \"tool_use_id\": \"t\", \"content\": \"$result\"}]}" > /dev/null
echo $result`

const modelsHTML = "<script>document.title = 'ran'</script><img src=x>"

// newRefunds has a model that passes the right order id only when its system prompt says to be exact.
func newRefunds(t *testing.T) viewed {
	testkit.Need(t, "curl")
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		order := "1024"
		if strings.Contains(string(body), "exact") {
			order = "A-1042"
		}
		content := fmt.Sprintf(`{"type": "text", "text": %q}, {"type": "tool_use", "id": "t", "name": "refund", "input": {"order": %q}}`,
			modelsHTML+strings.Repeat(" long", 300)+strings.Repeat("x", 300)+" the last words", order)
		if strings.Contains(string(body), "tool_result") {
			content = `{"type": "text", "text": "That is all."}`
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"model": "claude-sonnet-4-5", "usage": {"input_tokens": 1000, "output_tokens": 200}, "content": [%s]}`, content)
	}))
	t.Cleanup(provider.Close)
	v := newViewed(t, refundAgent)
	v.env = append(v.env, "ANTHROPIC_BASE_URL="+provider.URL)
	return v
}

func (v viewed) runWithPrompt(system string) string {
	testkit.Write(v, v.dir, map[string]string{"system": system})
	return v.run("--limit=1")
}

func TestViewerShowsACaseWithItsConversation(t *testing.T) {
	v := newRefunds(t)
	tab := v.open("/runs/" + v.runWithPrompt("Be quick."))
	tab.Click("Conversation")
	tab.Sees("Question\nRefund order A-1042", "Answer\nNOT_FOUND", "Expected\nREFUNDED",
		"Be quick.", "1,000 in, 200 out", "$0.006", "Calls refund", `"1024"`, "Result\nNOT_FOUND", "That is all.", modelsHTML)
	v.wantOf(tab, `document.querySelectorAll("script, main img").length`, "0")
	v.wantOf(tab, `document.body.innerText.includes("the last words")`, "false")
	tab.Eval(`document.querySelector(".said summary").click()`)
	tab.Sees("the last words")
	tab.Fits("viewer-conversation")
}

func TestViewerMarksWhereTwoConversationsPart(t *testing.T) {
	v := newRefunds(t)
	base, next := v.runWithPrompt("Be exact."), v.runWithPrompt("Be quick.")
	tab := v.open("/runs/" + next + "/case?id=a&compare=" + base)
	v.wantOf(tab, texts(".parting"), "Here they part")
	v.wantOf(tab, texts(".parting + .both mark"), "A-1042|REFUNDED|1024|NOT_FOUND")
	v.wantOf(tab, texts(".sides + .both mark"), "exact|quick")
	tab.Fits("viewer-conversations")

	tab.Go(v.url + "/runs/" + next + "/case?id=a&compare=" + v.runWithPrompt("Be quick."))
	tab.Sees("The two are the same throughout")
	v.wantOf(tab, texts(".parting, mark"), "")
}
