package workspace

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report/atif"
)

// WriteTranscript makes a conversation the step's trajectory. Any that the proxy has recorded are then those which the solution held
// with models of its own, unless it has only passed the conversation on.
func (s Step) WriteTranscript(said []Said, program string) error {
	recorded, err := ReadTrajectory(s.Trajectory())
	if err != nil || len(said) == 0 || isPassedOn(recorded, said) {
		return err
	}
	whole := &atif.Trajectory{SchemaVersion: atif.Version, Agent: atif.Program{Name: program, Version: "unknown"}}
	for i, each := range said {
		step := atif.Step{ID: i + 1, Source: each.Role, Message: each.Content, Extra: atif.Extra{Duration: each.Seconds}}
		if each.Role == config.Assistant {
			step.Source, step.Copied = atif.Agent, each.Turn == 0
		}
		whole.Steps = append(whole.Steps, step)
	}
	whole.Others = recorded.Conversations()
	for i, other := range whole.Others {
		whole.SessionID = other.SessionID
		other.ID = strconv.Itoa(i + 1)
		other.Others = nil
	}
	return os.WriteFile(s.Trajectory(), append(jsonval.Of(whole), '\n'), 0o666)
}

func isPassedOn(recorded *atif.Trajectory, said []Said) bool {
	if recorded == nil || len(recorded.Others) > 0 {
		return false
	}
	steps := slices.DeleteFunc(slices.Clone(recorded.Steps), func(step atif.Step) bool { return step.Source == atif.System })
	said = slices.DeleteFunc(slices.Clone(said), func(each Said) bool { return each.Role == config.System })
	return slices.EqualFunc(steps, said, func(step atif.Step, each Said) bool {
		return strings.TrimSpace(step.Message) == strings.TrimSpace(each.Content)
	})
}
