package pages

import (
	"fmt"
	"maps"
	"slices"

	"trapstreet/internal/base/words"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/workspace"
)

// LocalRun is a run in a workspace, with its place below /runs/.
type LocalRun struct {
	workspace.Status
	Address string
}

func tasksOf(runs []LocalRun) (tasks []string) {
	for _, run := range runs {
		if !slices.Contains(tasks, run.Task) {
			tasks = append(tasks, run.Task)
		}
	}
	return tasks
}

func ofTask(runs []LocalRun, task string) []LocalRun {
	return slices.DeleteFunc(slices.Clone(runs), func(run LocalRun) bool { return run.Task != task })
}

func (run LocalRun) asRanked() rank.Submission {
	return rank.Submission{ID: run.Address, Score: run.Score, Interval: run.Interval}
}

func localScale(runs []LocalRun) scale {
	rows := make([]rank.Placed, len(runs))
	for i, run := range runs {
		rows[i].Row = &rank.Row{Shown: run.asRanked()}
	}
	return scoreScale(rows)
}

// newTimeChart plots the scores of runs, given newest first. It returns nil for fewer than two.
func newTimeChart(runs []LocalRun) *chart {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run LocalRun) bool { return run.Score == nil })
	runs = runs[:min(len(runs), mostPoints)]
	if len(runs) < 2 {
		return nil
	}
	c := &chart{title: "Score over time", caption: "Runs in the order they started. The line follows " +
		brief(runs[0].Solution, 60) + ", and hollow points are incomplete runs."}
	scores := emptyScale()
	for _, run := range runs {
		scores.include(*run.Score)
	}
	place := c.scoreAxis(scores, report.HigherIsBetter)
	labelled := map[string]bool{}
	for i, run := range runs {
		p := point{
			x: 1 - float64(i)/float64(len(runs)-1), y: place(*run.Score), link: "/runs/" + run.Address,
			title:  brief(run.Solution, 60) + ", " + run.ID + choose(run.Commit != "", " at "+brief(run.DescribeCommit(), 40), "") + ": " + words.Score(run.Score),
			strong: run.Key == runs[0].Key && maps.Equal(run.Variant, runs[0].Variant), hollow: run.State != workspace.Complete,
		}
		if solution := run.Key + run.Variant.String(); !labelled[solution] { // each solution's newest
			p.label = brief(run.Solution, 22)
			labelled[solution] = true
		}
		if p.label == "" && p.strong && run.Commit != "" && (i+1 == len(runs) || runs[i+1].Commit != run.Commit) { // the first at a commit
			p.label = brief(gitsrc.Short(run.Commit), 12)
		} else if p.label != "" && run.Commit != "" {
			p.label += " " + brief(gitsrc.Short(run.Commit), 12)
		}
		c.points = append(c.points, p)
		if p.strong {
			c.line = append(c.line, p)
		}
		if i == 0 || i == len(runs)-1 {
			c.xTicks = append(c.xTicks, tick{0.06 + 0.88*p.x, run.Started.Local().Format("2 Jan 15:04")})
		}
	}
	slices.Reverse(c.points)
	c.thinLabels()
	return c
}

func experimentSizes(runs []LocalRun) map[string]int {
	sizes := map[string]int{}
	for _, run := range runs {
		sizes[run.Experiment]++
	}
	return sizes
}

// Choices tell runs of one task apart, for a list to choose from. Their URL is an address.
func Choices(runs []LocalRun) []Link {
	names := make([]string, len(runs))
	for i, run := range runs {
		names[i] = run.Solution
	}
	choices := make([]Link, len(runs))
	for i, name := range words.Apart(names, 48) {
		run := runs[i]
		text := name + " · " + run.ID + " · " + words.Score(run.Score)
		if run.CasesDone < run.Cases {
			text += fmt.Sprintf(" on %d of %d", run.CasesDone, run.Cases)
		}
		choices[i] = Link{text + choose(run.Replayed, " · "+describe.Replayed, "") + choose(run.Note != "", " · "+run.Note, ""), run.Address}
	}
	return choices
}
