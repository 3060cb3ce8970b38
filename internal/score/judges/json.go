package judges

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/score/judges/expression"
)

// structure wants JSON with the expected keys and values.
type structure struct {
	valueOptions
	jsonOptions
}

func newStructure() Kind {
	j := &structure{}
	j.expected.asJSON = true
	j.likeliest = "json"
	return j
}

func (j *structure) addFlags(flags *pflag.FlagSet) {
	j.valueOptions.addFlags(flags)
	j.jsonOptions.addFlags(flags)
	j.addSubsetFlag(flags)
	flags.BoolVar(&j.anyOrder, "any-order", false, "let the items of a list come in any order")
}

func (j *structure) validate() error {
	return cmp.Or(j.tolerance.validate(), j.valueOptions.validate())
}

func (j *structure) Traits() Traits {
	traits := j.valueOptions.Traits()
	traits.WholeLists = true
	return traits
}

func (j *structure) instruction() (string, error) { return j.instruct("the JSON", giveAlone) }

func (j *structure) Score(ctx context.Context, c Input) (Metrics, error) { return j.score(ctx, c, j) }

func (j *structure) compare(answer, expected string) (verdict, error) {
	mismatch, err := j.compareJSON(answer, expected)
	return verdict{mismatch: mismatch}, err
}

// jsonOptions say when two JSON values are equal.
type jsonOptions struct {
	letterCase
	tolerance
	subset, anyOrder bool
}

func (j *jsonOptions) addFlags(flags *pflag.FlagSet) {
	j.letterCase.addFlags(flags)
	j.tolerance.addFlags(flags)
}

func (j *jsonOptions) addSubsetFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&j.subset, "subset", false, "allow keys beyond the expected ones")
}

func decodeJSON(text string) (value any, err error) {
	if _, err := jsonval.Clean([]byte(text), jsonval.MaxDepth); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func (j *jsonOptions) compareJSON(answer, expected string) (string, error) {
	want, err := decodeJSON(expected)
	if err != nil {
		return "", fmt.Errorf("is not JSON: %w", err)
	}
	got, err := decodeJSON(answer)
	if err != nil {
		return "the answer is not JSON: " + err.Error(), nil //nolint:nilerr // the answer's fault, not the judge's
	}
	return j.difference("$", got, want), nil
}

// difference names the first place where two JSON values differ, or returns "".
func (j *jsonOptions) difference(at string, got, want any) string {
	same := false
	switch want := want.(type) {
	case map[string]any:
		if got, isObject := got.(map[string]any); isObject {
			return j.objectDifference(at, got, want)
		}
	case []any:
		got, isList := got.([]any)
		same = isList && len(got) == len(want)
		if same && j.anyOrder {
			same = inAnyOrder(got, want, func(got, want any) bool { return j.difference(at, got, want) == "" })
		} else if same {
			for i := range want {
				if difference := j.difference(fmt.Sprintf("%s[%d]", at, i), got[i], want[i]); difference != "" {
					return difference
				}
			}
		}
	case json.Number:
		if got, isNumber := got.(json.Number); isNumber {
			a, okA := expression.Decimal(got.String())
			b, okB := expression.Decimal(want.String())
			same = got == want || okA && okB && j.isClose(a, b)
		}
	case string:
		got, isText := got.(string)
		same = isText && j.fold(normal(got)) == j.fold(normal(want))
	default:
		same = got == want
	}
	if same {
		return ""
	}
	return fmt.Sprintf("at %s expected %s, got %s", at, words.Short(string(jsonval.Of(want)), 60),
		words.Short(string(jsonval.Of(got)), 60))
}

func (j *jsonOptions) objectDifference(at string, got, want map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		member, present := got[key]
		if !present {
			return at + "." + key + " is missing"
		}
		if difference := j.difference(at+"."+key, member, want[key]); difference != "" {
			return difference
		}
	}
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, wanted := want[key]; !wanted && !j.subset {
			return at + "." + words.Short(key, 60) + " is not expected"
		}
	}
	return ""
}
