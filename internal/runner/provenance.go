package runner

import (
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
)

// inspect asks git how both sides stand.
func (p *pair) inspect(ctx context.Context) (solution, task *side) {
	solution, task = p.newSolutionSide(), p.newTaskSide()
	scripts := solution.needed()
	if p.taskCheckout != nil {
		scripts = slices.DeleteFunc(scripts, func(path string) bool { return paths.Within(p.taskCheckout.Root, path) })
	}
	var both sync.WaitGroup
	both.Go(func() { solution.standing = gitsrc.Inspect(ctx, solution.dir, scripts) })
	task.standing = gitsrc.Inspect(ctx, task.dir, task.needed())
	both.Wait()
	return solution, task
}

// needed lists the files without which a commit would not hold this side.
func (s *side) needed() []string {
	files := []string{filepath.Join(s.dir, s.yaml)}
	for _, command := range s.commands {
		files = append(files, namedScripts(*command, s.dir)...)
	}
	return files
}

// review shows the user how a new run is anchored.
func (p *pair) review(ctx context.Context, solution, task gitsrc.Standing) error {
	var reasons []string
	for i, standing := range []gitsrc.Standing{solution, task} {
		name := []string{"solution", "task"}[i]
		switch {
		case standing.Unpushed:
			p.ui.Warn(fmt.Sprintf("the %s's commit %s is not pushed\npush it before you submit this run",
				name, gitsrc.Short(string(standing.Origin.Commit))))
		case len(standing.Files) > 0:
			reasons = append(reasons, fmt.Sprintf("%s: %s (%s)", name, standing.Origin.Issue, words.Some(standing.Files)))
		case !standing.Origin.Anchored():
			reasons = append(reasons, fmt.Sprintf("%s: %s", name, standing.Origin.Issue))
		}
	}
	return p.ui.Review(ctx, report.Provenance{Solution: solution.Origin, Task: task.Origin}, strings.Join(reasons, "; "))
}

// TaskRef turns a task's folder into the git source of its commit. A git source stays as it is,
// but for any token in it.
func TaskRef(ctx context.Context, folderOrSource string) (string, error) {
	if gitsrc.IsSource(folderOrSource) {
		return gitsrc.Redact(folderOrSource), nil
	}
	task, err := config.OpenTask(folderOrSource)
	if err != nil {
		return "", err
	}
	s := side{dir: task.Dir, yaml: config.TaskFile, commands: task.Commands()}
	standing := gitsrc.Inspect(ctx, task.Dir, s.needed())
	if standing.Origin.Anchored() {
		return standing.Origin.Source(), nil
	}
	return "", fmt.Errorf("%s is not anchored to a commit: %s\ncommit it and push it, so that the server can fetch it",
		folderOrSource, strings.TrimSpace(string(standing.Origin.Issue)+" "+words.Some(standing.Files)))
}
