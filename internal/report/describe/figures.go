package describe

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
	"trapstreet/internal/stats"
)

// Replayed stands in place of a time that replayed calls have shortened.
const Replayed = "replayed"

// Time writes seconds, unless they say nothing of the solution's speed.
func Time(seconds float64, replayed bool) string {
	if replayed {
		return Replayed
	}
	return words.Seconds(seconds)
}

// RunTime writes the run's time.
func RunTime(s report.Summary) string { return Time(s.Duration, s.ReplayedCalls > 0) }

// GroupTime writes the time of one run.
func GroupTime(s report.GroupSummary) string { return Time(s.Duration, s.Replayed) }

// Latency puts it into a few phrases. There are none for a run without calls.
func Latency(l *report.LatencySummary) (phrases []string) {
	if l != nil && l.P50 != nil && l.FirstByteP50 != nil {
		phrases = append(phrases, fmt.Sprintf("a call took %s (p50), %s (p95)", words.Seconds(*l.P50), words.Seconds(*l.P95)),
			"first byte "+words.Seconds(*l.FirstByteP50)+" (p50)")
	}
	if l != nil && l.RateLimited+l.Retries > 0 {
		phrases = append(phrases, fmt.Sprintf("429s: %d, retries: %d", l.RateLimited, l.Retries))
	}
	return phrases
}

// Calls puts the calls and tokens into words, and says what they leave out.
func Calls(c *report.Cost) string {
	switch {
	case c.UnmeteredCalls == 0:
		return spend(c.Spend)
	case c.Calls == 0:
		return words.Count(c.UnmeteredCalls, "call") + ", tokens unknown"
	default:
		return spend(c.Spend) + "; " + words.Count(c.UnmeteredCalls, "more call") + " with unknown tokens"
	}
}

// spend puts the calls and tokens into words.
func spend(s report.Spend) string {
	text := fmt.Sprintf("%s, tokens: %s in, %s out",
		words.Count(s.Calls, "call"), humanize.Comma(s.PromptTokens), humanize.Comma(s.CompletionTokens))
	if s.CacheReadTokens > 0 {
		text += ", plus " + humanize.Comma(s.CacheReadTokens) + " read from cache"
	}
	if s.CacheWriteTokens > 0 {
		text += ", plus " + humanize.Comma(s.CacheWriteTokens) + " written to cache"
	}
	return text
}

// Limits lists the limits that are set.
func Limits(l report.Limits) string {
	var set []string
	if l.Calls > 0 {
		set = append(set, words.Count(l.Calls, "call"))
	}
	if l.Tokens > 0 {
		set = append(set, words.Count(int(l.Tokens), "token"))
	}
	if l.CostUSD > 0 {
		set = append(set, words.Dollars(l.CostUSD))
	}
	return strings.Join(set, ", ")
}

// Decision puts the decision into plain words: the verdict first, and then what a reader should know.
func Decision(d *report.Decision) []string {
	evidence := fmt.Sprintf("evidence %.3g, and %g is enough", d.Evidence, stats.Decisive)
	if d.Verdict == report.Unclear {
		lines := []string{fmt.Sprintf("not decided after %s (%s)", words.Count(d.Cases, "case"), evidence)}
		if d.AtEnd == report.Better || d.AtEnd == report.Worse {
			lines = append(lines, fmt.Sprintf("but now that all have run, tp compare finds that %s does %s than %s", d.New, d.AtEnd, d.Base), WhyUndecided)
		}
		return lines
	}
	lines := []string{fmt.Sprintf("decided after %s: %s does %s than %s (%s)", words.Count(d.Cases, "case"), d.New, d.Verdict, d.Base, evidence)}
	if d.CasesSaved == 0 {
		return lines
	}
	saved := "saved " + words.Count(d.CasesSaved, "case")
	if d.SavedUSD != nil && *d.SavedUSD > 0 {
		saved += ", and about " + words.Dollars(*d.SavedUSD)
	}
	return append(lines, saved,
		fmt.Sprintf("the difference was %s on those %d; at an early stop its size tends to be overstated", words.Signed(d.Delta, 3), d.Cases))
}

// WhyUndecided explains how a difference can be significant and yet not have stopped a run.
const WhyUndecided = "stopping early takes more evidence, above all of small differences, since it looks after every case"

// staleAfter is the age from which a price list is worth updating.
const staleAfter = 60 * 24 * time.Hour

// StalePrices says which of the lists that priced the run was old by then, or returns "".
func StalePrices(r *report.Report) string {
	started, _ := report.ParseTimestamp(r.StartedAt)
	for _, list := range r.Run.PriceLists {
		_, date, _ := strings.Cut(list, " ")
		if made, err := time.Parse(time.DateOnly, date); err == nil && started.Sub(made) > staleAfter {
			return fmt.Sprintf("the prices (%s) were %d days old; get newer ones with: tp prices update",
				list, started.Sub(made)/(24*time.Hour))
		}
	}
	return ""
}
