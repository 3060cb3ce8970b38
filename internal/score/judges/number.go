package judges

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"trapstreet/internal/base/words"
)

const (
	longestNumber = 1000
	// tailBytes is how far back from its last digit an answer's last number can start.
	tailBytes = 2 * longestNumber
)

// A dash is a minus sign unless it joins two things, as in 3-5 or GPT-4.
var numberForm = regexp.MustCompile(`(?:(?:^|[^\p{Lu}\p{Ll}\d)-])(-)[$€£¥]?)?((?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?|\.\d+)([eE][-+]?\d+|/\d+)?`)

var signs = strings.NewReplacer("−", "-", "–", "-", "‑", "-", "{,}", ",", `\,`, ",", `\$`, "$", "...", "… ")

// typeset turns Markdown and LaTeX into plain numbers.
var typeset = []struct {
	form  *regexp.Regexp
	plain string
}{
	{regexp.MustCompile(`-\*+`), "-"},
	{regexp.MustCompile(`\\[dt]?frac\{(-?\d+)\}\{(\d+)\}`), "$1/$2"},
	{regexp.MustCompile(`(\d) ?(?:[×x*]|\\times|\\cdot) ?10\^\{?([-+]?\d+)`), "${1}e$2"},
	{regexp.MustCompile(`([\pL}])\^\{?[23]\b`), "$1"}, // the power of a unit, as in m^2
}

// numbersIn returns the numbers of a text, each written as big.Rat reads them.
func numbersIn(text string) (numbers []string) {
	text = signs.Replace(text)
	for _, each := range typeset {
		text = each.form.ReplaceAllString(text, each.plain)
	}
	for _, parts := range numberForm.FindAllStringSubmatch(text, -1) {
		numbers = append(numbers, parts[1]+strings.ReplaceAll(parts[2], ",", "")+parts[3])
	}
	return numbers
}

var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{5}`)

// parseNumber is exact, so that large integers and tolerances such as 0.01 mean what they say.
func parseNumber(text string) (*big.Rat, bool) {
	if len(text) > longestNumber || hugeExponent.MatchString(text) {
		return nil, false
	}
	above, below, isFraction := strings.Cut(text, "/")
	value, ok := new(big.Rat).SetString(above)
	if !ok || !isFraction {
		return value, ok
	}
	divisor, ok := new(big.Rat).SetString(below)
	if !ok || divisor.Sign() == 0 {
		return nil, false
	}
	return value.Quo(value, divisor), true
}

// IsNumber reports whether a text is one number and nothing else.
func IsNumber(text string) bool {
	found := numberForm.FindString(strings.TrimLeft(signs.Replace(text), "$€£¥"))
	return found != "" && len(found) == len(strings.TrimLeft(signs.Replace(text), "$€£¥"))
}

func (j *Judge) compareNumbers(answer, expected string) (string, error) {
	wanted := numbersIn(width.Fold.String(expected))
	if len(wanted) != 1 {
		return "", errors.New("is not one number")
	}
	want, ok := parseNumber(wanted[0])
	if !ok {
		return "", errors.New("is not a number that can be compared")
	}
	answer = width.Fold.String(answer)
	end := strings.LastIndexAny(answer, "0123456789") + 1
	given := numbersIn(answer[max(end-tailBytes, 0):min(end+len("}"), len(answer))])
	if len(given) == 0 {
		return "the answer holds no number", nil
	}
	last := given[len(given)-1]
	allowed, _ := parseNumber(j.tolerance)
	if j.relative {
		allowed.Abs(allowed.Mul(allowed, want))
	}
	got, ok := parseNumber(last)
	return unless(ok && got.Abs(got.Sub(got, want)).Cmp(allowed) <= 0,
		fmt.Sprintf("expected %s, got %s", wanted[0], words.Short(last, 60))), nil
}
