package check

import (
	"fmt"
	"sync"

	"trapstreet/internal/base/redact"
	"trapstreet/internal/env"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/provider/prices"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/score"
	"trapstreet/internal/task"
)

// announcing returns a scorer that says so before its first call to a model. It goes by the proxy,
// as nothing else can tell what a judge of the task's own will do.
func announcing(scorer *score.Scorer, t *task.Task, vars env.Vars, announce func(string)) (_ *score.Scorer, stop func(), err error) {
	book, err := prices.Open("", announce)
	if err != nil {
		return nil, nil, err
	}
	p, err := proxy.Start(&proxy.Budget{}, &redact.Keys{}, announce)
	if err != nil {
		return nil, nil, err
	}
	caller := plan.JudgeCallerOf(t, scorer, vars, book)
	var once sync.Once
	announcer := meter.New(p.Route(caller, announce))
	announcer.OnCall = func(call report.Call) {
		once.Do(func() {
			announce(fmt.Sprintf("checking this task calls a model (%s at %s), which costs money; Ctrl-C stops it", call.Model, call.Provider))
		})
	}
	return scorer.Metered(announcer), p.Close, nil
}
