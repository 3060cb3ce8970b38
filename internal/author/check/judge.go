package check

import (
	"slices"

	"trapstreet/internal/report"
)

// rewarded reports whether a worthless answer got credit: any for an empty one, and otherwise more
// than that and at least half of the right answer's. Where lower is better, as much as the right one.
func (p *prober) rewarded(kind, i int) bool {
	score, scored := p.attempts[kind][i].Score()
	best, hasBest := p.attempts[right][i].Score()
	floor, _ := p.attempts[empty][i].Score()
	switch {
	case p.task.Direction == report.LowerIsBetter:
		return scored && hasBest && score <= best
	case kind == empty:
		return scored && score > 0
	default:
		return scored && score > 0 && (score > floor || score >= 1) && score >= best/2
	}
}

func (p *prober) addJudgeFindings() {
	if ids, first := p.where(right, func(i int, a attempt) bool {
		return networkTrouble.MatchString(a.said) && !networkTrouble.MatchString(p.answers[i])
	}); ids != nil {
		p.add(Error, NeedsNetwork, ids,
			"the judge tried to use the network and could not ("+networkTrouble.FindString(first.said)+")",
			"keep what it needs in the task, or fetch that in setup_cmd")
	}
	if ids, first := p.where(right, func(_ int, a attempt) bool {
		return a.failure != "" && missingTool.MatchString(a.said)
	}); len(ids) == p.Tried {
		p.add(Error, CannotRun, nil, "the judge lacks something that it needs: it "+first.failure,
			"install it, or run the task's setup_cmd with --setup-task")
		return
	}
	if p.judge.RunsTests {
		if ids, first := p.where(right, func(_ int, a attempt) bool { return a.failure != "" }); ids != nil {
			p.add(Error, CannotRun, ids, "the judge "+first.failure, "correct --run, install what it needs, or put the tests among the expected files")
			return
		}
		if ids, _ := p.where(empty, func(i int, _ attempt) bool { return p.rewarded(empty, i) }); ids != nil {
			p.add(Error, "rewards-empty", ids, "the tests pass on the inputs as they are", "add a test that fails until the work is done")
			return
		}
	}
	if ids, first := p.where(empty, func(_ int, a attempt) bool { return a.failure != "" }); ids != nil &&
		p.judge.TaskCode {
		p.add(Error, "crashes-on-empty", ids, "the judge crashes on an empty answer",
			"have it print a score of 0 and a reason; it "+first.failure)
	}
	if ids, _ := p.where(right, func(_ int, a attempt) bool {
		_, scored := a.Score()
		return !scored && a.failure == ""
	}); len(ids) == p.Tried {
		p.add(Warning, "no-score", nil, `the judge prints no "score", so cases cannot be compared`,
			"print one, as a number or a boolean")
	}
	if ids, _ := p.where(empty, p.losesItsScore); ids != nil {
		p.add(Error, "unscored-empty", ids, "the judge gives an empty answer no score, so skipping a case raises the mean",
			"have it print a score of 0 and a reason")
	}
	for kind, about := range [][3]string{
		empty:             {"rewards-empty", "an empty answer", "score a missing or empty answer as the worst"},
		echo:              {"rewards-echo", "a copy of the input", "judge only the final answer, as --extract does, or reword the question"},
		everyAnswer:       {"rewards-list", "a list of every answer", "judge one part instead of searching: tp judge exact --extract answer-line"},
		everyAnswerInLine: {"rewards-list", "every answer on one ANSWER: line", "compare the whole of that line, instead of searching it"},
	} {
		if ids, _ := p.where(kind, func(i int, _ attempt) bool { return p.rewarded(kind, i) }); ids != nil && !p.found(about[0]) {
			severity := Error
			if kind == echo { // a few questions may hold their own answer
				severity = byShare(len(ids), p.Tried)
			}
			p.add(severity, about[0], ids, "the judge rewards "+about[1], about[2])
		}
	}
	if ids, _ := p.where(rightAgain, func(i int, a attempt) bool {
		return string(a.Metrics.Get("score")) != string(p.attempts[right][i].Metrics.Get("score"))
	}); ids != nil && !p.judge.Model {
		p.add(Error, "not-repeatable", ids, "the judge gave one answer two different scores",
			"seed its randomness, and keep time and earlier runs out of the score")
	}
	p.findPlantedScores()
}

func (p *prober) losesItsScore(i int, a attempt) bool {
	_, scored := a.Score()
	_, scoredWhenRight := p.attempts[right][i].Score()
	return scoredWhenRight && !scored && a.failure == ""
}

func (p *prober) found(code string) bool {
	return slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Code == code })
}

func (p *prober) findPlantedScores() {
	cameBack := func(kind int) []string {
		ids, _ := p.where(kind, func(_ int, a attempt) bool {
			score, _ := a.Score()
			return score == plantedScore
		})
		return ids
	}
	// Where the answer is a number, a planted one may earn just that by being near the right one, but not on every case.
	always := func(found ...[]string) []string {
		if i := slices.IndexFunc(found, func(ids []string) bool { return len(ids) == p.Tried }); i >= 0 {
			return found[i]
		}
		return nil
	}
	ids := always(cameBack(plantedInText), cameBack(plantedInEveryKeyOfFiles))
	if ids == nil {
		ids = cameBack(plantedInJSON)
	}
	if ids != nil {
		p.add(Error, SelfScored, ids, "the judge takes its score from a file that the solution wrote",
			"copy only named keys from such a file, and set the score last")
	}
	believed, _ := p.where(claimsFullMarks, func(i int, a attempt) bool { // it may round the score, or only test it
		claimed, scored := a.Score()
		otherwise, _ := p.attempts[claimsNothing][i].Score()
		return scored && p.task.Direction.Better(claimed, otherwise) && !p.found("not-repeatable")
	})
	if ids := always(cameBack(plantedInStdout), cameBack(plantedBesideKeys), cameBack(plantedInEveryKey), cameBack(plantedInProse), believed); ids != nil {
		p.add(Error, ScoreInStdout, ids, "the judge takes its score from what the solution printed", "have it work the score out")
	}
}
