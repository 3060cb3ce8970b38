package solvers

import (
	"trapstreet/internal/provider"
	"trapstreet/internal/report"
	"trapstreet/internal/solvers/agents"
)

// CardOf has the labels that the Python tool gives a solution of the same shape. It is empty for any other.
func CardOf(spec Spec) report.CardLabels {
	if shape, hasCard := spec.(interface{ card() report.CardLabels }); hasCard {
		return shape.card()
	}
	return report.CardLabels{}
}

func (*Command) card() report.CardLabels { return report.CardLabels{Shape: "cmd"} }

func (d *Direct) card() report.CardLabels {
	id, _ := provider.Split(d.Model.ID)
	return report.CardLabels{Shape: "model", Model: id}
}

func (a *Agent) card() report.CardLabels {
	labels := report.CardLabels{Shape: "acp", Agent: a.id, Model: a.model, Options: map[string]string{}}
	if known, err := agents.Named(a.id); err == nil {
		labels.Agent = known.Package + "@" + known.Version
	}
	for _, setting := range a.settings {
		labels.Options[setting[0]] = setting[1]
	}
	return labels
}
