package judges

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/task"
)

// valueFlags take a check's value, for the kinds whose value is not an expected one.
var valueFlags = map[string]string{"regex": "pattern", "llm": "rubric", "tests": "run"}

// AsCheck returns the kind that a check names, with some of its OptionsOf. A value that
// the kind is to compare with comes back as a case's expected files.
func AsCheck(name string, value jsonval.Value, options map[string]jsonval.Value) (_ Kind, expected *task.Files, err error) {
	kind, flags := Kinds[slices.Index(Names(), name)].withFlags()
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if err := setOption(flags, key, options[key]); err != nil {
			return nil, nil, err
		}
	}
	_, isFiles := kind.(*files)
	switch flag := valueFlags[name]; {
	case value.IsNull():
	case isFiles || options["expected"] != nil && flag == "":
		err = errors.New("it compares with the case's expected files, so it takes no value\nleave that out")
	case flag != "" && (value.IsObject() || value[0] == '[' || strings.TrimSpace(value.Text()) == ""):
		err = errors.New("its value must be one text, and not an empty one\nput it in quotes if it starts with [ or {")
	case flag != "":
		err = flags.Set(flag, value.Text())
	default:
		expected, err = expecting(kind, value)
	}
	if err == nil {
		err = kind.validate()
	}
	if err == nil && expected != nil { // a solution that failed is a 0 for every kind, unless the value is broken
		failed := Answering(task.Case{Expected: *expected}, "")
		failed.ExitCode = 1
		_, err = kind.Score(context.Background(), failed)
	}
	if err != nil {
		return nil, nil, errors.New(asKeys(err.Error()))
	}
	return kind, expected, nil
}

func expecting(kind Kind, value jsonval.Value) (*task.Files, error) {
	if _, isTools := kind.(*tools); isTools {
		if value.IsString() {
			value = jsonval.Of([]jsonval.Value{value})
		}
		return new(task.InMemory(map[string]string{"tools.json": string(value)})), nil
	}
	switch {
	case kind.Traits().WholeLists && value.IsString() && json.Valid([]byte(value.Text())):
		value = jsonval.Value("[" + value.Text() + "]")
	case kind.Traits().WholeLists:
		value = jsonval.Of([]jsonval.Value{value})
	case value.IsObject():
		return nil, errors.New("its value must be a text, or a list of which any one will do\nput it in quotes if it starts with {")
	}
	return new(task.Expecting(value)), nil
}

func setOption(flags *pflag.FlagSet, key string, value jsonval.Value) error {
	name := strings.ReplaceAll(key, "_", "-")
	values := slices.Collect(value.Items())
	for _, each := range append(values, value)[:max(len(values), 1)] {
		if err := flags.Lookup(name).Value.Set(each.Text()); err != nil {
			return fmt.Errorf("%s cannot be %.60s: %w", key, each.Text(), cmp.Or(errors.Unwrap(err), err))
		}
	}
	return nil
}

// OptionsOf spells a kind's flags as the keys of a check.
func OptionsOf(name string) (keys []string) {
	_, flags := Kinds[slices.Index(Names(), name)].withFlags()
	flags.VisitAll(func(flag *pflag.Flag) { keys = append(keys, strings.ReplaceAll(flag.Name, "-", "_")) })
	return keys
}

var flagName = lazyregexp.New(`--[a-z][a-z-]*:?`)

// asKeys spells the flags in a message as a check's keys.
func asKeys(message string) string {
	return flagName.ReplaceAllStringFunc(message, func(flag string) string {
		return strings.ReplaceAll(strings.Trim(flag, "-:"), "-", "_") + ":"
	})
}
