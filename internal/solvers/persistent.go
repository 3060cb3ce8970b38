package solvers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// Persistent is a program that is started once for each job, and exchanges a line of JSON for each case.
type Persistent struct{ Program }

// Prepare implements Spec.
func (p Persistent) Prepare(ctx context.Context, s Setting) (Prepared, error) {
	prepared, err := p.Program.Prepare(ctx, s)
	asking := &prompting{options: options{promptFile: cmp.Or(s.Stdin, task.QuestionFile)}, mayAskNothing: true}
	prepared.Solver = newPersistent(s, asking)
	return prepared, err
}

func newPersistent(s Setting, asking *prompting) Solver {
	s.Stdin = ""
	if s.IsConfined {
		return cold{lines{s, asking}}
	}
	return &warm{lines: lines{s, asking}}
}

// lines is what the two ways of running such a program share.
type lines struct {
	Setting
	*prompting
}

// request returns the line for a turn, or else how that has ended.
func (l lines) request(ctx context.Context, turn Turn) (line, *Answer, error) {
	at := turn.Environment.Paths()
	c := Case{Dir: l.Program.Dir, Inputs: turn.Case.Inputs, Outputs: at.Outputs, Getenv: turn.Vars.Get, Stderr: io.Discard, session: turn.session}
	messages, err := l.messages(ctx, c)
	if err != nil {
		failed := &Answer{Result: proc.Result{ExitCode: ExitConfiguration}, Ending: Ending{Unasked: err.Error()}}
		return line{}, failed, cmp.Or(ctx.Err(), turn.Step.NoteFailure(err))
	}
	request := newLine(messages, c)
	request.InputsDir = at.Inputs
	return request, nil, nil
}

// cold starts the program anew for each line, where one case must leave nothing for another to see.
type cold struct{ lines }

func (c cold) Solve(ctx context.Context, turn Turn) (Answer, error) {
	request, failed, err := c.request(ctx, turn)
	if failed != nil {
		return *failed, err
	}
	spec := c.spec(turn)
	spec.Stdin = filepath.Join(turn.TempDir, "line-"+request.ID)
	spec.Stdout = spec.Stdin + "-reply"
	defer os.Remove(spec.Stdin)
	defer os.Remove(spec.Stdout)
	if err := os.WriteFile(spec.Stdin, append(jsonval.Of(request), '\n'), 0o666); err != nil {
		return Answer{}, err
	}
	result, err := turn.Environment.Exec(ctx, spec)
	if err == nil {
		err = turn.Environment.Collect(ctx)
	}
	if err != nil {
		return Answer{}, err
	}
	var stdout bytes.Buffer
	stderr := bytes.NewBufferString(workspace.Head(spec.Stderr, c.MaxOutput).Text)
	code := deliverAmong(workspace.Head(spec.Stdout, c.MaxOutput).Text, request, turn.Step.Outputs(), &stdout, stderr)
	if code == 0 || result.ExitCode == 0 {
		result.ExitCode = code
	}
	result.StdoutBytes = int64(stdout.Len())
	return Answer{Result: result}, errors.Join(os.WriteFile(turn.Step.Stdout(), stdout.Bytes(), 0o666), os.WriteFile(spec.Stderr, stderr.Bytes(), 0o666))
}

// deliverAmong finds the reply in all that a program has printed, and takes the rest for its log.
func deliverAmong(printed string, request line, outputs string, stdout, stderr io.Writer) (code int) {
	code, isAnswered := 1, false
	for text := range strings.Lines(printed) {
		switch reply, err := replyIn([]byte(text), request.ID); {
		case err != nil:
			tell(stderr, err)
		case reply == nil:
			_, _ = io.WriteString(stderr, strings.TrimPrefix(text, "\n"))
		case !isAnswered:
			code, isAnswered = deliver(reply, outputs, stdout, stderr), true
		}
	}
	return code
}
