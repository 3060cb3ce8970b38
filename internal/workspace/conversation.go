package workspace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
)

// The files among a solution's outputs that have a meaning. As outputs, they go wherever the answer does.
const (
	// DataFile is an object with what a solution returns besides its answer.
	DataFile = "data.json"
	// ConversationFile is a list of Said.
	ConversationFile = "conversation.json"
)

// Said is one message of a conversation that a solution has held.
type Said struct {
	config.Message
	// Turn numbers the solution's own replies, from 1. The rest is about those too.
	Turn    int           `json:"turn,omitempty"`
	Seconds float64       `json:"seconds,omitempty"`
	Data    jsonval.Value `json:"data,omitempty"`
}

const maxOutputJSON = 64 << 20

// Data returns the solution's DataFile, or nil.
func (s Step) Data() (jsonval.Value, error) {
	text := Head(filepath.Join(s.Outputs(), DataFile), maxOutputJSON)
	if text.Size == 0 {
		return nil, nil
	}
	data, err := jsonval.Clean([]byte(text.Text), jsonval.MaxDepth)
	if err != nil {
		return nil, fmt.Errorf("the solution's %s is not JSON: %w", DataFile, err)
	}
	return data, nil
}

// Conversation returns the solution's ConversationFile, or nil where that cannot be read.
func (s Step) Conversation() (said []Said) {
	if json.Unmarshal([]byte(Head(filepath.Join(s.Outputs(), ConversationFile), maxOutputJSON).Text), &said) != nil {
		return nil
	}
	return said
}

// WriteOutput puts a JSON value in a folder of outputs.
func WriteOutput(outputs, name string, value any) error {
	path := filepath.Join(outputs, name)
	_ = os.Remove(path) // which the solution may have made a link
	return os.WriteFile(path, []byte(jsonval.Of(value).Indented()+"\n"), 0o666)
}

// Messages leaves only who said what.
func Messages(said []Said) []config.Message {
	messages := make([]config.Message, len(said))
	for i, each := range said {
		messages[i] = each.Message
	}
	return messages
}
