package model

import (
	"cmp"
	"encoding/json"
	"slices"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// ContextVersion is that of the only schema there is.
const ContextVersion = 1

// Context is a client's description of a run, as far as tp writes and shows it. It is never part of a score.
type Context struct {
	SchemaVersion int    `json:"schema_version"`
	Source        string `json:"source" doc:"Who is describing it"`
	Collector     string `json:"collector,omitempty"`
	Identity      struct {
		Name      string  `json:"name,omitempty"`
		Agent     Named   `json:"agent,omitzero" required:"false"`
		Launcher  Named   `json:"launcher,omitzero" required:"false"`
		Framework []Named `json:"framework,omitempty"`
	} `json:"identity,omitzero" required:"false"`
	Model struct {
		Declared []NamedModel `json:"declared,omitempty"`
		// Config has the options of the solution's card.
		Config report.Variant `json:"config,omitempty"`
	} `json:"model,omitzero" required:"false"`
	Machine *report.Machine `json:"environment,omitempty"`
	Code    struct {
		Solution    report.Origin `json:"solution"`
		Task        report.Origin `json:"task"`
		TrapVersion string        `json:"trap_version,omitempty"`
	} `json:"reproducibility,omitzero" required:"false"`
	Usage struct {
		ByModel []NamedModel `json:"by_model,omitempty"`
	} `json:"usage,omitzero" required:"false"`
}

// Named is a program.
type Named struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

// NamedModel is a model, with who says that it was used.
type NamedModel struct {
	Model  string `json:"model"`
	Role   string `json:"role,omitempty"`
	Source string `json:"source,omitempty"`
}

// ReadContext takes what has the shape that it knows, and passes over the rest.
func ReadContext(text jsonval.Value) (c Context) {
	_ = json.Unmarshal(text, &c)
	if c.Machine != nil && *c.Machine == (report.Machine{}) { // as for a group that says only that it is turned off
		c.Machine = nil
	}
	return c
}

// Name is the solution's, or else that of the agent.
func (c Context) Name() string { return cmp.Or(c.Identity.Name, c.Identity.Agent.Name) }

// Profile has the models that were declared, or else those that were used.
func (c Context) Profile() (p report.Profile) {
	models := c.Model.Declared
	if len(models) == 0 {
		models = c.Usage.ByModel
	}
	for _, each := range models {
		if each.Model != "" && !slices.Contains(p.Model, each.Model) {
			p.Model = append(p.Model, each.Model)
		}
	}
	for _, each := range c.Identity.Framework {
		p.Framework = append(p.Framework, each.Name)
	}
	return p
}
