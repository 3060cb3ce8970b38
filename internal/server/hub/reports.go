package hub

import (
	"context"

	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/wire"
)

// report reads a stored report, as its version has it read. The request holds its memory from then on.
func (h *Hub) report(ctx context.Context, runID string, version model.Version) (*report.Report, error) {
	size, known, err := h.store.ReportSize(ctx, runID)
	if !known {
		size = wire.MaxReportBytes
	}
	if err == nil {
		err = memory.Reserve(ctx, size)
	}
	if err != nil {
		return nil, err
	}
	text, err := h.store.Report(ctx, runID)
	if err != nil {
		return nil, err
	}
	memory.Collect(ctx)
	r, err := report.Parse(text)
	memory.Collect(ctx)
	if err != nil {
		return nil, err
	}
	r.Run.Direction = version.Direction
	if r.Summary.CasesTotal != version.CasesTotal {
		r.Summarize(version.CasesTotal)
	}
	return r, nil
}

// peek is report for one of many, whose memory is free again once use returns. The request must hold none itself.
func (h *Hub) peek(ctx context.Context, runID string, version model.Version, use func(*report.Report)) error {
	ctx, hold := h.Memory.Hold(ctx)
	defer hold.Release()
	r, err := h.report(ctx, runID, version)
	if err == nil {
		use(r)
	}
	return err
}

// versionFor is the version by which a row's reports are read. A run on site has all of its cases, which need not be the public ones.
func versionFor(row model.Entry) model.Version {
	if row.Kind.IsRunOnSite() {
		row.Version.CasesTotal = 0
	}
	return row.Version
}
