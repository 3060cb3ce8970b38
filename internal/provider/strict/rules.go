package strict

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/provider"
)

// rule vets the value at a place in a request, and notes what it may use.
type rule func(r *Request, at string, value jsonval.Value) error

func refusal(at, why string) error {
	return errors.New(strings.TrimPrefix(fmt.Sprintf("%.200s is refused in a run on site: %s", at, why), "."))
}

func refused(why string) rule {
	return func(_ *Request, at string, _ jsonval.Value) error { return refusal(at, why) }
}

// anything is for what only the model reads. Some servers fetch what a schema refers to.
func anything(r *Request, at string, value jsonval.Value) error {
	for name, member := range value.Members() {
		if name == "$ref" && member.IsString() && !strings.HasPrefix(member.Text(), "#") {
			return refusal(at+".$ref", reachesWeb)
		}
		if err := anything(r, at, member); err != nil {
			return err
		}
	}
	for item := range value.Items() {
		if err := anything(r, at, item); err != nil {
			return err
		}
	}
	return nil
}

type fields map[string]rule

// object has the plain fields, which may hold anything, and those with rules. Any field may be null.
func object(plain string, ruled fields) rule {
	all := fields{}
	for name := range strings.FieldsSeq(plain) {
		all[name] = anything
	}
	maps.Copy(all, ruled)
	return func(r *Request, at string, value jsonval.Value) error {
		if !value.IsObject() {
			return refusal(at, "it must be an object")
		}
		seen := map[string]bool{}
		for written, member := range value.Members() {
			name, place := r.nameOf(written), at+"."+written
			switch vet := all[name]; {
			case seen[name]: // readers differ on which of the two counts
				return refusal(place, "it is there twice")
			case member.IsNull():
			case vet == nil:
				return refusal(place, cmp.Or(reasons[name], "it is not among the fields that are known to be safe"))
			default:
				if err := vet(r, place, member); err != nil {
					return err
				}
			}
			seen[name] = true
		}
		return nil
	}
}

var afterUnderscore = lazyregexp.New(`_[a-z]`)

// nameOf writes a field as the table does. Gemini takes each in two spellings.
func (r *Request) nameOf(written string) string {
	if r.api != provider.Gemini {
		return written
	}
	return afterUnderscore.ReplaceAllStringFunc(written, func(pair string) string { return strings.ToUpper(pair[1:]) })
}

func listOf(vet rule) rule {
	return func(r *Request, at string, value jsonval.Value) error {
		if value[0] != '[' {
			return refusal(at, "it must be a list")
		}
		i := 0
		for item := range value.Items() {
			if err := vet(r, fmt.Sprintf("%s[%d]", at, i), item); err != nil {
				return err
			}
			i++
		}
		return nil
	}
}

func textOr(vet rule) rule {
	return func(r *Request, at string, value jsonval.Value) error {
		if value.IsString() {
			return nil
		}
		return vet(r, at, value)
	}
}

// byType picks a rule by an object's type, which is "" where it has none.
func byType(otherwise string, kinds fields) rule {
	return func(r *Request, at string, value jsonval.Value) error {
		kind := value.Get("type").TextOrEmpty()
		if kinds[kind] == nil {
			return refusal(fmt.Sprintf("%s of the type %.60q", at, kind), otherwise)
		}
		return kinds[kind](r, at, value)
	}
}

// only allows some values, written as JSON.
func only(allowed, why string) rule {
	return func(_ *Request, at string, value jsonval.Value) error {
		for each := range strings.FieldsSeq(allowed) {
			if string(value) == each {
				return nil
			}
		}
		return refusal(at, why)
	}
}

var wholeNumber = lazyregexp.New(`^[1-9]\d{0,7}$`)

// count keeps the largest of the numbers that it meets.
func count(into func(*Request) *int64) rule {
	return func(r *Request, at string, value jsonval.Value) error {
		number, _ := value.Number()
		if !wholeNumber.MatchString(string(value)) {
			return refusal(at, "it must be a whole number from 1 to 99,999,999")
		}
		*into(r) = max(*into(r), int64(number))
		return nil
	}
}

var (
	outputLimit = count(func(r *Request) *int64 { return &r.OutputTokens })
	choices     = count(func(r *Request) *int64 { return &r.Choices })
)

func tools(vet rule) rule {
	return func(r *Request, at string, value jsonval.Value) error {
		r.InputTokens += toolsTokens
		return listOf(vet)(r, at, value)
	}
}

// inline is media in base64, with or without the start of a data URL. It counts for a fixed number of tokens, whatever its size.
func inline(tokens int64) rule {
	return func(r *Request, at string, value jsonval.Value) error {
		data := value.TextOrEmpty()
		data = data[len(dataURL.FindString(data)):]
		if !value.IsString() || strings.ContainsAny(data, ":.") {
			return refusal(at, notInline)
		}
		r.InputTokens += tokens - int64(len(data))
		return nil
	}
}

var dataURL = lazyregexp.New(`^data:[\w.+/-]+;base64,`)

// inlineURL is inline where anything else would be taken for an address.
func inlineURL(tokens int64) rule {
	return func(r *Request, at string, value jsonval.Value) error {
		if !dataURL.MatchString(value.TextOrEmpty()) {
			return refusal(at, notInline)
		}
		return inline(tokens)(r, at, value)
	}
}
