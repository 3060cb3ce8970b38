package judges

import (
	"fmt"
	"strings"
	"testing"

	"trapstreet/internal/config"
	"trapstreet/internal/task"
)

func TestWhichRubricsHaveCriteria(t *testing.T) {
	for text, want := range map[string]string{
		"criteria:\n  accuracy: {weight: 3, description: x}\n  tone: Be kind":            "[{accuracy 3} {tone 1}]",
		`{"Criteria": [{"name": "a", "weight": "60%"}, {"name": "b", "weight": "40%"}]}`: "[{a 60} {b 40}]",
		"criteria: [be kind, be right]":                                                  "[]",
		"criteria: {a: 3, b: 1}":                                                         "[{a 3} {b 1}]",
		"criteria: {a: {wieght: 3}}":                                                     `"wieght" is not read`,
		"criteria: {a: 75%, b: Be kind}":                                                 "only some weights are percentages",
		"criteria: []":                                                                   "criteria is empty",
		"criteria: be kind":                                                              "[]",
		"criteria: {a: {weight: -1}}":                                                    "rubric.yaml:1:24: a weight must be",
		"criteria: {a: {weight: 0}}":                                                     "every weight is 0",
		"criteria: [{weight: 2}]":                                                        "has no name",
		"criteria: [{name: a}, {name: ' a'}]":                                            `two criteria are named "a"`,
	} {
		if got := fmt.Sprint(readCriteria("rubric.yaml", text)); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestTheScoreIsTheWeightedMeanOfTheCriteria(t *testing.T) {
	list := criteria{{"accuracy", 3}, {"tone", 1}}
	var v Metrics
	err := list.readScore("```json\n"+`{"reason": "ok", "scores": {"tone": 0.5, "accuracy": 1, "more": 9}}`+"\n```", &v)
	if err != nil || v.Score != 0.875 || string(v.Scores) != `{"accuracy":1,"tone":0.5}` {
		t.Errorf("got %+v, %v", v, err)
	}
	for _, reply := range []string{
		`{"scores": {"accuracy": 1}}`, `{"scores": {"accuracy": 5, "tone": 1}}`, `{"score": 1}`,
		`It says {"scores": {"accuracy": 1, "tone": 1}}, but {"scores": {"accuracy": 0, "tone": 0}}`,
	} {
		if list.readScore(reply, &v) == nil {
			t.Errorf("%s was taken for a verdict", reply)
		}
	}
}

func FuzzCriteria(f *testing.F) {
	f.Add("criteria: {a: &x {weight: 2}, b: *x}", `{"scores": {"a": 1, "b": 0.5}}`)
	f.Fuzz(func(t *testing.T, rubric, reply string) {
		var v Metrics
		if list, _ := readCriteria("r.yaml", rubric); list != nil && list.readScore(reply, &v) == nil && !(v.Score >= 0 && v.Score <= 1) {
			t.Errorf("the score is %v", v.Score)
		}
	})
}

func TestAnAnswerInTheInstructedFormIsRight(t *testing.T) {
	for line, replies := range map[string][2]string{
		"number":                                 {`"ANSWER: " and then the number`, "6 × 7\nANSWER: 42"},
		"choice --choices 41,42":                 {"41\n42", "Not 41.\nANSWER: 42"},
		"exact":                                  {"the answer alone", "42"},
		"exact --extract last-line":              {"a line that has the answer", "Well.\n42"},
		"json --extract fenced":                  {"the JSON in a fenced code block", "So:\n```\n42\n```"},
		`exact --extract regex:result=(\d+)json`: {`result=(\d+)json`, "result=42json"},
	} {
		args := strings.Fields("tp judge " + line)
		if got, err := Instruction(&config.Command{Args: args}, false); err != nil || !strings.Contains(got, replies[0]) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
		j, _ := Parse(args[2:])
		c := task.Case{Expected: task.InMemory(map[string]string{"answer.txt": "42"})}
		if v, err := j.Score(t.Context(), Answering(c, replies[1])); v.Score != 1 {
			t.Errorf("%s: got %+v, %v", line, v, err)
		}
	}
}
