package dataset

import (
	"strings"
	"testing"
)

func TestExamplesGoBeforeEachQuestion(t *testing.T) {
	files := map[string]string{
		"test.csv":           "question,answer\nb,So #### 2\n",
		"train.csv":          "question,answer\na,Thus #### 1\n B ?,So #### 2\nb,So #### 2\nc,Hence #### 3\n",
		"test/law_test.csv":  "L?,x,y,B\n",
		"test/math_test.csv": "M?,x,y,A\n",
		"dev/law_dev.csv":    "k?,x,y,A\n",
		"dev/math_dev.csv":   "n?,x,y,B\n",
		"tags.csv":           "question,answer,topic\na,1,x\nb,2,y\nc,3,x\nd,4,y\n",
		"chat.jsonl": `{"messages":[{"role":"system","content":"s"},{"role":"user","content":"a"},{"role":"assistant","content":"1"}]}
			{"messages":[{"role":"system","content":"s"},{"role":"user","content":"b"},{"role":"assistant","content":"2"}]}`,
	}
	for _, c := range []struct {
		source string
		Settings
		want string
	}{
		{"test.csv", Settings{Shots: 2, ShotsFrom: "train.csv"}, "Question: a\nAnswer: Thus #### 1\n\nQuestion: c\nAnswer: Hence #### 3\n\nQuestion: b\nAnswer: => 2\ntp judge number"},
		{"test.csv", Settings{Shots: 1, ShotsFrom: "train.csv", Template: `Q: {question}\nA:`}, "] Q: a\nA: Thus #### 1\n\nQ: b\nA: => 2"},
		{"test.csv", Settings{Shots: 3, ShotsFrom: "train.csv"}, "test.csv: line 2: --shots-from has only 2 examples besides this case"},
		{"test.csv", Settings{Shots: 1}, "--shots needs examples"},
		{"test", Settings{Shots: 1, ShotsFrom: "dev"}, "[math] Question: n?\n\nA. x\nB. y\nAnswer: B\n\nQuestion: M?\n\nA. x\nB. y\nAnswer: => A"},
		{"test/math_test.csv", Settings{Shots: 1, ShotsFrom: "dev"}, "[] Question: n?"},
		{"test", Settings{Shots: 2, ShotsFrom: "dev"}, "too few examples share a tag with line 1 of test/law_test.csv"},
		{"tags.csv", Settings{Shots: 1, ShotsFrom: "tags.csv"}, "[y] Question: d\nAnswer: 4\n\nQuestion: b\nAnswer: => 2"},
		{"chat.jsonl", Settings{Shots: 1, ShotsFrom: "chat.jsonl"}, "[] system: s\n\nuser: b\n\nassistant: 2\n\nuser: a\n"},
	} {
		if got := imports(t, files, c.Settings, c.source); !strings.Contains(got, c.want) {
			t.Errorf("%s with %+v gave %s", c.source, c.Settings, got)
		}
	}
}
