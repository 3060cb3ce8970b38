package judges

import (
	"errors"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/workspace"
)

// A judging model is shown longestOutline characters of a conversation, shared out among its texts.
const longestOutline = 300_000

// conversation is nil for a solution that called no model. Calls that were not recorded are no fault of the solution's.
func (c Input) conversation() (*atif.Trajectory, error) {
	if c.Trajectory == "" && c.Called && !paths.Exists(workspace.Step(filepath.Dir(c.Stdout)).Calls()) {
		return nil, errors.New("the solution's calls have no transcript\nrun it again without --no-transcripts")
	}
	return workspace.ReadTrajectory(c.Trajectory)
}

// outline is a conversation as a judging model sees it: without reasoning, and with long texts cut.
func outline(t *atif.Trajectory) (steps []map[string]any) {
	texts := 1
	for _, each := range t.Conversations() {
		for _, step := range each.Steps {
			texts += 1 + len(step.ToolCalls) + len(step.Results())
		}
	}
	cut := func(text string) string { return words.Short(strings.TrimSpace(text), max(longestOutline/texts, 200)) }
	for i, each := range t.Conversations() {
		for _, step := range each.Steps {
			if step.Extra.Discarded {
				continue
			}
			shown := map[string]any{"conversation": i + 1, "from": step.Source, "message": cut(step.Message)}
			if step.Source == atif.Agent {
				shown["message"] = cut(llm.WithoutReasoning(step.Message))
			}
			var calls []map[string]any
			for _, call := range step.ToolCalls {
				shownCall := map[string]any{"tool": call.Name, "arguments": call.Arguments}
				if short := cut(string(call.Arguments)); short != string(call.Arguments) {
					shownCall["arguments"] = jsonval.Of(short)
				}
				for _, result := range step.Results() {
					if result.CallID == call.ID {
						shownCall["result"] = cut(result.Content)
					}
				}
				calls = append(calls, shownCall)
			}
			if calls != nil {
				shown["tool_calls"] = calls
			}
			steps = append(steps, shown)
		}
	}
	return steps
}
