package solvers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/config"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/provider/meter"
	"trapstreet/internal/report"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Prepare readies a solution for all of a setting's cases, those that are conversations too.
func Prepare(ctx context.Context, spec Spec, s Setting) (Prepared, error) {
	if i := slices.IndexFunc(s.Cases, task.Case.IsConversation); i >= 0 && !spec.Traits().Converses {
		return Prepared{}, s.Cases[i].Pos.Problem("case %q is a conversation, and this solution takes one question alone\n"+
			"use --model, --function, --url, or a program that reads %s", s.Cases[i].ID, task.MessagesFile)
	}
	user, err := newSimulatedUser(s)
	if err != nil {
		return Prepared{}, err
	}
	prepared, err := spec.Prepare(ctx, s)
	prepared.Solver = conversing{prepared.Solver, user}
	return prepared, err
}

// conversing has a solver reply to each turn of a case.
type conversing struct {
	Solver
	user simulatedUser
}

func (c conversing) Solve(ctx context.Context, turn Turn) (Answer, error) {
	turn.session = newSession()
	defer turn.session.end()
	if !turn.Case.IsConversation() {
		return c.Solver.Solve(ctx, turn)
	}
	if err := turn.Environment.Collect(ctx); err != nil { // so that each turn's outputs can be added
		return Answer{}, err
	}
	t := &talk{conversing: c, Turn: turn}
	for _, message := range turn.Case.Inline.History {
		t.answer.Said = append(t.answer.Said, workspace.Said{Message: message})
	}
	err := t.hold(ctx)
	t.answer.StdoutBytes = int64(len(t.stdout))
	return t.answer, cmp.Or(err, errors.Join(
		os.WriteFile(turn.Step.Stdout(), []byte(t.stdout), 0o666),
		os.WriteFile(turn.Step.Stderr(), t.stderr.Bytes(), 0o666),
		workspace.WriteOutput(turn.Step.Outputs(), workspace.ConversationFile, t.answer.Said)))
}

// talk is one conversation under way. Its answer is the last reply, and its time that of all the replies.
type talk struct {
	conversing
	Turn
	answer Answer
	stdout string
	stderr bytes.Buffer
}

func (t *talk) hold(ctx context.Context) error {
	for number := 1; number <= t.Case.MostTurns() && t.answer.ExitCode == 0; number++ {
		text, goesOn, err := t.userSays(ctx, number)
		if !goesOn {
			return err
		}
		t.answer.Said = append(t.answer.Said, workspace.Said{Message: config.Message{Role: config.User, Content: text}})
		if err := t.reply(ctx, number); err != nil {
			return err
		}
	}
	return nil
}

func (t *talk) userSays(ctx context.Context, number int) (text string, goesOn bool, err error) {
	script := t.Case.Inline.Script
	if number <= len(script.Says) {
		return script.Says[number-1], true, nil
	}
	var failure error
	err = t.AsUser(ctx, func(ctx context.Context, link meter.Link) {
		text, failure = t.user.next(ctx, link, script.Brief, workspace.Messages(t.answer.Said), number == 1)
	})
	if err = cmp.Or(err, ctx.Err()); err != nil || failure == nil {
		return text, err == nil && text != "", err
	}
	trouble, _ := errors.AsType[llm.Trouble](failure)
	t.answer.ExitCode = ExitProvider
	t.answer.Ending = Ending{Fault: report.UserFault, Trouble: &report.CallError{Kind: cmp.Or(trouble.Kind, report.Outage), Message: failure.Error()}}
	tell(&t.stderr, failure)
	return "", false, nil
}

// reply gives the solver a case and an environment that hold only this turn.
func (t *talk) reply(ctx context.Context, number int) (err error) {
	dir, err := os.MkdirTemp(t.TempDir, "turn-")
	if err != nil {
		return err
	}
	defer func() { _ = filecopy.RemoveTree(dir) }()
	one := t.Turn
	one.Step = workspace.Step(dir)
	var waited func() time.Duration
	var done func()
	one.Link, waited = t.Link.FromNow()
	if one.Case, one.Environment, done, err = t.Open(ctx, t.Case.AtTurn(workspace.Messages(t.answer.Said)), one.Step); err != nil {
		return err
	}
	defer done()
	answer, err := t.Solver.Solve(ctx, one)
	if err = cmp.Or(err, one.Environment.Collect(ctx)); err != nil {
		return err
	}
	t.answer.ExitCode, t.answer.Ending = answer.ExitCode, answer.Ending
	t.answer.Duration += answer.Duration
	t.stdout = workspace.Head(one.Step.Stdout(), maxPromptBytes).Text
	t.stderr.WriteString(workspace.Tail(one.Step.Stderr(), maxPromptBytes).Text)
	if answer.ExitCode == 0 {
		data, _ := one.Step.Data() // the checks say what is wrong with the last turn's
		t.answer.Said = append(t.answer.Said, workspace.Said{
			Message: config.Message{Role: config.Assistant, Content: strings.TrimSuffix(t.stdout, "\n")},
			Turn:    number, Seconds: workspace.NewMeta(0, max(answer.Duration-waited(), 0)).Duration, Data: data,
		})
	}
	return moveOutputs(one.Step.Outputs(), t.Step.Outputs())
}

// moveOutputs has a later turn's files replace an earlier one's.
func moveOutputs(from, to string) error {
	_ = os.Remove(filepath.Join(to, workspace.DataFile))
	return filecopy.MoveInto(from, to)
}
