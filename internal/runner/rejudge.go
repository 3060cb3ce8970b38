package runner

import (
	"context"
	"fmt"

	"trapstreet/internal/workspace"
)

// Rejudge prepares new runs that score a stored run's answers, or its group's, with the task as it is now.
func Rejudge(ctx context.Context, req Request, runID string, ui UI) (*Batch, error) {
	req.Resume = runID // which keeps a remote solution where it is
	pairs, err := openSolutions(ctx, req, ui)
	if err != nil {
		return nil, err
	}
	batch := &Batch{}
	for _, p := range pairs {
		if err := p.rejudgeGroup(ctx, batch, runID); err != nil {
			batch.Close()
			for _, begun := range batch.Runs {
				p.workspace.Discard(begun.Stored)
			}
			return nil, err
		}
	}
	return batch, nil
}

func (p *pair) rejudgeGroup(ctx context.Context, batch *Batch, runID string) error {
	group, err := p.series().FinishedGroup(runID)
	if err != nil {
		return err
	}
	if err := p.openTask(ctx, nil); err != nil {
		return err
	}
	groupID := ""
	for _, stored := range group {
		run, err := p.rejudge(ctx, stored, groupID)
		if err != nil {
			return err
		}
		batch.Runs, groupID = append(batch.Runs, run), run.Header.Run.Group
	}
	return nil
}

func (p *pair) rejudge(ctx context.Context, stored workspace.RunDir, groupID string) (*Run, error) {
	d, err := readDonor(stored)
	if err != nil {
		return nil, err
	}
	b, err := p.scoringBench(ctx, d)
	if err != nil {
		return nil, err
	}
	if d.progress == nil {
		p.ui.Warn(fmt.Sprintf("run %s has no hashes of its inputs, so tp cannot tell whether they have changed", d.ID))
	}
	header := d.heir()
	header.Run.Group = groupID
	b.describeTask(&header)
	return b.begin(ctx, header, func(run *Run) error {
		otherInputs, err := run.adopt(d, false)
		if len(otherInputs) > 0 {
			return inputsChanged("rejudge", d.ID, otherInputs)
		}
		return err
	})
}
