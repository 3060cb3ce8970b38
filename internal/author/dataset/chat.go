package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/config"
)

// roles has the names that OpenAI's and ShareGPT's files give each side.
var roles = map[string]string{
	"system": config.System, "developer": config.System,
	"user": config.User, "human": config.User,
	"assistant": config.Assistant, "gpt": config.Assistant, "model": config.Assistant,
}

func isChat(c *column) bool { return c.chats > 0 && c.chats == c.structures }

func (c cell) isChat() bool {
	for item := range c.structure().Items() {
		return roleOf(cellOf(item)) != "" && (item.Get("content") != nil || item.Get("value") != nil)
	}
	return false
}

func roleOf(message cell) string {
	return roles[strings.ToLower(message.part("role").text+message.part("from").text)]
}

// chatIn reads a list of messages. A text is one message of the user's.
func chatIn(content cell) (messages []config.Message, err error) {
	if !content.isChat() {
		return []config.Message{{Role: config.User, Content: content.lines()}}, nil
	}
	for i, item := range content.items() {
		said := item.part("content")
		text, isText := said.lines()+item.part("value").lines(), true
		if parts := said.items(); !said.isSpelled() {
			texts := said.part("text").items()
			text, isText = strings.Join(textsOf(texts), "\n"), len(texts) == len(parts) && len(texts) > 0
		}
		if !isText || roleOf(item) == "" || !item.part("tool_calls").isBlank() {
			return nil, fmt.Errorf("message %d is not a text of the system, the user or the assistant\nremove the row, as a case cannot hold pictures or calls of tools", i+1)
		}
		messages = append(messages, config.Message{Role: roleOf(item), Content: text})
	}
	return messages, nil
}

// chat returns the column of messages that is the question, or nil.
func (l *layout) chat() *column {
	if len(l.inputs) == 1 && isChat(l.inputs[0]) {
		return l.inputs[0]
	}
	return nil
}

// expectedMessage is the place of the message that is the answer, if one is.
func (l *layout) expectedMessage() (place int, isOne bool) {
	if l.chat() == nil || len(l.expected) == 0 || !l.expected[0].within(l.chat()) {
		return 0, false
	}
	index, _, _ := strings.Cut(strings.TrimPrefix(l.expected[0].name, l.chat().name+"."), ".")
	place, err := strconv.Atoi(index)
	return place, err == nil
}

// splitChat returns the messages that a solution is to answer, and the reply if that is the expected one. It never shows a later one.
func (l *layout) splitChat(r row) (asked []config.Message, reply string, err error) {
	asked, err = chatIn(r.get(l.chat().name))
	if err != nil {
		return nil, "", err
	}
	if place, isOne := l.expectedMessage(); isOne {
		if place < 0 {
			place += len(asked)
		}
		if place < 0 || place >= len(asked) || asked[place].Role != config.Assistant {
			return nil, "", fmt.Errorf("%s is no reply of the assistant's\nadd one, or name the answer's column with --expected", l.expected[0].name)
		}
		asked, reply = asked[:place], strings.TrimSpace(asked[place].Content)
	}
	for len(asked) > 0 && asked[len(asked)-1].Role == config.Assistant {
		asked = asked[:len(asked)-1]
	}
	if !slices.ContainsFunc(asked, func(m config.Message) bool { return strings.TrimSpace(m.Content) != "" }) {
		return nil, "", errors.New("no message asks anything\nadd one, or remove the row")
	}
	if asked[len(asked)-1].Role != config.User { // such files put the question into the system's message
		asked[len(asked)-1].Role = config.User
	}
	return asked, reply, nil
}

// asText is for a solution that reads only question.txt.
func asText(messages []config.Message) string {
	if len(messages) == 1 {
		return messages[0].Content
	}
	parts := make([]string, len(messages))
	for i, m := range messages {
		parts[i] = m.Role + ": " + m.Content
	}
	return strings.Join(parts, "\n\n")
}
