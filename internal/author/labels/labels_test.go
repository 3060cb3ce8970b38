package labels

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

func read(t *testing.T, text string) (map[string]float64, error) {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"labels": text})
	run := &report.Report{Cases: []report.CaseResult{{ID: "007"}, {ID: "-b"}}}
	return Read(dir+"/labels", run, func(id string) bool { return id == "mine" })
}

func TestLabelsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"case_id,label\n007,1\n-b,0.5\n",
		"\ufeffMy scores\r\n\r\nCase ID;Score\r\n7;TRUE\r\n'-b;0,5\r\n",
		"case_id,score,reason,Score,notes\n007,0,x,yes,fine\n-b,0,x,50%,\n",
		"case_id,score,run_id\n007,0,mine,1\n-b,0,mine,.5\n007,0,other,0\n",
		`{"id": "007", "human": true}` + "\n" + `{"id": "-b", "human": 0.5}`,
	} {
		if got, err := read(t, text); fmt.Sprint(got) != "map[-b:0.5 007:1]" {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestLabelsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"question,label\na,1\n":                    "no rows below a column named case_id",
		"case_id,ann,bob\n007,1,0\n":               "several columns hold scores: ann, bob",
		"case_id,label\n007,1\n-b,maybe\n":         `line 3: "maybe" in label is not a score`,
		"case_id,label\n007,1\n7,0\n":              "two different marks",
		"case_id,score,exit_code,mine\n007,1,0,\n": "no column with scores of your own",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzLabels(f *testing.F) {
	f.Add("case_id,label\n007,1\n-b,50%\n")
	f.Fuzz(func(t *testing.T, text string) {
		labels, _ := read(t, text)
		for id, label := range labels {
			if id != "007" && id != "-b" || math.IsNaN(label) || math.IsInf(label, 0) {
				t.Errorf("case %q has the label %v", id, label)
			}
		}
	})
}
