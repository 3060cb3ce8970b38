package plan

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
)

// inspect asks git how both sides stand.
func (p Sources) inspect(ctx context.Context) (solution, task *side) {
	solution = p.solutionSide()
	task = taskSide(p.Task, p.Series.Root, p.Solution.Dir)
	if p.Bare != nil {
		solution.standing.Origin.Issue = "flags describe it, and no commit holds it"
		task.standing = gitsrc.Inspect(ctx, task.dir, task.needed(), unrelatedTo(p.Task))
		return solution, task
	}
	scripts := solution.needed()
	for _, variant := range p.variants {
		scripts = append(scripts, variant.solutionSide().needed()...)
	}
	scripts = slices.Compact(slices.Sorted(slices.Values(scripts)))
	if p.taskCheckout != nil {
		scripts = slices.DeleteFunc(scripts, func(path string) bool { return paths.Within(p.taskCheckout.Root, path) })
	}
	var both sync.WaitGroup
	both.Go(func() { solution.standing = gitsrc.Inspect(ctx, solution.dir, scripts, nil) })
	task.standing = gitsrc.Inspect(ctx, task.dir, task.needed(), unrelatedTo(p.Task))
	both.Wait()
	return solution, task
}

// unrelatedTo takes only solutions' files to be no part of a task: its judge may import any other.
func unrelatedTo(t *task.Task) func(path string) bool {
	if !t.IsSelfContained() {
		return nil
	}
	return func(path string) bool {
		for path != "/" {
			path = filepath.Dir(path)
			if paths.Exists(filepath.Join(path, config.SolutionFile)) {
				return true
			}
			if paths.Exists(filepath.Join(path, ".git")) {
				break
			}
		}
		return false
	}
}

// needed lists the files without which a commit would not hold this side: its YAML, and the programs that it names.
func (s *side) needed() []string {
	programs := slices.DeleteFunc(s.named(), func(path string) bool { return !config.IsCode(path) && !paths.IsExecutable(path) })
	return append([]string{filepath.Join(s.dir, s.yaml)}, programs...)
}

// FollowBoard has a new run read scores as the task's board does, whose owner may have turned it.
func (pl Planner) FollowBoard(ctx context.Context, p *Plan) {
	t := p.Sources.Task
	direction := pl.UI.Direction(ctx, p.Provenance.Task)
	if direction != t.Direction && slices.Contains([]report.Direction{report.HigherIsBetter, report.LowerIsBetter}, direction) {
		pl.UI.Note(words.Ranking("score", string(direction)) + ", as on the task's board; its " + config.TaskFile + " should say: direction: " + string(direction))
		t.Direction = direction
	}
}

// Review shows the user how a new run of the plan is anchored. An error means that it is not to start.
func (pl Planner) Review(ctx context.Context, p *Plan) error {
	if p.Sources.Bare != nil { // nobody expects it to rank
		return nil
	}
	var reasons []string
	for i, standing := range []gitsrc.Standing{p.solution.standing, p.task.standing} {
		name := []string{"solution", "task"}[i]
		switch {
		case standing.Unpushed:
			pl.UI.Warn(fmt.Sprintf("the %s's commit %s is not pushed\npush it before you submit this run",
				name, gitsrc.Short(string(standing.Origin.Commit))))
		case standing.Remedy != "":
			reasons = append(reasons, fmt.Sprintf("%s: %s (%s)", name, standing.Origin.Issue, standing.Remedy))
		case len(standing.Files) > 0:
			reasons = append(reasons, fmt.Sprintf("%s: %s (%s)", name, standing.Origin.Issue, words.Some(standing.Files)))
		case !standing.Origin.Anchored():
			reasons = append(reasons, fmt.Sprintf("%s: %s", name, standing.Origin.Issue))
		}
	}
	return pl.UI.Review(ctx, p.Provenance, strings.Join(reasons, "; "))
}

// TaskSource turns a task's folder into the git source of its commit. A git source stays as it is,
// but for any token in it.
func TaskSource(ctx context.Context, folderOrSource string) (string, error) {
	if gitsrc.IsSource(folderOrSource) {
		return gitsrc.Redact(folderOrSource), nil
	}
	t, err := task.Open(folderOrSource)
	if err != nil {
		return "", err
	}
	s := side{dir: t.Dir, yaml: config.TaskFile, commands: t.Commands()}
	standing := gitsrc.Inspect(ctx, t.Dir, s.needed(), unrelatedTo(t))
	if standing.Origin.Anchored() {
		return standing.Origin.Source(), nil
	}
	return "", fmt.Errorf("%s is not anchored to a commit: %s\n%s",
		folderOrSource, strings.TrimSpace(string(standing.Origin.Issue)+" "+words.Some(standing.Files)),
		cmp.Or(standing.Remedy, "commit it and push it, so that the server can fetch it"))
}
