package task

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"trapstreet/internal/config"

	"github.com/dustin/go-humanize"
)

// table is a part of a TOML file. It reads values as leniently as Harbor does, so "600" is a number, and keeps the first problem.
type table struct {
	// path leads to it, and ends in a dot.
	path    string
	values  map[string]any
	problem *error
}

func (t table) fail(key, wanted string) {
	if *t.problem == nil {
		*t.problem = fmt.Errorf("%s%s must be %s\ncorrect it; it is now %.60q", t.path, key, wanted, fmt.Sprint(cmp.Or(t.values[key], any("missing"))))
	}
}

func (t table) table(key string) table {
	values, isTable := t.values[key].(map[string]any)
	if !isTable && t.values[key] != nil {
		t.fail(key, "a table")
	}
	return table{t.path + key + ".", values, t.problem}
}

// tables reads a list, in which an item that is no table stands for one with that value under a main key.
func (t table) tables(key, main string) (tables []table) {
	list, isList := t.values[key].([]any)
	if !isList && t.values[key] != nil {
		t.fail(key, "a list")
	}
	for _, item := range list {
		values, isTable := item.(map[string]any)
		if !isTable {
			values = map[string]any{main: item}
		}
		tables = append(tables, table{t.path + key + ".", values, t.problem})
	}
	return tables
}

func (t table) isFilled(key string) bool {
	return !slices.Contains([]string{"<nil>", "", "[]", "map[]"}, fmt.Sprint(t.values[key]))
}

func (t table) text(key string) string {
	switch value := t.values[key].(type) {
	case nil:
	case string, int64, float64, bool:
		if text := fmt.Sprint(value); !strings.ContainsRune(text, 0) {
			return text
		}
		t.fail(key, "text without a NUL character")
	default:
		t.fail(key, "text")
	}
	return ""
}

func (t table) required(key string) string {
	text := t.text(key)
	if text == "" {
		t.fail(key, "given")
	}
	return text
}

func (t table) choice(key string, choices ...string) string {
	text := strings.ToLower(t.text(key))
	if text != "" && !slices.Contains(choices, text) {
		t.fail(key, "one of "+strings.Join(choices, ", "))
	}
	return text
}

func (t table) boolean(key string, fallback bool) bool {
	text := t.choice(key, "true", "false")
	return text == "true" || text == "" && fallback
}

func (t table) number(key string, fallback float64) float64 {
	if t.values[key] == nil {
		return fallback
	}
	number, err := strconv.ParseFloat(fmt.Sprint(t.values[key]), 64)
	if err != nil || number < 0 || math.IsNaN(number) || math.IsInf(number, 0) {
		t.fail(key, "a number, 0 or more")
		return fallback
	}
	return number
}

func (t table) seconds(key string, fallback float64) time.Duration {
	return time.Duration(min(t.number(key, fallback), config.LongestTimeout.Seconds()) * float64(time.Second))
}

// megabytes reads KEY_mb, or the older KEY = "2G".
func (t table) megabytes(key string) int64 {
	size := strings.ToUpper(strings.TrimSpace(t.text(key)))
	if size == "" {
		return int64(min(t.number(key+"_mb", 0), 1e12))
	}
	// To Harbor every unit is a power of 1,024, and a size must have one.
	bytes, err := humanize.ParseBytes(strings.TrimRight(size, "IB") + "iB")
	if err != nil {
		t.fail(key, `a size, such as "2G" or "512M"`)
	}
	return int64(bytes >> 20)
}

func (t table) variables(key string) map[string]string {
	inner := t.table(key)
	variables := map[string]string{}
	for name := range inner.values {
		variables[name] = inner.text(name)
		if !config.IsVariableName(name) {
			inner.fail(name, "named as a variable is")
		}
	}
	return variables
}
