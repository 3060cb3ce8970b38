// Package acp asks an agent one question over the Agent Client Protocol.
//
// The client offers neither files nor a terminal, so the agent works with its own tools, and all that
// it can ask for is permission. The package knows nothing of processes, or of any one agent.
package acp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/words"
)

const (
	longestMessage = 64 << 20
	longestNote    = 500
	// lastReplyGrace lets the SDK deliver a reply that came just before the end, which it would otherwise drop.
	lastReplyGrace = 500 * time.Millisecond
)

// Client is one connection to an agent, with at most one session.
type Client struct {
	conn    *sdk.Connection
	session sdk.SessionId
	options []Option
	log     io.Writer

	mu     sync.Mutex
	answer answer
	// broken says why the agent's output ended.
	broken error
}

// Connect talks to an agent through its stdin and stdout. All that is not the answer goes to the log.
func Connect(stdin io.Writer, stdout io.Reader, log io.Writer) *Client {
	c := &Client{log: log}
	passed, pass := io.Pipe()
	c.conn = sdk.NewConnection(c.handle, forgiving{stdin}, passed)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	go func() {
		err := c.read(stdout, pass)
		time.Sleep(lastReplyGrace)
		c.mu.Lock()
		c.broken = err
		c.mu.Unlock()
		_ = pass.Close()
	}()
	return c
}

// forgiving hides a broken pipe. The agent's last words and its exit say more than that.
type forgiving struct{ io.Writer }

func (f forgiving) Write(text []byte) (int, error) {
	_, _ = f.Writer.Write(text)
	return len(text), nil
}

// ErrEnded is the error for an agent that closed its output while it owed a reply.
var ErrEnded = errors.New("the agent ended")

// read passes requests and replies on to the SDK, and takes notifications itself. The SDK would skip a
// line that is not JSON-RPC, and hang up on an agent that gets 1,024 notifications ahead of it.
func (c *Client) read(stdout io.Reader, pass io.Writer) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, longestMessage)
	for hasSpoken := false; lines.Scan(); {
		line := bytes.TrimSpace(lines.Bytes())
		isMessage := json.Valid(line) && gjson.GetBytes(line, "jsonrpc").Str == "2.0"
		switch {
		case len(line) == 0:
		case !isMessage && !hasSpoken:
			return fmt.Errorf("the agent printed something other than JSON-RPC: %q\n"+
				"start it in its ACP mode, and have it log to stderr", words.Short(string(line), 200))
		case !isMessage: // a tool of the agent's may share its stdout
			c.note("not JSON-RPC, and skipped: %q", words.Short(string(line), 200))
		case gjson.GetBytes(line, "id").Exists():
			if _, err := fmt.Fprintf(pass, "%s\n", line); err != nil {
				return err
			}
		case gjson.GetBytes(line, "method").Str == sdk.ClientMethodSessionUpdate:
			c.update(gjson.GetBytes(line, "params.update").Raw)
		}
		hasSpoken = hasSpoken || isMessage
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the agent printed a line of more than %d MiB", longestMessage>>20)
	}
	return ErrEnded
}

func (c *Client) note(format string, args ...any) { _, _ = fmt.Fprintf(c.log, format+"\n", args...) }

func (c *Client) update(text string) {
	var update sdk.SessionUpdate
	if json.Unmarshal([]byte(text), &update) != nil { // of a kind that is newer than the SDK
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var ended string
	switch chunk := update.AgentMessageChunk; {
	case chunk != nil && chunk.Content.Text != nil:
		ended = c.answer.add(chunk.MessageId, chunk.Content.Text.Text)
	case update.ToolCall != nil, update.ToolCallUpdate != nil:
		ended = c.answer.toolCall()
	}
	if ended != "" {
		c.note("said: %s", words.Short(ended, longestNote))
	}
	if update.ToolCall != nil {
		c.note("tool: %s", words.Short(update.ToolCall.Title, longestNote))
	} else if update.ToolCallUpdate != nil && gjson.Get(text, "status").Str == string(sdk.ToolCallStatusFailed) {
		c.note("the tool failed")
	}
}

// handle grants a permission for one call where it can, as a grant for always could outlast the case.
func (c *Client) handle(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request sdk.RequestPermissionRequest
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	title := words.Short(gjson.GetBytes(params, "toolCall.title").Str, longestNote)
	for _, kind := range []sdk.PermissionOptionKind{sdk.PermissionOptionKindAllowOnce, sdk.PermissionOptionKindAllowAlways, sdk.PermissionOptionKindRejectOnce} {
		if i := slices.IndexFunc(request.Options, func(o sdk.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			c.note("permission, %s: %s", kind, title)
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionId)}, nil
		}
	}
	c.note("permission, cancelled: %s", title)
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

// call sends a request. It returns when the context ends, even if the agent has stopped reading.
func call[Reply any](ctx context.Context, c *Client, method string, params any) (reply Reply, err error) {
	var got json.RawMessage
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = sdk.SendRequest[json.RawMessage](c.conn, context.WithoutCancel(ctx), method, params)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return reply, context.Cause(ctx)
	case err = <-done:
	}
	if err != nil {
		return reply, c.explain(method, err)
	}
	if err := json.Unmarshal(got, &reply); err != nil && len(got) > 0 {
		return reply, fmt.Errorf("the agent's reply to %s does not follow the protocol: %s", method, words.Short(string(got), longestNote))
	}
	return reply, nil
}

func (c *Client) explain(method string, err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch refusal, isRefusal := errors.AsType[*sdk.RequestError](err); {
	case errors.Is(c.broken, ErrEnded):
		return fmt.Errorf("%w before it answered %s", ErrEnded, method)
	case c.broken != nil:
		return c.broken
	case isRefusal:
		return fmt.Errorf("the agent failed at %s: %s", method, words.Short(strings.TrimSpace(refusal.Message+" "+string(refusal.Data)), 2*longestNote))
	default:
		return fmt.Errorf("cannot send %s to the agent: %w", method, err)
	}
}
