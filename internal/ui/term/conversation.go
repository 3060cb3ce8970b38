package term

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report/atif"
	"trapstreet/internal/ui"
	"trapstreet/internal/workspace"
)

// How much of a conversation is shown until it is unfolded.
const (
	foldedLines             = 6
	firstSteps, lastSteps   = 10, 20
	foldedConversations     = 5
	bytesPerLine, textInset = 1000, "    "
)

// folding shows conversations, and notes whether it left anything out.
type folding struct {
	*Printer
	full, folded bool
}

func (f *folding) conversations(whose string, step workspace.Step) {
	trajectory, err := workspace.ReadTrajectory(step.Trajectory())
	if err != nil {
		f.section(whose+"conversation", err.Error())
	}
	all := trajectory.Conversations()
	for i, each := range all {
		if !f.full && i >= foldedConversations && each != trajectory {
			f.folded = true
			continue
		}
		f.line("\n%s", f.paint(ui.Bold, whose+ui.ConversationTitle(i, len(all))))
		for n, s := range each.Steps {
			switch hidden := len(each.Steps) - firstSteps - lastSteps; {
			case f.full || n < firstSteps || n >= firstSteps+hidden:
				f.step(s)
			case n == firstSteps:
				f.fold("  ", words.Count(hidden, "more step"))
			}
		}
	}
}

func (f *folding) fold(indent, what string) {
	f.folded = true
	f.line("%s%s", indent, f.paint(ui.Faint, "… "+what))
}

func (f *folding) step(s atif.Step) {
	heading := []string{f.paint(ui.Bold, ui.Clip(ui.Speaker(s), f.width/2))}
	for _, fact := range ui.StepFacts(s) {
		heading = append(heading, f.paint(ui.Faint, fact))
	}
	f.flow("  ", " · ", heading...)
	if s.Reasoning != "" {
		f.text("", ui.Faint, "thinking: "+s.Reasoning)
	}
	f.text("", ui.Plain, s.Message)
	for _, call := range s.ToolCalls {
		f.text("→ ", ui.Green, call.Name+" "+string(call.Arguments))
		for _, result := range s.Results() {
			if result.CallID == call.ID {
				f.text("← ", ui.Plain, cmp.Or(result.Content, "(nothing)"))
			}
		}
	}
	for _, result := range s.Results() {
		if result.CallID == "" {
			f.text("← ", ui.Plain, result.Content)
		}
	}
	f.text("! ", ui.Yellow, s.Extra.Trouble)
}

// text is set further in than a heading, so that nothing which a model wrote can pass for one.
func (f *folding) text(mark string, style ui.Style, text string) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	shown := 0
	gap := strings.Repeat(" ", ansi.StringWidth(mark))
	for rest := text; rest != ""; {
		line, after, _ := strings.Cut(rest, "\n")
		if !f.full {
			line = words.Short(line, foldedLines*bytesPerLine)
		}
		for part := range strings.SplitSeq(ansi.Wrap(ui.Safe(line), max(f.width-len(textInset+gap), 10), ""), "\n") {
			shown++
			if !f.full && shown > foldedLines {
				f.fold(textInset+gap, words.Count(len([]rune(text)), "character")+" in all")
				return
			}
			f.line("%s%s", textInset, f.paint(style, mark+part))
			mark = gap
		}
		rest = after
	}
}
