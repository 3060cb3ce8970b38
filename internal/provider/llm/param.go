package llm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider"
)

// Param is a field of a request that has no flag. Its key may have dots, for one inside an object.
type Param struct {
	Key   string
	Value jsonval.Value
}

var (
	paramKey = lazyregexp.New(`^[A-Za-z_][\w-]*(\.[A-Za-z_0-9][\w-]*)*$`)
	// ownFields are those that make a request the case's question.
	ownFields = strings.Fields("model messages input contents stream")
	// geminiFields are at the top of such a request. Any other is taken for a setting of the generation.
	geminiFields = strings.Fields("generationconfig safetysettings tools toolconfig cachedcontent labels servicetier systeminstruction")
)

// ParseParam reads KEY=JSON.
func ParseParam(text string) (Param, error) {
	key, written, _ := strings.Cut(text, "=")
	value, err := jsonval.Clean([]byte(written), jsonval.MaxDepth)
	switch {
	case !paramKey.MatchString(key) || written == "":
		return Param{}, errors.New("write KEY=JSON, such as top_p=0.9")
	case slices.Contains(ownFields, key):
		return Param{}, fmt.Errorf("%s is for tp to fill in", key)
	case err != nil:
		return Param{}, fmt.Errorf(`the value is not JSON; a text needs quotes, as in '%s="%s"'`, key, words.Short(written, 40))
	}
	return Param{key, value}, nil
}

// in gives the field its place in an API's request, so that one flag serves the models of a comparison.
func (p Param) in(api provider.API) Param {
	if p.Key == "stop" && (api == provider.Messages || api == provider.Gemini) {
		p.Key = "stop_sequences"
		if p.Value.IsString() {
			p.Value = jsonval.Of([]jsonval.Value{p.Value})
		}
	}
	top, _, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(p.Key, "_", "")), ".")
	if api == provider.Gemini && !slices.Contains(geminiFields, top) {
		p.Key = "generationConfig." + p.Key
	}
	return p
}

// setIn makes objects on the way, also for a key that is a number.
func (p Param) setIn(body jsonval.Value) jsonval.Value {
	top, rest, isNested := strings.Cut(p.Key, ".")
	if !isNested {
		return body.With(top, p.Value)
	}
	return body.With(top, Param{rest, p.Value}.setIn(body.Get(top)))
}
