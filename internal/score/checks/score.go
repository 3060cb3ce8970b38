package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/report/describe"
	"trapstreet/internal/workspace"
)

// Metrics is what the checks of a case come to.
type Metrics struct {
	Score  float64 `json:"score"`
	Answer string  `json:"agent_answer"`
	Reason string  `json:"reason"`
	// Doubt is that of a check, where the case could turn on it.
	Doubt report.Doubt `json:"doubt,omitempty"`
	// Scores has the named checks. Of several with one name, the lowest counts.
	Scores map[string]float64 `json:"scores,omitempty"`
	Checks []report.Check     `json:"checks"`
}

const (
	maxAnswerBytes = 16 << 20
	longestShown   = 2000
)

// Score runs all of a case's checks. An error is that of the first which could not run.
func (l *List) Score(ctx context.Context, in Input) (Metrics, error) {
	c := in.Judged.Case
	w := readWork(in)
	m := Metrics{Score: 1, Answer: words.Short(strings.TrimSpace(w.whole.text), longestShown), Scores: map[string]float64{}}
	var reasons []string
	for _, written := range l.of(c) {
		compiled, err := l.compile(ctx, written, c)
		if err != nil {
			return m, err
		}
		line, score, err := compiled.runOn(ctx, in, w, written.Turn)
		if err != nil {
			return m, fmt.Errorf("the check %q (line %d) could not run: %w", line.Title(), written.Pos.Line, err)
		}
		m.Checks = append(m.Checks, line)
		if earlier, has := m.Scores[line.Name]; compiled.isNamed && (!has || score < earlier) {
			m.Scores[line.Name] = score
		}
		if !line.Pass {
			m.Score = 0
			reasons = append(reasons, line.Title()+": "+line.Reason)
		}
	}
	m.Doubt = doubtOf(m.Checks)
	// Those of the case as a whole come after those of its turns.
	slices.SortStableFunc(m.Checks, func(a, b report.Check) int { return cmp.Or(a.Turn, math.MaxInt) - cmp.Or(b.Turn, math.MaxInt) })
	m.Reason = cmp.Or(w.fault, words.Short(strings.Join(reasons, "\n"), longestShown), "every check passes")
	return m, nil
}

// doubtOf is empty when a check has failed for certain.
func doubtOf(lines []report.Check) (doubt report.Doubt) {
	for _, line := range lines {
		if !line.Pass && line.Doubt == "" {
			return ""
		}
		doubt = cmp.Or(doubt, line.Doubt)
	}
	return doubt
}

// work is what the solution left.
type work struct {
	// whole is its answer, which in a conversation is the last of its replies.
	whole   subject
	replies []subject
	// fault says why there is nothing to check.
	fault string
}

func readWork(in Input) (w work) {
	text, errText := textfile.ReadRegular(in.Answer.Stdout(), maxAnswerBytes)
	data, errData := in.Answer.Data()
	w.whole = subject{text: strings.TrimSuffix(text, "\n"), data: data, seconds: in.Solved.Duration}
	switch code := in.Solved.ExitCode; {
	case code != 0 && code != report.ExitCaseLimit: // one that was stopped at a limit is judged as it stands
		w.fault = "the solution " + describe.Exit(code)
	case errText != nil:
		w.fault = "the answer cannot be read: " + paths.Cause(errText).Error()
	case errData != nil:
		w.fault = errData.Error()
	}
	if !in.Judged.Case.IsConversation() {
		return w
	}
	said := in.Answer.Conversation()
	w.whole.messages = workspace.Messages(said)
	for i, each := range said {
		if each.Turn == len(w.replies)+1 {
			w.replies = append(w.replies, subject{text: each.Content, data: each.Data, seconds: each.Seconds, messages: w.whole.messages[:i+1], turn: each.Turn})
		}
	}
	if due := max(len(in.Judged.Case.Inline.Says), 1); len(w.replies) < due {
		w.fault = cmp.Or(w.fault, fmt.Sprintf("the solution gave no reply to turn %d", len(w.replies)+1))
	}
	return w
}

// runOn returns the check's line, and its score.
func (c *check) runOn(ctx context.Context, in Input, w work, turn int) (line report.Check, score float64, err error) {
	line = report.Check{Name: c.title, Reason: w.fault}
	subjects := []subject{w.whole}
	isConversation := in.Judged.Case.IsConversation()
	if isConversation {
		line.Turn = turn
	}
	switch {
	case line.Turn > 0 && line.Turn <= len(w.replies): // which stands, whatever became of later turns
		subjects = w.replies[turn-1 : turn]
	case w.fault != "":
		return line, 0, nil
	case isConversation && c.not && !c.kind.about().isWhole: // what must not be said must never be
		subjects = w.replies
	}
	score = 1
	for _, s := range subjects {
		v, err := c.run(ctx, in, s)
		if err != nil {
			return line, 0, err
		}
		if v.isUnseen {
			line.Reason = v.reason
			return line, 0, nil
		}
		line.Pass = (v.score >= c.threshold) != c.not
		line.Reason = words.Short(c.explain(v, line.Pass), longestShown)
		line.Doubt = v.doubt
		if c.not {
			v.score = 1 - v.score
		}
		score = min(score, v.score)
		if !line.Pass {
			line.Turn = s.turn
			break
		}
	}
	return line, score, nil
}

func (c *check) run(ctx context.Context, in Input, s subject) (_ verdict, err error) {
	s.reply = s.text
	if c.of != nil {
		if s.part, err = c.of.evaluate(in, s); err != nil {
			return verdict{}, fmt.Errorf("of: %w", err)
		}
		if s.part == nil {
			return verdict{}, errors.New("what its of names is undefined")
		}
		s.text = s.part.Text()
	}
	return c.kind.run(ctx, in, s)
}

func (c *check) explain(v verdict, passes bool) string {
	switch {
	case v.score > 0 && v.score < 1:
		return strings.TrimSuffix(fmt.Sprintf("%s, where the threshold is %g: %s", words.Plain(v.score), c.threshold, v.reason), ": ")
	case v.isGraded, !passes && !c.not:
		return v.reason
	case !passes:
		return "it matches, and must not"
	default:
		return ""
	}
}
