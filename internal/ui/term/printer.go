// Package term writes results for a person at a terminal, or reading a log. Everything fits the
// width, and text that a program or a stranger wrote cannot steer the terminal.
package term

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/ui"
)

const (
	defaultWidth = 80
	widestUseful = 120
)

// Printer writes to a terminal or a log.
type Printer struct {
	w        io.Writer
	terminal bool
	colour   bool
	width    int

	mu sync.Mutex
	// status is the line that stays at the bottom of a terminal while a run goes on.
	status string
}

// NewPrinter suits its output to where w leads, and honours NO_COLOR.
func NewPrinter(w io.Writer) *Printer {
	p := &Printer{w: w, width: defaultWidth}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		p.terminal = true
		p.colour = os.Getenv("NO_COLOR") == ""
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width >= 20 {
			p.width = min(width, widestUseful)
		}
	}
	return p
}

// AtTerminal reports whether a person is watching.
func (p *Printer) AtTerminal() bool { return p.terminal }

// Export passes on a format that has no escapes of its own: as it is to a file, and made safe at a terminal.
func (p *Printer) Export(write func(io.Writer) error) error {
	if !p.terminal {
		return write(p.w)
	}
	var text strings.Builder
	err := write(&text)
	for line := range strings.Lines(text.String()) {
		p.line("%s", ui.Safe(strings.TrimSuffix(line, "\n")))
	}
	return err
}

func (p *Printer) paint(s ui.Style, text string) string {
	if !p.colour || s == ui.Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// line writes text that is already safe, above the status line if there is one.
func (p *Printer) line(format string, args ...any) {
	text := strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n"
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.status != "" {
		text = clearLine + text + p.status
	}
	_, _ = io.WriteString(p.w, text)
}

const clearLine = "\r\x1b[K"

func (p *Printer) setStatus(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if text != p.status {
		p.status = text
		_, _ = io.WriteString(p.w, clearLine+text)
	}
}

// Say writes a message as it is.
func (p *Printer) Say(text string) { p.message("", ui.Plain, text, "") }

// Note tells what is going on.
func (p *Printer) Note(text string) { p.message("", ui.Faint, text, "  ") }

// Warn tells of something that the run survives.
func (p *Printer) Warn(text string) { p.message(p.paint(ui.Yellow, "warning: "), ui.Plain, text, "  ") }

// Error tells why a command failed.
func (p *Printer) Error(text string) { p.message(p.paint(ui.Red, "error: "), ui.Plain, text, "  ") }

// Ask writes a question and leaves the cursor after it.
func (p *Printer) Ask(question string) {
	_, _ = io.WriteString(p.w, p.paint(ui.Bold, ui.Safe(question))+" ")
}

// message indents the lines after the first, except those that begin a problem of their own.
func (p *Printer) message(label string, s ui.Style, text, indent string) {
	for i, line := range strings.Split(gitsrc.Redact(text), "\n") {
		prefix := indent
		if i == 0 || label != "" && startsProblem(line) {
			prefix = label
		}
		p.line("%s%s", prefix, p.paint(s, ui.Safe(line)))
	}
}

func startsProblem(line string) bool {
	place, _, found := strings.Cut(line, ": ")
	return found && strings.Contains(place, ".yaml:")
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

func padLeft(text string, width int) string {
	return strings.Repeat(" ", max(width-ansi.StringWidth(text), 0)) + text
}

// flow writes parts side by side, on as many lines as they need.
func (p *Printer) flow(indent, gap string, parts ...string) {
	current := ""
	for _, part := range parts {
		switch {
		case part == "":
		case current == "":
			current = part
		case ansi.StringWidth(indent+current+gap+part) > p.width:
			p.line("%s%s", indent, current)
			current = part
		default:
			current += gap + part
		}
	}
	if current != "" {
		p.line("%s%s", indent, current)
	}
}

// wrapped writes safe text within the width.
func (p *Printer) wrapped(indent string, s ui.Style, text string) {
	for line := range strings.SplitSeq(ansi.Wrap(text, max(p.width-len(indent), 10), ""), "\n") {
		p.line("%s%s", indent, p.paint(s, line))
	}
}
