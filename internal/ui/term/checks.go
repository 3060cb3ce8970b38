package term

import (
	"fmt"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/ui"
)

// checks gives each a line, and its reason below that.
func (p *Printer) checks(checks []report.Check) {
	p.line("\n%s", p.paint(ui.Bold, "checks"))
	for _, check := range checks {
		mark := ui.Mark(check.Outcome())
		p.line("  %s %s", p.paint(mark.Style, mark.Text), ui.Clip(check.Title(), p.width-4))
		if check.Reason != "" {
			p.wrapped("    ", ui.Faint, ui.Safe(strings.Join(strings.Fields(check.Reason), " ")))
		}
	}
}

// mostFailedChecks are listed for one case in a table.
const mostFailedChecks = 5

// reasons explains a case in a line, or in one for each check that it failed.
func reasons(run ui.StoredRun, c report.CaseResult) (lines []string) {
	for _, check := range c.Feedback().Checks {
		if !check.Pass {
			lines = append(lines, fmt.Sprintf("%s: %s", ui.Clip(check.Title(), 32), check.Reason))
		}
	}
	switch more := len(lines) - mostFailedChecks; {
	case lines == nil || c.HasTrouble() || c.Unanswered != "":
		return []string{ui.Explain(run.RunDir, c)}
	case more > 1:
		return append(lines[:mostFailedChecks], "and "+words.Count(more, "more check"))
	default:
		return lines
	}
}
