package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// commonest returns the answer that most cases are likely to take, how many do, and how many different ones there are.
func commonest(cases []task.Case) (answer string, takers, distinct int) {
	counts := map[string]int{}
	for _, c := range cases {
		answers := []string{likelyAnswer(c)}
		for _, check := range c.Checks {
			for _, kind := range []string{"exact", "contains", "number", "math", "choice"} {
				answers = append(answers, check.Fields.Get(kind).TextOrEmpty())
			}
		}
		counts[cmp.Or(answers...)]++
		for item := range jsonval.Value(c.Expected.Head("answer.json", longestAnswer)).Get("answer").Items() {
			if item.Text() != answers[0] {
				counts[item.Text()]++
			}
		}
	}
	delete(counts, "")
	for _, each := range slices.Sorted(maps.Keys(counts)) {
		if counts[each] > takers {
			answer, takers = each, counts[each]
		}
	}
	return answer, takers, len(counts)
}

// checkConstant reports a task on which a solution does well without reading the questions.
func (p *prober) checkConstant(ctx context.Context, all []task.Case) error {
	const (
		leastCases = 3
		// Among so many cases of several answers, more than half for one is no chance.
		manyCases = 20
	)
	cases := spread(all, mostPaidFor)
	answer, takers, distinct := commonest(cases)
	if len(cases) < leastCases || answer == "" || p.judge.RunsTests || p.task.Direction == report.LowerIsBetter || p.found("rewards-empty") {
		return nil
	}
	share := float64(takers) / float64(len(cases))
	if !p.judge.Model && !p.judge.TaskCode && !p.judge.Processor { // one answer may satisfy several expected values
		var err error
		if share, err = p.scoreOfAlways(ctx, answer, cases); err != nil {
			return err
		}
	}
	if share >= 0.8 || share > 0.5 && distinct > 2 && len(cases) >= manyCases {
		p.add(Warning, "constant-answer", nil, fmt.Sprintf("always answering %q scores %s", words.Short(answer, 40), words.Score(&share)),
			"add cases with other answers, or shuffle the options, as tp import does")
	}
	return nil
}

func (p *prober) scoreOfAlways(ctx context.Context, answer string, cases []task.Case) (mean float64, err error) {
	var attempts []attempt
	if p.judge.kind != nil {
		attempts, err = p.scoreDirectly(ctx, cases, slices.Repeat([]string{answer}, len(cases)))
	} else {
		attempts, err = p.try(ctx, cases, 1, func(_ int, c task.Case) report.Answer { return saying(answer, c) })
	}
	for _, a := range attempts {
		score, _ := a.Score()
		mean += score
	}
	return mean / float64(len(cases)), err
}
