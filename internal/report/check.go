package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"trapstreet/internal/base/jsonval"
)

// Check is how one of a case's checks went. A judge lists them under "checks".
type Check struct {
	Name string `json:"name"`
	// Turn numbers the reply that it is about, in a conversation.
	Turn   int    `json:"turn,omitempty"`
	Pass   bool   `json:"pass"`
	Reason string `json:"reason,omitempty"`
	Doubt  Doubt  `json:"doubt,omitempty"`
}

// Title is the name, after any turn.
func (c Check) Title() string {
	if c.Turn > 0 {
		return fmt.Sprintf("turn %d · %s", c.Turn, c.Name)
	}
	return c.Name
}

// Outcome is Passed or Failed.
func (c Check) Outcome() Outcome {
	if c.Pass {
		return Passed
	}
	return Failed
}

// mostChecks bounds what is read of a report that anyone may have sent.
const mostChecks = 5000

// checksIn is nil where a judge of a task's own uses the key for something else.
func checksIn(metrics jsonval.Value) (checks []Check) {
	list := metrics.Get("checks")
	if list.Len() == 0 || list.Len() > mostChecks {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(list))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&checks) != nil || slices.ContainsFunc(checks, func(c Check) bool { return c.Name == "" }) {
		return nil
	}
	return checks
}
