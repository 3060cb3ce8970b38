package runner

import (
	"context"
	"os"
	"path/filepath"

	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// Trial runs a solution on a task's folder, whichever task it names itself, and keeps only the report.
func Trial(ctx context.Context, solution, taskDir, envFile string, ui UI) (*report.Report, error) {
	scratch, err := os.MkdirTemp("", "tp-trial-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = removeTree(scratch) }()
	p, err := openSolution(ctx, solution, Request{Workspace: scratch, Settings: workspace.Settings{EnvFile: envFile}}, ui)
	if err != nil {
		return nil, err
	}
	p.ref = config.TaskRef{Alias: "trial"}
	if p.ref.Source, err = filepath.Abs(taskDir); err != nil {
		return nil, err
	}
	b, err := p.benchForNewRun(ctx)
	if err != nil {
		return nil, err
	}
	batch := &Batch{}
	defer batch.Close()
	if err := b.beginRepeats(ctx, batch, b.header(ctx), nil); err != nil {
		return nil, err
	}
	err = batch.Execute(ctx, func(report.CaseResult) {})
	return batch.Runs[0].Report, err
}
