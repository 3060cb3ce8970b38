package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"trapstreet/internal/base/words"
)

// The ways in which a turn ends early, with what there is of an answer.
var (
	ErrRefused   = errors.New("the agent refused")
	ErrCutOff    = errors.New("the answer was cut off at the output limit")
	ErrTurnLimit = errors.New("the agent reached its limit of turns")
)

// Opening is what a session is opened with.
type Opening struct {
	Dir string
	// AuthMethod and Meta, which is JSON, may be empty.
	AuthMethod, Meta string
}

// Open shakes hands and opens the session.
func (c *Client) Open(ctx context.Context, o Opening) error {
	hello, err := call[sdk.InitializeResponse](ctx, c, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return fmt.Errorf("the agent speaks version %d of the protocol, and tp version %d\nuse another release of the agent",
			hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	if o.AuthMethod != "" {
		request := sdk.AuthenticateRequest{MethodId: sdk.AuthMethodId(o.AuthMethod)}
		if _, err := call[json.RawMessage](ctx, c, sdk.AgentMethodAuthenticate, request); err != nil {
			return err
		}
	}
	request := sdk.NewSessionRequest{Cwd: o.Dir, McpServers: []sdk.McpServer{}}
	_ = json.Unmarshal([]byte(o.Meta), &request.Meta)
	session, err := call[sdk.NewSessionResponse](ctx, c, sdk.AgentMethodSessionNew, request)
	if err == nil && session.SessionId == "" {
		err = errors.New("the agent opened a session without an id")
	}
	c.session = session.SessionId
	c.options = optionsOf(session.ConfigOptions)
	return err
}

// Ask returns the agent's last message. With an error it returns one only if that is part of an answer.
func (c *Client) Ask(ctx context.Context, question string) (string, error) {
	request := sdk.PromptRequest{SessionId: c.session, Prompt: []sdk.ContentBlock{sdk.TextBlock(question)}}
	reply, err := call[sdk.PromptResponse](ctx, c, sdk.AgentMethodSessionPrompt, request)
	c.mu.Lock()
	said := c.answer.text.String()
	c.mu.Unlock()
	switch {
	case err != nil && ctx.Err() != nil:
		go func() { // which waits for as long as the agent does not read
			_ = c.conn.SendNotification(context.WithoutCancel(ctx), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: c.session})
		}()
		return said, err
	case err != nil:
	case reply.StopReason == sdk.StopReasonRefusal:
		return said, ErrRefused
	case reply.StopReason == sdk.StopReasonMaxTokens:
		return said, ErrCutOff
	case reply.StopReason == sdk.StopReasonMaxTurnRequests:
		return said, ErrTurnLimit
	case reply.StopReason != sdk.StopReasonEndTurn:
		err = fmt.Errorf("the agent stopped with the reason %q", reply.StopReason)
	case usedNoModel(reply):
		err = errors.New("the agent says that no model answered\ncheck its key and the model's name")
	default:
		return said, nil
	}
	if strings.TrimSpace(said) != "" {
		c.note("said: %s", words.Short(said, longestNote))
	}
	return "", err
}

// usedNoModel recognises an agent that ends its turn as usual, with a provider's error as its message.
func usedNoModel(reply sdk.PromptResponse) bool {
	if u := reply.Usage; u != nil {
		return u.TotalTokens+u.InputTokens+u.OutputTokens == 0
	}
	models := gjson.GetBytes(reply.Meta["quota"], "model_usage")
	return models.IsArray() && len(models.Array()) == 0
}
