package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/task"
	"trapstreet/internal/testkit"
	"trapstreet/internal/workspace"
)

func planner(t *testing.T, files map[string]string, req Request) (Planner, Sources, string) {
	t.Setenv("HOME", t.TempDir())
	dir := paths.Resolved(t.TempDir())
	testkit.Write(t, dir, map[string]string{
		"mine/trap.yaml": "cmd: sh solve.sh\ntasks: {t: {source: ../task}}", "mine/solve.sh": "cat",
		"task/traptask.yaml": "judge: {cmd: echo 1}\ncases: [a1, {id: a2, tags: [x]}, {id: g/b1, tags: [x]}, '{c}', {id: off, skip: true}]",
	})
	testkit.Write(t, dir, files)
	req.Solutions, req.Workspace = []string{dir + "/mine"}, dir+"/.trap"
	pl := Planner{req, UI{Note: func(string) {}, Warn: func(string) {}}}
	solutions, err := pl.OpenSolutions(t.Context())
	testkit.Must(t, err)
	return pl, solutions[0][0], dir
}

func TestWhichCasesArePlanned(t *testing.T) {
	for want, req := range map[string]Request{
		"a1 a2 g/b1 {c}":    {},
		"a2 g/b1":           {Selection: Selection{Tags: []string{"x"}}},
		"a1 g/b1":           {Selection: Selection{Patterns: []string{"*1"}}},
		"a1 a2":             {Selection: Selection{Patterns: []string{"[a-cz][!3]"}}},
		"{c}":               {Selection: Selection{Patterns: []string{"{*"}}},
		"a2":                {Selection: Selection{Tags: []string{"x"}, Limit: 1}},
		"a2 {c}":            {Shard: Shard{2, 2}},
		"the task skips it": {Selection: Selection{Patterns: []string{"a1", "off"}}},
	} {
		pl, sources, _ := planner(t, nil, req)
		p, err := only(pl.ForNewRuns(t.Context(), sources))
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("want %s: %v", want, err)
			}
			continue
		}
		var ids []string
		for _, c := range p.Cases {
			ids = append(ids, c.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBothSidesProblemsComeAtOnce(t *testing.T) {
	pl, sources, _ := planner(t, map[string]string{
		"mine/trap.yaml": "cmd: ./absent\ntasks: {t: {source: ../task}}", "task/traptask.yaml": "judge: {cmd: sh gone.sh}\ncases: [a]",
	}, Request{})
	_, err := only(pl.ForNewRuns(t.Context(), sources))
	if problems, _ := errors.AsType[config.Problems](err); len(problems) != 2 {
		t.Errorf("got %v", err)
	}
}

func TestCodeCountsAsAChangeAndLogsDoNot(t *testing.T) {
	pl, sources, dir := planner(t, map[string]string{"mine/prompt.txt": "1", "mine/run.log": "1"}, Request{})
	p, err := only(pl.ForNewRuns(t.Context(), sources))
	testkit.Must(t, err)
	testkit.Write(t, dir, map[string]string{"mine/prompt.txt": "2", "mine/run.log": "2", "mine/new.py": ""})
	if got := p.SolutionChanges(p.Record()); !slices.Equal(got, []string{"prompt.txt"}) {
		t.Errorf("got %v", got)
	}
	p.Continuing(workspace.PlanRecord{})
	if p.SolutionCode.Config == "" {
		t.Error("the plan was changed")
	}
}

func TestThePolicyHidesAnswersAndProtectsSettings(t *testing.T) {
	pl, sources, dir := planner(t, map[string]string{
		"mine/trap.yaml": "cmd: sh solve.sh\nenv_file: .env\ntasks: {t: {source: ../task}}", "mine/.env": "BASH_ENV=../mine/rc",
		"mine/fork/traptask.yaml": "", "mine/fork/expected/a1/answer.txt": "1",
	}, Request{})
	p, err := only(pl.ForNewRuns(t.Context(), sources))
	testkit.Must(t, err)
	policy := p.policy()
	hidden, protected := policy.Hide(func(string) bool { return false }), policy.Protect()
	for _, path := range []string{"task", ".trap", "mine/fork"} {
		if !slices.Contains(hidden, dir+"/"+path) {
			t.Errorf("%s is not hidden", path)
		}
	}
	for path, want := range map[string]bool{"trap.yaml": true, ".env": true, "rc": true, "solve.sh": false} {
		if slices.Contains(protected, dir+"/mine/"+path) != want {
			t.Errorf("%s: protected is not %v", path, want)
		}
	}
}

func TestASampleIsSpreadOutAndHoldsEverySmallerOne(t *testing.T) {
	var cases []task.Case
	for i := range 1000 {
		cases = append(cases, task.Case{CaseEntry: config.CaseEntry{ID: fmt.Sprintf("%03d", i)}})
	}
	var smaller []string
	for _, size := range []int{1, 20, 200, 999} {
		ids := task.IDs(Selection{Sample: size}.draw(cases))
		if len(ids) != size || !slices.IsSorted(ids) || slices.ContainsFunc(smaller, func(id string) bool { return !slices.Contains(ids, id) }) {
			t.Errorf("a sample of %d is %v", size, ids)
		}
		// Of 200, the first half of the task should have 100, give or take 6.
		if early, _ := slices.BinarySearch(ids, "500"); size == 200 && (early < 80 || early > 120) {
			t.Errorf("%d of 200 are from the first half", early)
		}
		smaller = ids
	}
}

func only(plans []*Plan, err error) (*Plan, error) {
	if err != nil {
		return nil, err
	}
	return plans[0], nil
}
