package testkit

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strings"

	acp "github.com/coder/acp-go-sdk"
)

// Agent is the main function of an agent on the SDK's own agent side. It takes each line of a question as an order:
//
//	say TEXT        send a chunk, with $model and $effort filled in
//	id ID           give the chunks that follow this message id
//	run COMMAND     ask for permission, and run it as a tool call
//	offer KIND…     ask for permission with these options, and say which was chosen
//	flood           send more notifications at once than the SDK queues
//	print TEXT      write a line that is not JSON-RPC
//	wait            do nothing until the turn is cancelled
//	stop REASON, unused, fail TEXT, crash    end the turn
func Agent() {
	a := &agent{values: map[string]string{"model": "large", "effort": "high", "mode": "auto"}, ready: make(chan struct{})}
	a.conn = acp.NewAgentSideConnection(a, os.Stdout, os.Stdin)
	a.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(a.ready)
	<-a.conn.Done()
}

type agent struct {
	acp.Agent
	conn   *acp.AgentSideConnection
	ready  chan struct{}
	values map[string]string
}

func (a *agent) Initialize(context.Context, acp.InitializeRequest) (acp.InitializeResponse, error) {
	<-a.ready
	return acp.InitializeResponse{ProtocolVersion: acp.ProtocolVersionNumber}, nil
}

func (a *agent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (a *agent) options() (options []acp.SessionConfigOption) {
	for _, line := range []string{"model large small", "effort high low", "mode auto default"} {
		words := strings.Fields(line)
		var values acp.SessionConfigSelectOptionsUngrouped
		for _, value := range words[1:] {
			values = append(values, acp.SessionConfigSelectOption{Name: value, Value: acp.SessionConfigValueId(value)})
		}
		options = append(options, acp.SessionConfigOption{Select: &acp.SessionConfigOptionSelect{
			Id: acp.SessionConfigId(words[0]), Name: words[0], Category: new(acp.SessionConfigOptionCategory(words[0])),
			CurrentValue: acp.SessionConfigValueId(a.values[words[0]]), Options: acp.SessionConfigSelectOptions{Ungrouped: &values},
		}})
	}
	return options
}

func (a *agent) NewSession(context.Context, acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	return acp.NewSessionResponse{SessionId: "s", ConfigOptions: a.options()}, nil
}

func (a *agent) SetSessionConfigOption(_ context.Context, r acp.SetSessionConfigOptionRequest) (acp.SetSessionConfigOptionResponse, error) {
	a.values[string(r.ValueId.ConfigId)] = string(r.ValueId.Value)
	return acp.SetSessionConfigOptionResponse{ConfigOptions: a.options()}, nil
}

func (a *agent) Prompt(ctx context.Context, r acp.PromptRequest) (acp.PromptResponse, error) {
	var id *acp.MessageId
	send := func(update acp.SessionUpdate) {
		_ = a.conn.SessionUpdate(ctx, acp.SessionNotification{SessionId: "s", Update: update})
	}
	say := func(text string) {
		update := acp.UpdateAgentMessageText(text)
		update.AgentMessageChunk.MessageId = id
		send(update)
	}
	for line := range strings.Lines(r.Prompt[0].Text.Text) {
		switch order, rest, _ := strings.Cut(strings.TrimSpace(line), " "); order {
		case "say":
			say(os.Expand(rest, func(name string) string { return a.values[name] }))
		case "id":
			id = new(acp.MessageId(rest))
		case "run":
			send(acp.StartToolCall("t", rest))
			if a.permission(ctx, "allow_always", "allow_once") == "allow_once" {
				_ = exec.Command("sh", "-c", rest).Run()
			}
		case "offer":
			say(a.permission(ctx, strings.Fields(rest)...))
		case "flood":
			for range 5000 {
				say(".")
			}
		case "print":
			_, _ = fmt.Fprintln(os.Stdout, rest)
		case "wait":
			<-ctx.Done()
			_, _ = fmt.Fprintln(os.Stderr, "cancelled")
		case "stop":
			return acp.PromptResponse{StopReason: acp.StopReason(rest)}, nil
		case "unused":
			return acp.PromptResponse{StopReason: acp.StopReasonEndTurn, Usage: &acp.Usage{}}, nil
		case "fail":
			return acp.PromptResponse{}, errors.New(rest)
		case "crash":
			os.Exit(7)
		}
	}
	return acp.PromptResponse{StopReason: acp.StopReasonEndTurn}, nil
}

func (a *agent) permission(ctx context.Context, kinds ...string) string {
	request := acp.RequestPermissionRequest{SessionId: "s", ToolCall: acp.ToolCallUpdate{ToolCallId: "t"}}
	for _, kind := range kinds {
		request.Options = append(request.Options, acp.PermissionOption{Kind: acp.PermissionOptionKind(kind), Name: kind, OptionId: acp.PermissionOptionId(kind)})
	}
	if reply, _ := a.conn.RequestPermission(ctx, request); reply.Outcome.Selected != nil {
		return string(reply.Outcome.Selected.OptionId)
	}
	return "cancelled"
}
