package redact

import (
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

var (
	// written is a value that a setting or a variable is given, with that name.
	written = lazyregexp.New(`([\w.-]+)["']?\s*(?::=|[:=])\s*(["']?)(?:Bearer |Basic )?([\w~!@#%^&*+/=.-]{6,})(["']|\s|$)`)
	// certainName is one whose value is a secret whatever it looks like, unless it is code or names a variable.
	certainName = lazyregexp.New(`(?i)(api[_-]?key|secret([_-]?key)?|passw(or)?d)$`)
	identifier  = lazyregexp.New(`^([A-Z_]+|[A-Za-z_]+(\.\w+)*)$`)
	token       = lazyregexp.New(`[\w-]{20,}`)
	inAddress   = lazyregexp.New(`(://[^/\s:@]+:)[^/\s@${]+@`)
)

// Source is Masked for code and settings. It also masks the keys that are written in the text itself.
func (k *Keys) Source(text []byte) []byte {
	masked := token.ReplaceAllStringFunc(string(k.Masked(Answer, text)), func(word string) string {
		if issued.MatchString(word) && (looksRandom(word) || strings.ContainsAny(word, "0123456789")) || strings.HasPrefix(word, "AKIA") && len(word) == 20 {
			return Mask
		}
		return word
	})
	masked = written.ReplaceAllStringFunc(masked, func(setting string) string {
		parts := written.FindStringSubmatch(setting)
		if parts == nil {
			return setting
		}
		name, quoted, value := parts[1], parts[2] != "", parts[3]
		isName := identifier.MatchString(value) && (!quoted || value == strings.ToUpper(value))
		isRandom := looksRandom(value) && strings.ContainsAny(value, "0123456789")
		if certainName.MatchString(name) && !isName || hintingName.MatchString(name) && isRandom {
			at := strings.LastIndex(setting, value)
			return setting[:at] + Mask + setting[at+len(value):]
		}
		return setting
	})
	return []byte(inAddress.ReplaceAllString(masked, "${1}"+Mask+"@"))
}
