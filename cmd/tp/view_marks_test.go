package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"trapstreet/internal/testkit"
)

func (v viewed) marksFile() (path, content string) {
	files, _ := filepath.Glob(filepath.Join(v.dir, ".trap/.labels/*.csv"))
	if len(files) != 1 {
		return "", ""
	}
	text, _ := os.ReadFile(files[0])
	return files[0], string(text)
}

func TestAPersonMarksAnswersByKeyboard(t *testing.T) {
	v := newViewed(t, "echo REFUNDED")
	id := v.run()
	tab := v.open("/runs/" + id)
	tab.Click("Mark answers")
	for _, step := range [][2]string{{"Refund order", "/\b=close\ry"}, {"Cancel my", "y"}, {"Where is my", "n"}} {
		v.await(tab, `document.readyState == "complete" && document.body.innerText.includes("`+step[0]+`")`)
		tab.Keys(step[1])
	}
	v.await(tab, `document.body?.innerText.includes("3 marked")`)
	tab.Sees("The judge against your marks")
	v.wantOf(tab, `document.querySelector("[name=note]").value`, "=close")
	tab.Fits("viewer-mark")

	path, content := v.marksFile()
	if !strings.Contains(content, "a,1,'=close,"+id) {
		t.Errorf("the file has %s", content)
	}
	out, err := v.tp("compare", id, "--marks", path, "-o", "json").Output()
	testkit.Must(t, err)
	if got := gjson.GetBytes(out, "disagreements.#.case_id").Raw; got != `["b"]` {
		t.Errorf("got %s", out)
	}

	v.run("--limit=1")
	if reply := v.call(http.MethodPost, "/runs/"+id+"/mark?id=b", "label=wrong"); reply.Status != http.StatusForbidden {
		t.Errorf("a form without the token got %d", reply.Status)
	}
	if _, after := v.marksFile(); after != content {
		t.Errorf("the file has become %s", after)
	}
}

func TestAPersonPicksWithoutSeeingWhose(t *testing.T) {
	v := newViewed(t, "cat answer")
	testkit.Write(t, v.dir, map[string]string{"answer": "worse"})
	base := v.run()
	testkit.Write(t, v.dir, map[string]string{"answer": "better"})
	tab := v.open("/runs/" + v.run() + "?compare=" + base)
	tab.Click("Pick the better answers")
	for _, marked := range []string{"0", "1", "2"} {
		v.await(tab, `document.readyState == "complete" && document.body.innerText.includes("`+marked+` marked")`)
		v.wantOf(tab, `document.body.innerText.includes("agent")`, "false")
		tab.Keys(tab.Eval(`document.querySelector("dl:last-of-type pre").innerText == "better" ? 1 : 2`))
	}
	v.await(tab, `document.body?.innerText.includes("3 marked")`)
	if _, content := v.marksFile(); strings.Count(content, ",1,") != 3 {
		t.Errorf("the file has %s", content)
	}
}
