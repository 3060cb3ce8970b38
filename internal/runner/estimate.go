package runner

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/report"
	"trapstreet/internal/runner/plan"
	"trapstreet/internal/stats"
)

// A guess takes these for the bytes in a token, and for the tokens of an answer with its reasoning.
var (
	bytesPerToken = [2]float64{5, 3}
	answerTokens  = [2]int64{20, 2000}
)

const (
	// framingBytes is about what tp adds to a question, and judgeBytes to what a judge is shown.
	framingBytes = 150
	judgeBytes   = 800
	// mostConsulted bounds the earlier runs that are read.
	mostConsulted = 5
)

// Estimate says what each variant of a request, and its judge, would use. It makes no call and no run.
func Estimate(ctx context.Context, req Request, ui plan.UI) (estimates []report.Estimate, err error) {
	req.Estimate = true
	ui.Warn = onceEach(ui.Warn)
	planner := plan.Planner{Request: req.Request, UI: ui}
	byTask, err := planner.OpenSolutions(ctx)
	if err == nil {
		err = req.selectFailed(&planner.Request.Selection, byTask)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range slices.Concat(byTask...) {
		plans, err := planner.ForNewRuns(ctx, s)
		if err != nil {
			return nil, err
		}
		if plans[0].Cache != "" {
			ui.Warn("the estimate prices every call; those that the cache replays will cost nothing")
		}
		for _, p := range plans {
			for _, estimate := range estimatesOf(p, max(req.Repeats, 1)) {
				if len(byTask) > 1 {
					estimate.Task = taskTitle(p.Sources)
				}
				estimates = append(estimates, estimate)
			}
		}
	}
	return estimates, nil
}

func estimatesOf(p *plan.Plan, repeats int) []report.Estimate {
	s := p.Sources.Solution
	solution := report.Estimate{Solution: s.Variant.Title(cmp.Or(p.Settings.Name, s.Name, p.Sources.Title)), Cases: repeats * len(p.Cases)}
	judge := solution
	judge.IsJudge = true
	ofSolution, ofJudge := earlierCosts(p)

	var questions int64
	turns := 0
	for _, c := range p.Cases {
		turns += c.MostTurns()
		for _, file := range c.Inputs.Files {
			questions += int64(repeats) * min(file.Size, 1<<20) // a larger one is mostly an image, which costs far less
		}
	}
	if len(ofSolution) > 0 {
		extrapolate(&solution, ofSolution)
	} else if p.Solver.Model != "" {
		asked := slices.Repeat([]string{p.Solver.Model}, turns)
		guess(&solution, p, asked, repeats, questions/int64(solution.Cases)+framingBytes+p.PromptBytes(), p.Solver.MaxTokens)
	}

	var asked []string
	for _, c := range p.Cases {
		asked = append(asked, p.Scorer.Asks(c)...)
		if c.HasSimulatedUser() {
			asked = append(asked, slices.Repeat([]string{p.Settings.UserModel}, c.MostTurns()-len(c.Inline.Says))...)
		}
	}
	switch {
	case len(ofJudge) > 0:
		extrapolate(&judge, ofJudge)
	case len(asked) > 0:
		guess(&judge, p, asked, repeats, 2*questions/int64(judge.Cases)+judgeBytes, 0) // with an answer as long as the question
	default:
		return []report.Estimate{solution}
	}
	return []report.Estimate{solution, judge}
}

// earlierCosts are those of the cases that this variant ran before, and of their judging. Any variant's tell of the judge.
func earlierCosts(p *plan.Plan) (ofSolution, ofJudge []*report.Cost) {
	consulted := map[bool]int{}
	for _, run := range p.Sources.Series.Runs() {
		isSame := maps.Equal(run.Variant(), p.Sources.Solution.Variant)
		if consulted[isSame] == mostConsulted {
			continue
		}
		earlier, err := run.Report()
		if err != nil {
			continue
		}
		consulted[isSame]++
		for _, c := range earlier.Cases {
			if isSame && c.Cost.WasMetered() && c.Fault == "" {
				ofSolution = append(ofSolution, c.Cost)
			}
			if c.JudgeCost.WasMetered() && earlier.Run.TaskCode == filehash.Value(p.TaskCode) {
				ofJudge = append(ofJudge, c.JudgeCost)
			}
		}
	}
	return ofSolution, ofJudge
}

func extrapolate(e *report.Estimate, costs []*report.Cost) {
	var prompt, completion, dollars []float64
	e.FromCases = len(costs)
	e.IsLocal = true
	for _, cost := range costs {
		prompt = append(prompt, float64(cost.PromptTokens+cost.CacheReadTokens+cost.CacheWriteTokens))
		completion = append(completion, float64(cost.CompletionTokens))
		usd, source, whole := report.CaseResult{Cost: cost}.Dollars()
		if whole {
			dollars = append(dollars, usd)
		}
		e.IsLocal = e.IsLocal && source == report.Local
	}
	inTokens := func(each []float64) *[2]int64 {
		total := totalOf(each, e.Cases)
		return &[2]int64{int64(total[0]), int64(math.Ceil(total[1]))}
	}
	e.PromptTokens = inTokens(prompt)
	e.CompletionTokens = inTokens(completion)
	if len(dollars) > len(costs)/2 {
		e.CostUSD = new(totalOf(dollars, e.Cases))
	}
}

// totalOf gives the range for the sum of more values like these: about 95% where they are many, and wider where they are few.
func totalOf(seen []float64, more int) [2]float64 {
	n, mean := float64(len(seen)), stats.Mean(seen)
	var squares float64
	for _, value := range seen {
		squares += (value - mean) * (value - mean)
	}
	margin := 2*math.Sqrt(squares/max(n-1, 1)*(1/n+1/float64(more))) + mean/(2*n)
	return [2]float64{report.Tidy(max(mean-margin, 0) * float64(more)), report.Tidy((mean + margin) * float64(more))}
}

// guess takes a model for each call of one repeat, and the bytes of a call's prompt.
func guess(e *report.Estimate, p *plan.Plan, asked []string, repeats int, promptBytes int64, maxTokens int) {
	calls := map[string]int64{}
	for _, model := range asked {
		calls[model] += int64(repeats)
	}
	e.PromptTokens, e.CompletionTokens = new([2]int64), new([2]int64)
	e.IsLocal = true
	var dollars [2]float64
	isPriced := true
	for model, count := range calls {
		id, seller, isLocal := proxy.SellerOf(model, p.Vars.Get)
		for end := range 2 {
			each := report.Usage{Input: int64(float64(promptBytes) / bytesPerToken[end]), Output: min(answerTokens[end], int64(cmp.Or(maxTokens, math.MaxInt32)))}
			e.PromptTokens[end] += count * each.Input
			e.CompletionTokens[end] += count * each.Output
			call := report.Call{Seller: seller, Model: id, At: time.Now(), Usage: each}
			p.Prices.Price(&call)
			dollars[end] = report.Tidy(dollars[end] + *cmp.Or(call.USD, new(0.0))*float64(count))
			isPriced = isPriced && (call.USD != nil || isLocal)
			e.IsLocal = e.IsLocal && call.USD == nil && isLocal
		}
	}
	if isPriced {
		e.CostUSD = &dollars
	}
}
