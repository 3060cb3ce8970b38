package redact

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
)

const (
	// A value of longKey bytes is no ordinary word. One of under shortKey could be, whatever it is made of.
	longKey  = 12
	shortKey = 6
	// shortestOddKey is for a value that mixes letters with digits or signs.
	shortestOddKey = 4
)

// kind is how sure a name makes it that its value is secret.
type kind int

const (
	notSecret kind = iota
	// maybeKey is such as SORT_KEY and MAX_TOKEN.
	maybeKey
	apiKey
	password
)

var (
	passwordName = lazyregexp.New(`(?i)(PASSW(OR)?D|PASSPHRASE|(^|_)SECRET|SECRET_KEY|.PWD|PASS)(_?\d+)?$`)
	otherPass    = lazyregexp.New(`(?i)(BY|COM)PASS$`)
	apiKeyName   = lazyregexp.New(`(?i)(API_?KEY|(API|AUTH|ACCESS)_TOKEN)(_?\d+)?$`)
	keyName      = lazyregexp.New(`(?i)(_KEY|(^|_)TOKEN)(_?\d+)?$`)
	// A name such as TOKEN_MODEL only hints at a secret, so there the value must look like one too.
	hintingName = lazyregexp.New(`(?i)KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|(^|_)(PAT|PASS)(_|$)`)
	issued      = lazyregexp.New(`^(sk-|gh[pousr]_|github_pat_|glpat-|AIza|hf_|gsk_|xai-)`)
	unbroken    = lazyregexp.New(`[A-Za-z0-9]{16,}`)
	onlyWords   = lazyregexp.New(`^[\pL_. -]*$`)
	onlyNumber  = lazyregexp.New(`^[\d.-]*$`)
	isSlug      = lazyregexp.New(`^[a-z][a-z0-9_./:-]*$`)
	isSwitch    = lazyregexp.New(`(?i)^([01]|true|false|yes|no|on|off|none|null)$`)
	// passwordInside finds one in a URL, or in a database's list of settings.
	passwordInside = lazyregexp.New(`://[^/\s:@]*:([^\s/"']+|[^\s,;"']+)@|` +
		`(?i:; *(?:password|pwd))=["']?([^;"'\n]+)|(?i:\b(?:password|pwd))=([^;"'&=\n]+;|[^\s;&"']+)`)
)

func kindOf(name string) kind {
	switch {
	case passwordName.MatchString(name) && !otherPass.MatchString(name):
		return password
	case apiKeyName.MatchString(name):
		return apiKey
	case keyName.MatchString(name):
		return maybeKey
	default:
		return notSecret
	}
}

// firstPlace says from where on a value is masked, and reports false for one that is no secret.
func firstPlace(of kind, value string) (_ Place, isSecret bool) {
	isNumber := onlyNumber.MatchString(value)
	isOdd := !isNumber && (!onlyWords.MatchString(value) || issued.MatchString(value))
	switch {
	case of == notSecret, value == "", isSwitch.MatchString(value), filepath.IsAbs(value) && paths.Exists(value):
		return 0, false
	case of == maybeKey && isNumber:
		return 0, false
	case len(value) >= longKey && !isNumber, len(value) >= shortKey && isOdd && of >= apiKey:
		return Answer, true
	case len(value) >= shortKey && isOdd, of == password && !isNumber:
		return Report, true
	case of >= apiKey && (len(value) >= shortKey || len(value) >= shortestOddKey && isOdd):
		return Report, true
	default:
		return Log, true
	}
}

// Add notes a key that a call has carried.
func (k *Keys) Add(key string) { k.addValue(apiKey, "", key) }

func (k *Keys) addValue(of kind, name, value string) {
	from, isSecret := firstPlace(of, value)
	if !isSecret {
		return
	}
	k.add(secret{name, []byte(value), from})
	if !strings.ContainsAny(value, "\"\\\n") {
		return
	}
	// A program may print it as JSON. If it is JSON itself, any long string in it may be the secret.
	quoted := jsonval.Of(value)
	k.add(secret{name, quoted[1 : len(quoted)-1], from})
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '"' || r == '\\' }) {
		if len(part) >= longKey && !onlyNumber.MatchString(part) {
			k.add(secret{name, []byte(part), Answer})
		}
	}
}

// AddVars notes the secrets among NAME=value entries.
func (k *Keys) AddVars(vars []string) {
	for _, entry := range vars {
		name, value, _ := strings.Cut(entry, "=")
		k.addValue(kindOf(name), name, strings.TrimSpace(value))
		for _, match := range passwordInside.FindAllStringSubmatch(value, -1) {
			written := strings.TrimSuffix(match[1]+match[2]+match[3], ";")
			decoded, _ := url.PathUnescape(written)
			k.addValue(password, name, written)
			k.addValue(password, name, decoded)
		}
		for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",;'\"[] \n", r) }) {
			if !strings.Contains(part, "://") && looksRandom(part) && (issued.MatchString(part) || hintingName.MatchString(name)) {
				k.addValue(apiKey, name, part)
			}
		}
	}
}

func looksRandom(text string) bool {
	return slices.ContainsFunc(unbroken.FindAllString(text, -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789") || run != strings.ToLower(run) && run != strings.ToUpper(run)
	})
}

// Setting returns a variable's value without the secrets in it, whatever their length. It reports false
// for a variable that is only a credential, and so does not bear on what a program does.
func Setting(name, value string) (_ string, isSetting bool) {
	isCount := onlyNumber.MatchString(value) && value != "" && len(value) < shortestOddKey
	switch {
	case isSwitch.MatchString(value), isCount: // as in SECOND_PASS=true
		return value, true
	case kindOf(name) >= apiKey:
		return "", false
	}
	var keys Keys
	value = passwordInside.ReplaceAllString(value, "@")
	keys.AddVars([]string{name + "=" + value})
	isName := isSlug.MatchString(value) && !looksRandom(value) && !issued.MatchString(value) // as in MODEL_KEY=gpt-4o
	if _, found := keys.Find(Report, []byte(value)); found && !isName && !onlyWords.MatchString(value) {
		return "", false
	}
	return value, true
}
