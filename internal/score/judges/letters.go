package judges

import (
	"slices"
	"strings"

	"golang.org/x/text/width"

	"trapstreet/internal/base/lazyregexp"
)

// usualLastLetter ends the capitals that count as a choice wherever they stand, unless a later one is expected.
const usualLastLetter = 'j'

var (
	// statedLetter has groups for what precedes the letter, the letter, and what follows it.
	statedLetter = lazyregexp.New(`^((?:[\s*_$(\[{"'` + "`" + `]|\\[(\[]|\\[a-z]+|(?i:option|choice|letter) )*)([A-Za-z])\b(.*)`)
	// endsLetter may follow a small letter, an "A" that is no article, or an "I" that is no speaker.
	endsLetter = lazyregexp.New(`^(?:[\s*_$"` + "`" + `]*$|[)\]}*$"\\:,;!/。、]|\.(?:[\s*]|$)| +(?:[^a-z ]|(?:or|and|is|because|as|since|which|seems|fits|given)\b))`)
	// secondLetter is another that is offered too, as in "B or C" and "B) 4 or C) 5".
	secondLetter = lazyregexp.New(`^[)\]}*$]*(?:\s*(?:[,;/&、或和]|,? ?\(?(?:or|and)(?: maybe| possibly| perhaps)?)\s*[(*$]*(?:([B-HJ-Z])\b(?:[^-'’]|$)|([AI])(?:[^\w'’ ]|$| [^a-z]| or| and| are| is))` +
		`| \(?([A-Z])\)?(?: \(?[A-Z]\b|$)| [^.]* or \(?([A-Z])\))`)
	// letterAfterText ends a statement that opens with an option's text, as in "E. coli (B)".
	letterAfterText = lazyregexp.New(`^[^()]*\pL{4} \((?i:option )?([A-Z])\)[.*\s]*$`)
	// ruledOut is a letter that the answer rejects.
	ruledOut = lazyregexp.New(`(?i:\bnot|n['’]t|rules? out|eliminate|rather than)(?: be)?(?i: option| answer)? [(*]*[A-Z]\b|\bN/A\b|不选 ?[A-Z]\b|` +
		`\b[A-Z](?: and [A-Z])?[)*]* (?:(?:is|are) (?:wrong|incorrect|not)|can['’]?(?:no)?t be)\b`)
	// openingLetter is followed by its option's own text, as in "B) Vitamin C", and furtherOption by another.
	openingLetter = lazyregexp.New(`^[(*\[]*([A-Za-z])(?:\**[).:\]][)*]*\s+|\** [-–—] |\**\n\s*)\S`)
	furtherOption = lazyregexp.New(`(?m)\n[-(*\s]*[A-Za-z](?:[).:]\s|[).*]*$)|(?:^|[^(])\b[A-J]\)|\bor \(?[A-Ja-j]\b(?:[).]|$)|\bor [B-HJ]\b|^[)*]*,?(?: and)? \([A-J]\)`)
	// explanation is where an answer goes on from its choice to the other options.
	explanation   = lazyregexp.New(`\n\s*[#*]*\pL{3}`)
	closingLetter = lazyregexp.New(`\pL{3}.*\n\s*[(*]*([A-Z])[).*]*$`)
	namedLetter   = lazyregexp.New(`\b(?:[Oo]ption|[Cc]hoice|[Aa]nswer|it's|pick|choose) A\b|\b[Oo]ption [b-j]\b|\([a-j]\)`)
	// A letter before an ordinary word is "A" the article or "I" the speaker.
	looseLetter = lazyregexp.New(`\b[AI](?: (?:or|and|is)\b|['’]\w| [a-z])|\b[A-Z]\b`)
	// unspoken is a statement that lacks its verb, as in "So, answer B."
	unspoken = lazyregexp.New(`(?i:answer) [(*]*([A-Z])[)*.]*$`)
)

// undecorated runs from a text's first letter or digit to its last, with the signs that belong to it, as in -1, C++ and A-.
var undecorated = lazyregexp.New(`(?s)(?:[-+−]\pN|[\pL\pN])(?:.*[\pL\pN])?(?:\+\+?|#|-)?`)

func bare(text string) string {
	return strings.ReplaceAll(strings.ToLower(undecorated.FindString(text)), "−", "-")
}

// Letter returns the capital letter that a text is, as in B, (B) or b., or else "".
func Letter(text string) string {
	text = strings.ToUpper(strings.Trim(text, "()[]. "))
	if len(text) == 1 && text >= "A" && text <= "Z" {
		return text
	}
	return ""
}

var betweenLetters = strings.NewReplacer(" and ", "", ",", "", " ", "", "(", "", ")", "", "&", "", "、", "", "/", "", "+", "", ";", "", "，", "", "；", "", "和", "", "与", "", "*", "")

// Letters returns, in order, the capitals of a text such as "AC" or "C and A" that is nothing else. A word is not such a text.
func Letters(text string) []string {
	joined := betweenLetters.Replace(text)
	letters := slices.Sorted(strings.SplitSeq(joined, ""))
	if strings.Trim(joined, "ABCDEFGHIJ") != "" || len(slices.Compact(slices.Clone(letters))) < len(letters) ||
		joined == text && joined != strings.Join(letters, "") {
		return nil
	}
	return letters
}

var afterLetters = lazyregexp.New(`[.。:]|,? (?:because|since|as|are) `)

// allStatedLetters reads the answer to a question that has several right options.
func allStatedLetters(answer string) []string {
	stated := plain(finalAnswer(width.Fold.String(answer)))
	return Letters(afterLetters.Split(stated+".", 2)[0])
}

// chosenLetters returns the letters that an answer chooses, in lower case. They are loose when it only mentions them, or has none.
func chosenLetters(answer string, last byte) (letters []string, isLoose bool) {
	if corrected := afterRetraction(answer); corrected != "" {
		letters, isLoose = chosenLetters(corrected, last)
		if letters != nil {
			return letters, isLoose
		}
	}
	answer = ruledOut.ReplaceAllString(width.Fold.String(answer), "-")
	from := 0
	for _, s := range statementsIn(answer) {
		letters = statedLetters(s)
		if letters != nil {
			return letters, false
		}
		if s.form == labelled {
			from = max(from, s.end)
		}
	}
	answer = strings.TrimSpace(answer[from:])
	if letter := strings.ToLower(prominentLetter(answer)); letter != "" && letter[0] <= last {
		return []string{letter}, false
	}
	answer = namedLetter.ReplaceAllStringFunc(answer, func(named string) string {
		return "(" + Letter(named[strings.LastIndexAny(named, " ("):]) + ")"
	})
	for _, match := range looseLetter.FindAllString(answer, -1) {
		letter := strings.ToLower(match[:1])
		if slices.Contains([]string{"", " or", " and", " is"}, match[1:]) && letter[0] <= last && !slices.Contains(letters, letter) {
			letters = append(letters, letter)
		}
	}
	return letters, true
}

// prominentLetter is the one that an answer ends in on a line of its own, or opens with.
func prominentLetter(answer string) string {
	tail := answer[max(len(answer)-200, 0):]
	for _, form := range []lazyregexp.Regexp{closingLetter, unspoken} {
		if letter := form.FindStringSubmatch(tail); letter != nil {
			return letter[1]
		}
	}
	at := openingLetter.FindStringSubmatchIndex(answer)
	if at == nil {
		return ""
	}
	rest := answer[at[3]:]
	if end := explanation.FindStringIndex(rest); end != nil {
		rest = rest[:end[0]]
	}
	if furtherOption.MatchString(rest) {
		return ""
	}
	return answer[at[2]:at[3]]
}

func statedLetters(s statement) []string {
	if letter := letterAfterText.FindStringSubmatch(s.text); letter != nil && !strings.Contains(s.text, " or ") && !strings.Contains(s.text, "like (") {
		return []string{strings.ToLower(letter[1])}
	}
	parts := statedLetter.FindStringSubmatch(s.text)
	if parts == nil {
		return nil
	}
	letter, rest := parts[2], parts[3]
	// In the middle of a sentence, or after "option", a capital A is no article.
	mayBeAWord := letter == "A" && s.form != spoken && !strings.HasSuffix(parts[1], "n ") || letter == "I" || letter >= "a"
	inAFormula := letter >= "a" && strings.IndexAny(strings.TrimSpace(rest), "=+-^(0123456789") == 0 && rest[0] == ' '
	if mayBeAWord && !endsLetter.MatchString(rest) || inAFormula || len(rest) > 1 && rest[0] == '-' && rest[1] != ' ' {
		return nil
	}
	if second := secondLetter.FindStringSubmatch(rest); second != nil {
		return []string{strings.ToLower(letter), strings.ToLower(strings.Join(second[1:], ""))}
	}
	return []string{strings.ToLower(letter)}
}
