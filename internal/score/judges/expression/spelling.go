package expression

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"trapstreet/internal/base/lazyregexp"
)

var (
	signs = strings.NewReplacer("−", "-", "–", "-", "‑", "-", "⁄", "/", "{,}", ",", `,\! `, ",", `\!`, "", `\$`, "$", `\%`, "%",
		`\\`, "; ", `\,`, " ", `\;`, " ", `\:`, " ", `\ `, " ", "\u00a0", " ", "\u2009", " ", "\u202f", " ",
		`^\circ`, "°", `^{\circ}`, "°", "...", "… ", "’", "'", "/-\n", "\n", "/-.", ".")
	raised = lazyregexp.New(`[⁺⁻]?[⁰¹²³⁴-⁹]+`)
	vulgar = lazyregexp.New(`[¼-¾⅐-⅞]`)
	colour = lazyregexp.New(`\\(?:text)?color\{[^{}]*\}`)
	// doubled backslashes are those of LaTeX that was escaped once too often.
	doubled   = lazyregexp.New(`\\(\\(?:[dt]?frac|sqrt|boxed|text|times|[()]))`)
	thousands = lazyregexp.New(`([$€£][\d.]+)[kK]\b`)
	// signWord says of a number by itself that it is negative, which the minus of "20 minus 5" does not.
	signWord     = lazyregexp.New(`(?i)(^[\s*]*|[:={]\s*|\b(?:is|be|get|equals) |[是为])(?:negative |minus |负)(\$?\d)`)
	bareAbove    = lazyregexp.New(`(\\[cdt]?frac) *(\d)`)
	bareBelow    = lazyregexp.New(`(\\[cdt]?frac *\{[^{}]*\}) *(\d)`)
	hugeExponent = lazyregexp.New(`[eE][-+]?\d{5}`)
)

// normal leaves one spelling of what has many.
func normal(text string) string {
	text = raised.ReplaceAllStringFunc(width.Fold.String(text), func(power string) string { return "^{" + norm.NFKC.String(power) + "}" })
	text = vulgar.ReplaceAllStringFunc(text, func(fraction string) string {
		return `\frac{` + strings.Replace(norm.NFKC.String(fraction), "⁄", "}{", 1) + "}"
	})
	text = thousands.ReplaceAllString(doubled.ReplaceAllString(colour.ReplaceAllString(text, ""), "$1"), "$1 thousand")
	text = signWord.ReplaceAllString(text, "$1-$2")
	return bareBelow.ReplaceAllString(bareAbove.ReplaceAllString(signs.Replace(text), "$1{$2}"), "$1{$2}")
}

func among(list, name string) bool { return slices.Contains(strings.Split(list, " "), name) }

// Names with a meaning of their own. A LaTeX command that is not named here is mathematics that cannot be read.
const (
	// invisible commands only change how the next thing looks.
	invisible = `\left \right \big \Big \bigl \bigr \displaystyle \text \textbf \textit \textrm \mathrm \mathbf \mathit \bf \mbox \boxed \fbox ` +
		`\large \Large \huge \underline \boldsymbol \bm`
	// parting commands stand between expressions, or are units.
	parting = `\quad \qquad \implies \Rightarrow \Longrightarrow \rightarrow \to \therefore \because \begin \end \item \n ` +
		`\euro \pounds \degree \mu \Omega \checkmark \blacksquare \square`
	unreadFunctions = "sin cos tan cot log ln lg exp mod"
	// shortWords are not products of variables, even among mathematics.
	shortWords = "or to of is in on at by if so am pm st nd rd th mm cm dm km nm mi ft yd mg kg lb oz ml ms ns hr hz " +
		"kw kj kb mb gb tb pa ev ha sq"
	unitLetters = "m s g h l c d p L V W A J N C F"
	currencies  = "Rs USD EUR GBP INR CHF RMB"
)

// symbols are the tokens that are always spelled alike.
func symbol(text string) (token, bool) {
	switch text {
	case "+", "-", "/", "^", "!", "÷":
		return token{kind: operator, text: text}, true
	case "*", "×", "·", "⋅", `\times`, `\cdot`:
		return token{kind: operator, text: "*"}, true
	case `\div`:
		return token{kind: operator, text: "÷"}, true
	case "(", "[", "{":
		return token{kind: opening, text: text}, true
	case ")", "]", "}":
		return token{kind: closing, text: text}, true
	case `\frac`, `\dfrac`, `\tfrac`, `\cfrac`:
		return token{kind: function, text: "frac"}, true
	case `\sqrt`, "√", "sqrt":
		return token{kind: function, text: "root", value: whole(2)}, true
	case "∛":
		return token{kind: function, text: "root", value: whole(3)}, true
	case `\pi`, "π", "pi":
		return token{kind: constant, value: Value{near: math.Pi}}, true
	case `\approx`, "≈":
		return token{kind: punctuation, text: "="}, true
	case "±", "∓", "∞", "≤", "≥", "≠", "⌊", "⌋", "⌈", "⌉":
		return token{kind: unread}, true
	}
	return token{}, false
}

func scaleOf(name string) int64 {
	switch strings.ToLower(name) {
	case "hundred":
		return 100
	case "thousand":
		return 1e3
	case "million":
		return 1e6
	case "billion":
		return 1e9
	case "trillion":
		return 1e12
	}
	return 0
}
