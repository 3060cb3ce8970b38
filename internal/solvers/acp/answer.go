package acp

import (
	"strings"

	sdk "github.com/coder/acp-go-sdk"
)

// answer is the agent's last message, without the "let me look first" of earlier ones. A message ends
// when the id changes or, for an agent that sends no ids, at a tool call.
type answer struct {
	text strings.Builder
	// id is that of the message, and interrupted is set from a tool call until the next chunk.
	id          sdk.MessageId
	interrupted bool
}

// add takes a chunk, and returns the message that it ends, if any.
func (a *answer) add(id *sdk.MessageId, text string) (ended string) {
	switch {
	case id != nil && *id != a.id:
		ended = a.begin(*id)
	case id == nil && a.interrupted:
		ended = a.begin("")
	}
	a.interrupted = false
	a.text.WriteString(text)
	return ended
}

// toolCall returns the message that a tool call ends, if any.
func (a *answer) toolCall() (ended string) {
	a.interrupted = true
	if a.id == "" {
		return a.begin("")
	}
	return ""
}

func (a *answer) begin(id sdk.MessageId) (ended string) {
	ended, a.id = a.text.String(), id
	a.text.Reset()
	return ended
}
