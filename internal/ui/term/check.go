package term

import (
	"fmt"
	"strings"

	"trapstreet/internal/author/check"
	"trapstreet/internal/base/words"
	"trapstreet/internal/model"
	"trapstreet/internal/ui"
)

// Checked shows what a check found, the errors first.
func (p *Printer) Checked(c *check.Checked) {
	counts := map[string]int{}
	for _, severity := range []string{check.Error, check.Warning} {
		for _, finding := range c.Findings {
			if finding.Severity == severity {
				counts[severity]++
				p.Finding(finding.Finding)
			}
		}
	}
	sign := p.paint(ui.Green, "✓")
	if !c.OK {
		sign = p.paint(ui.Red, "✗")
	}
	p.line("%s %s, %s in %s; the judge was tried on %d", sign, words.Count(counts[check.Error], "error"),
		words.Count(counts[check.Warning], "warning"), words.Count(c.Cases, "case"), c.Tried)
	if c.Interval != nil {
		p.wrapped("  ", ui.Plain, fmt.Sprintf("With half of the cases right, the 95%% interval would be %s. "+
			"Four times the cases make it about half as wide.", words.Interval(*c.Interval)))
	}
}

// Finding shows one thing that a check found.
func (p *Printer) Finding(finding model.Finding) {
	sign := p.paint(ui.Yellow, "! warning")
	if finding.Severity == check.Error {
		sign = p.paint(ui.Red, "✗ error")
	}
	p.line("%s %s", sign, p.paint(ui.Faint, ui.Safe(finding.Code)))
	p.wrapped("  ", ui.Plain, ui.Safe(strings.ReplaceAll(finding.Message, "\n", "; ")))
	p.wrapped("  ", ui.Faint, ui.Safe("→ "+strings.ReplaceAll(finding.Remedy, "\n", "; ")))
	p.line("")
}
