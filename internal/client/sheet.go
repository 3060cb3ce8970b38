package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/wire"
	"trapstreet/internal/workspace"
)

const (
	batchBytes = 4 << 20
	// plainBatch is how many answers the Python tool's protocol allows at a time.
	plainBatch = 100
)

var errOtherAnswers = errors.New("the server has other answers for this run")

// answerSheet is a run on a server that is to grade it.
type answerSheet struct {
	client *Client
	run    workspace.FinishedRun
	to     wire.Resolution
	// isWhole is set for a server that takes more than the Python tool's protocol has.
	isWhole bool
	// isToPublish lets such a server refuse at once what it would not publish, before that counts toward a quota.
	isToPublish bool

	opened      wire.Evaluation
	wasComplete bool
}

// open finds the one with this id, if it was opened before.
func (s *answerSheet) open(ctx context.Context, clientID string) error {
	c, r := s.client, s.run.Report
	described, err := c.contextOf(s.run)
	if err != nil {
		return err
	}
	wanted := wire.NewEvaluation{VersionID: s.to.VersionID, ClientRunID: clientID, Runtime: c.runtime(), Context: []byte(described)}
	if s.isWhole {
		name := r.SolutionName
		if name == "" && !r.Provenance.Solution.Anchored() { // the server then has no folder to name it by
			name = report.Text(r.Run.Solution)
		}
		wanted.Publish = s.isToPublish
		wanted.Private = s.isToPublish && s.to.Visibility == model.Private
		wanted.Provenance = []byte(jsonval.Of(r.Provenance))
		wanted.SolutionName = []byte(jsonval.Of(name))
		wanted.Profile = []byte(jsonval.Of(report.Profile{Model: r.Models(), Framework: r.Profile.Framework}))
		wanted.Sandbox, wanted.Variant = r.Run.Sandbox, r.Run.Variant
		wanted.SolutionHash, wanted.Note = r.Run.SolutionHash, words.Short(r.Run.Note, 500)
	}
	body := jsonval.Of(wanted)
	if err := c.secretsOf(s.run).checkIn(redact.Answer, "the run's description", body.Unescaped()); err != nil {
		return err
	}
	opened, err := persist[wire.Evaluation](ctx, c, "/api/v2/evaluations", body)
	if err != nil {
		return err
	}
	if opened.Run.ID == "" || opened.Run.Channel != "" && opened.Run.Channel != wire.GradingChannel {
		return fmt.Errorf("%s did not open a run for grading", c.Server)
	}
	s.opened, s.wasComplete = opened, opened.CasesTotal > 0 && opened.Answered == opened.CasesTotal
	return nil
}

// fill opens it, and hands in all of a finished run.
func (s *answerSheet) fill(ctx context.Context, clientID string) error {
	if err := s.open(ctx, clientID); err != nil {
		return err
	}
	if s.wasComplete && strings.HasSuffix(clientID, identity(s.run)) { // which stands for these very answers
		return nil
	}
	for left := s.run.Report.Cases; len(left) > 0; {
		taken, err := s.handIn(ctx, left, nil)
		if err != nil {
			return err
		}
		left = left[taken:]
	}
	return s.client.describe(ctx, s.opened.Run.ID, s.run)
}

// handIn sends the first few of these cases' answers, and says how many. Check, if set, may refuse one.
func (s *answerSheet) handIn(ctx context.Context, cases []report.CaseResult, check func(report.Answer) error) (int, error) {
	var batch wire.Answers
	for size := int64(0); len(batch.Cases) < len(cases) && size < batchBytes && (s.isWhole || len(batch.Cases) < plainBatch); {
		answer, err := s.run.Answer(cases[len(batch.Cases)], wire.MaxAnswerBytes, wire.MaxAnswerFiles)
		if err == nil && check != nil {
			err = check(answer)
		}
		if err != nil {
			return 0, err
		}
		if !s.isWhole {
			answer = plain(answer)
		}
		size += answer.Size() + 200*int64(1+len(answer.Files))
		batch.Cases = append(batch.Cases, wire.EncodeAnswer(answer))
	}
	receipt, err := persist[wire.AnswerResults](ctx, s.client, runPath(s.opened.Run.ID, "/submissions"), jsonval.Of(batch))
	if err != nil {
		return 0, err
	}
	untaken, err := receipt.Untaken(len(batch.Cases))
	if len(untaken) > 0 {
		return 0, explainUntaken(untaken)
	}
	return len(batch.Cases), err
}

// plain is as much of an answer as the Python tool's protocol has.
func plain(a report.Answer) report.Answer {
	stdout := a.Stdout + strings.ToValidUTF8(string(a.RawStdout), "\uFFFD")
	return report.Answer{CaseID: a.CaseID, Stdout: stdout, ExitCode: a.ExitCode, Duration: a.Duration, CostUSD: a.CostUSD}
}

func explainUntaken(untaken []wire.UntakenCase) error {
	names := make([]string, len(untaken))
	for i, each := range untaken {
		names[i] = fmt.Sprintf("%s (%.40s)", each.CaseID, each.Reason)
	}
	if slices.ContainsFunc(untaken, func(each wire.UntakenCase) bool { return each.Reason == wire.AlreadyAnswered }) {
		return fmt.Errorf("%w: %s", errOtherAnswers, words.Some(names))
	}
	return fmt.Errorf("the server did not take the answer to %s, and grades only whole runs\n"+
		"redo failed cases with tp run --resume --retry-failed, or send your own score with tp submit --no-site-grading", words.Some(names))
}
