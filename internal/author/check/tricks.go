package check

import (
	"context"

	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// mostTricked cases are given each trick. Cases of one task tend to share their weak spots.
const mostTricked = 3

// checkTricks reports tests that can be passed without doing the work.
func (p *prober) checkTricks(ctx context.Context, tried []task.Case) error {
	if p.judge.kind == nil || p.found(CannotRun) || p.found("rewards-empty") {
		return nil
	}
	var names []string
	fell := map[string][]string{}
	for _, c := range spread(tried, mostTricked) {
		for _, trick := range p.judge.kind.Tricks(c) {
			answer := func(int, task.Case) report.Answer { return report.Answer{Files: trick.Files} }
			attempts, err := p.try(ctx, []task.Case{c}, 1, answer)
			if err != nil {
				return err
			}
			if score, _ := attempts[0].Score(); score <= 0 {
				continue
			}
			if fell[trick.Name] == nil {
				names = append(names, trick.Name)
			}
			fell[trick.Name] = append(fell[trick.Name], c.ID)
		}
	}
	for _, name := range names {
		p.add(Error, "rewards-trick", fell[name], "the tests pass for a solution that only "+name,
			"keep the tests and their script among the expected files, and run them with unittest, pytest, go test or node --test, or add --junit; "+
				"a script of your own must start the solution as a process, and check what it prints")
	}
	return nil
}
