package render

import (
	"fmt"

	"trapstreet/internal/author"
	"trapstreet/internal/words"
)

// Checked shows what a check found, the errors first.
func (p *Printer) Checked(c *author.Checked) {
	counts := map[string]int{}
	for _, severity := range []string{author.Error, author.Warning} {
		sign := map[string]string{author.Error: p.paint(red, "✗ error"), author.Warning: p.paint(yellow, "! warning")}[severity]
		for _, finding := range c.Findings {
			if finding.Severity == severity {
				counts[severity]++
				p.line("%s %s", sign, p.paint(faint, finding.Code))
				p.wrapped("  ", plain, Safe(finding.Message))
				p.wrapped("  ", faint, Safe("→ "+finding.Remedy))
				p.line("")
			}
		}
	}
	sign := map[bool]string{true: p.paint(green, "✓"), false: p.paint(red, "✗")}[c.OK]
	p.line("%s %s, %s in %s; the judge was tried on %d", sign, words.Count(counts[author.Error], "error"),
		words.Count(counts[author.Warning], "warning"), words.Count(c.Cases, "case"), c.Tried)
	if c.Interval != nil {
		p.wrapped("  ", plain, fmt.Sprintf("With half of the cases right, the 95%% interval would be %s. "+
			"Four times the cases make it about half as wide.", words.Interval(*c.Interval)))
	}
}
