// Package words writes numbers and names the way the terminal and the pages both show them.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// None stands where there is no number.
const None = "–"

// Count writes a number of things: "1 case", "1,200 cases".
func Count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return humanize.Comma(int64(n)) + " " + thing
}

// Score writes a run's score.
func Score(score *float64) string {
	if score == nil {
		return None
	}
	return Number(*score, 3)
}

// Number writes a score with this number of decimals, and more where rounding would make it 0 or 1.
func Number(value float64, decimals int) string {
	size := math.Abs(value)
	step := math.Pow10(-decimals)
	switch {
	case value == 0:
		return strconv.FormatFloat(0, 'f', decimals, 64)
	case size >= 1e9 || size < step/2:
		return strconv.FormatFloat(value, 'g', 3, 64)
	case size >= 1000:
		decimals = 1
	case value < 1 && value >= 1-step/2:
		decimals = min(int(math.Ceil(-math.Log10(1-value))), 9)
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// Plain writes a number with no more digits than it needs, and at most three decimals that matter.
func Plain(value float64) string {
	text := Number(value, 3)
	if strings.Contains(text, ".") && !strings.Contains(text, "e") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// Signed writes a difference.
func Signed(value float64, decimals int) string {
	if value > 0 {
		return "+" + Number(value, decimals)
	}
	return Number(value, decimals)
}

// Interval writes a range, with as many decimals as it takes to tell its ends apart.
func Interval(interval [2]float64) string {
	decimals := 2
	if interval[1]-interval[0] < 0.05 {
		decimals = 3
	}
	dash := "–"
	if interval[0] < 0 {
		dash = " to "
	}
	end := func(value float64) string {
		if math.Abs(value) >= 1000 {
			return Number(value, decimals)
		}
		return strconv.FormatFloat(value, 'f', decimals, 64)
	}
	return end(interval[0]) + dash + end(interval[1])
}

// Seconds writes a duration.
func Seconds(seconds float64) string {
	whole := int64(math.Round(min(seconds, 1e15)))
	switch {
	case seconds < 0.0995:
		return fmt.Sprintf("%.0fms", seconds*1000)
	case seconds < 59.95:
		return fmt.Sprintf("%.1fs", seconds)
	case whole < 3600:
		return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
	default:
		return fmt.Sprintf("%dh%02dm", whole/3600, whole%3600/60)
	}
}

// Dollars writes an amount, small ones with two digits that matter.
func Dollars(usd float64) string {
	switch {
	case usd >= 1e12:
		return fmt.Sprintf("$%.3g", usd)
	case usd == 0 || usd >= 0.1:
		return "$" + humanize.FormatFloat("#,###.##", usd)
	}
	return "$" + strconv.FormatFloat(usd, 'f', min(1-int(math.Floor(math.Log10(usd))), 9), 64)
}

// Cost writes a cost that is known, known in part, or not known.
func Cost(usd, atLeast *float64) string {
	switch {
	case usd != nil:
		return Dollars(*usd)
	case atLeast != nil:
		return "at least " + Dollars(*atLeast)
	default:
		return "unknown"
	}
}

// Short cuts text that has more than most characters.
func Short(text string, most int) string {
	count := 0
	for i := range text {
		count++
		if count > most {
			return strings.TrimRight(text[:i], " ") + "…"
		}
	}
	return text
}

// Ranking says how a task is ranked.
func Ranking(metric, direction string) string {
	switch {
	case metric == "none":
		return "no ranking"
	case direction == "asc":
		return "lower is better"
	default:
		return "higher is better"
	}
}

// Some lists the first few of many names.
func Some(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// ShortCost is Cost for a column of a table.
func ShortCost(usd, atLeast *float64) string {
	switch {
	case usd != nil:
		return Dollars(*usd)
	case atLeast != nil:
		return "≥" + Dollars(*atLeast)
	default:
		return None
	}
}

// Moment writes a time that people in different places must agree on.
func Moment(at time.Time) string { return at.UTC().Format("2006-01-02 15:04:05 UTC") }
