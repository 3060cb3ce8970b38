package client

import (
	"cmp"
	"context"
	"maps"

	"trapstreet/internal/base/httpretry"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

const longestLabel = 120

// contextOf describes a run, and tells nothing of its cases.
func (c *Client) contextOf(run workspace.FinishedRun) (jsonval.Value, error) {
	r := run.Report
	said := model.Context{SchemaVersion: model.ContextVersion, Source: "tp", Collector: "tp/" + c.Version, Machine: r.Machine}
	said.Identity.Name = words.Short(run.Title(), longestLabel)
	said.Identity.Launcher = model.Named{Name: "tp", Version: c.Version}
	for _, name := range r.Profile.Framework {
		said.Identity.Framework = append(said.Identity.Framework, model.Named{Name: name})
	}
	for _, name := range r.Models() {
		said.Model.Declared = append(said.Model.Declared, model.NamedModel{Model: name, Role: "solver", Source: "tp"})
	}
	said.Code.Solution, said.Code.Task = withoutNames(r.Provenance.Solution), withoutNames(r.Provenance.Task)
	said.Code.TrapVersion = c.Version
	text := jsonval.Of(said)
	return text, c.secretsOf(run).checkIn(redact.Answer, "the run's description", text.Unescaped())
}

// withoutNames leaves out why an origin is not anchored, as that may name a case's files.
func withoutNames(o report.Origin) report.Origin {
	if !o.Anchored() {
		return report.Origin{Issue: "not in a pushed commit"}
	}
	return report.Origin{Repo: o.Repo, Commit: o.Commit, Subdirectory: o.Subdirectory}
}

// describe fails only where another attempt may help. A run loses nothing that counts with its description.
func (c *Client) describe(ctx context.Context, id string, run workspace.FinishedRun) error {
	text, err := c.contextOf(run)
	if err == nil {
		_, err = persist[jsonval.Value](ctx, c, runPath(id, "/context"), text)
	}
	if httpretry.MayPass(err) {
		return err
	}
	return nil
}

// provenanceWithCard adds the card of a solution that is a shape or a variant, unless it has one.
func provenanceWithCard(run workspace.FinishedRun) report.Provenance {
	provenance, variant := run.Report.Provenance, run.Report.Run.Variant
	header, _ := run.Header()
	labels := header.Card
	if provenance.Solution.Card != "" || labels.Shape == "" && len(variant) == 0 {
		return provenance
	}
	options := map[string]string{}
	maps.Copy(options, labels.Options)
	maps.Copy(options, variant)
	labels.Shape, labels.Options = cmp.Or(labels.Shape, "cmd"), options
	labels.Name = words.Short(run.Title(), longestLabel)
	provenance.Solution = provenance.Solution.WithCard(labels)
	return provenance
}
