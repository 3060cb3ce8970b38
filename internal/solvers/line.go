package solvers

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/workspace"
)

// line is what a persistent program reads for a case, or for a turn of one.
type line struct {
	// ID comes back in the reply, which tells that from all else that the program prints.
	ID         string           `json:"id"`
	Input      string           `json:"input"`
	Messages   []config.Message `json:"messages"`
	Vars       jsonval.Value    `json:"vars"`
	SessionID  string           `json:"session_id"`
	InputsDir  string           `json:"inputs_dir"`
	OutputsDir string           `json:"outputs_dir"`
	Repeat     int              `json:"repeat"`
	// IsProbe asks a function's host only whether it has loaded.
	IsProbe bool `json:"probe,omitempty"`
}

func newLine(messages []config.Message, c Case) line {
	l := line{
		ID: rand.Text()[:12], Input: lastText(messages), Messages: append([]config.Message{}, messages...), Vars: jsonval.Value(c.Inputs.Vars()),
		InputsDir: c.Inputs.Dir, OutputsDir: c.Outputs,
	}
	if len(l.Vars) == 0 {
		l.Vars = jsonval.Value("{}")
	}
	if last := len(l.Messages) - 1; last >= 0 {
		l.Messages[last].Content = l.Input
	}
	if c.session != nil {
		l.SessionID = c.session.id
	}
	l.Repeat, _ = strconv.Atoi(c.Getenv(env.RepeatVar))
	return l
}

var errNoID = errors.New(`the program printed an answer without the line's id` + "\n" + `reply with, for example: {"id": request["id"], "answer": "…"}`)

// replyIn finds the reply with an id in a line, which may begin with something that was printed without a line end. It is nil for a log.
func replyIn(text []byte, id string) (jsonval.Value, error) {
	if !bytes.Contains(text, []byte(id)) {
		if logged, _ := jsonval.Clean(text, jsonval.MaxDepth); logged.Get("answer") != nil && logged.Get("id") == nil {
			return nil, errNoID
		}
		return nil, nil
	}
	const mostTries = 20
	for range mostTries {
		start := bytes.IndexByte(text, '{')
		if start < 0 {
			break
		}
		// A program may log the line that it has read.
		if reply, _ := jsonval.Clean(text[start:], jsonval.MaxDepth); reply.Get("id").Text() == id && (reply.Get("answer") != nil || reply.Get("session_id") == nil || reply.Get("error") != nil) {
			return reply, nil
		}
		text = text[start+1:]
	}
	return nil, nil
}

// deliver leaves a reply as a program that was started for the case would, and returns its exit code.
func deliver(reply jsonval.Value, outputs string, stdout, stderr io.Writer) (exitCode int) {
	if failure := reply.Get("error"); !failure.IsNull() {
		_, _ = fmt.Fprintln(stderr, strings.TrimRight(failure.Text(), "\n"))
		return 1
	}
	if reply.Get("answer").IsNull() {
		tell(stderr, errors.New(`the reply has neither "answer" nor "error"`))
		return 1
	}
	data := maps.Collect(reply.Members())
	for _, key := range []string{"id", "answer", "error"} {
		delete(data, key)
	}
	_, err := fmt.Fprintln(stdout, reply.Get("answer").Text())
	if len(data) > 0 && err == nil {
		err = workspace.WriteOutput(outputs, workspace.DataFile, data)
	}
	if err != nil {
		tell(stderr, err)
		return 1
	}
	return 0
}

// lastLines is the end of a log, where a program says why it failed.
func lastLines(log string) string {
	const most = 12
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return words.Short(strings.Join(lines[max(len(lines)-most, 0):], "\n"), 2000)
}
