package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"trapstreet/internal/base/words"
)

// Limits bound what the solution may use on one case. 0 is no limit.
type Limits struct {
	Calls int `json:"calls,omitempty"`
	// Tokens counts those in and out, cached ones too.
	Tokens  int64   `json:"tokens,omitempty"`
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// LimitNames are the names that Set takes.
var LimitNames = []string{"calls", "tokens", "cost_usd"}

// Set reads one limit, as trap.yaml or a flag gives it.
func (l *Limits) Set(name, text string) error {
	value, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	switch isPositive := err == nil && value > 0 && value < 1e15; {
	case name == "cost_usd" && isPositive:
		l.CostUSD = value
	case name == "cost_usd":
		return errors.New("cost_usd must be a number of dollars, more than 0")
	case name != "calls" && name != "tokens":
		return fmt.Errorf("%q is not a limit; there are %s%s", name, strings.Join(LimitNames, ", "), words.DidYouMean(name, LimitNames))
	case !isPositive || value != math.Trunc(value):
		return fmt.Errorf("%s must be a whole number, 1 or more", name)
	case name == "calls":
		l.Calls = int(value)
	default:
		l.Tokens = int64(value)
	}
	return nil
}

// Or fills in the limits that are not set from others.
func (l Limits) Or(others Limits) Limits {
	return Limits{cmp.Or(l.Calls, others.Calls), cmp.Or(l.Tokens, others.Tokens), cmp.Or(l.CostUSD, others.CostUSD)}
}
