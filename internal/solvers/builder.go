package solvers

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
)

// builder is a warm function that makes a case's messages. Cases take turns with it.
type builder struct {
	mu sync.Mutex
	// program is nil where there is no such function.
	program *env.Program
	worker  *worker
}

func (b *builder) prepare(f function, beside env.Program) (err error) {
	b.program, err = f.host(beside, false)
	return err
}

func (b *builder) start(ctx context.Context) error {
	if b.program == nil {
		return nil
	}
	_, err := b.ask(ctx, line{ID: rand.Text(), IsProbe: true}, io.Discard)
	return err
}

func (b *builder) close() {
	if b.worker != nil {
		b.worker.close()
		b.worker = nil
	}
}

func (b *builder) ask(ctx context.Context, request line, log io.Writer) (reply jsonval.Value, err error) {
	if b.worker == nil {
		if b.worker, err = startWorker(*b.program, b.program.Vars, maxPromptBytes); err != nil {
			return nil, err
		}
	}
	w := b.worker
	w.send(request)
	var said bytes.Buffer
	reply, err = w.receive(ctx, request.ID, io.MultiWriter(log, &said))
	if err != nil {
		b.close()
		return nil, fmt.Errorf("--template-function failed: %w\n%s", err, lastLines(said.String()))
	}
	return reply, nil
}

func (b *builder) build(ctx context.Context, f function, c Case, asked []config.Message) ([]config.Message, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.program == nil { // in a process of its own
		if err := b.prepare(f, env.Program{Dir: c.Dir, Vars: os.Environ()}); err != nil {
			return nil, err
		}
	}
	reply, err := b.ask(ctx, newLine(asked, c), c.Stderr)
	if err != nil {
		return nil, err
	}
	made := reply.Get("answer")
	if failure := reply.Get("error"); !failure.IsNull() {
		return nil, errors.New("--template-function failed: " + lastLines(failure.Text()))
	}
	if made.IsString() {
		return append(slices.Clone(asked[:max(len(asked)-1, 0)]), config.Message{Role: config.User, Content: made.Text()}), nil
	}
	var messages []config.Message
	if err := cmp.Or(json.Unmarshal(made, &messages), checkMessages(messages)); err != nil {
		return nil, fmt.Errorf("--template-function gave neither a text nor messages: %w\n%s", err, messagesExample)
	}
	return messages, nil
}
