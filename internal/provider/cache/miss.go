package cache

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
)

const (
	// mostCompared stored requests are read to explain a miss, those of the same case first.
	mostCompared = 500
	mostShown    = 4
)

// Explain says how a call that the store lacks differs from the nearest one that it has.
func (s *Store) Explain(k Key, caseID string, request []byte) string {
	asked := decode(request)
	var nearest *difference
	var of *stored
	for _, path := range s.candidates(k, caseID) {
		entry := read(path)
		if entry == nil {
			continue
		}
		d := &difference{}
		d.add("", decode(entry.request()), asked)
		if entry.Format > 0 {
			d.add("the header anthropic-beta or openai-beta", entry.Betas, k.Betas)
		}
		d.add("the address", entry.Upstream+entry.Path, k.Upstream+k.Path)
		// A request that goes on from a stored one is further from it than one that was edited.
		if nearest == nil || cmp.Or(d.missing-nearest.missing, len(d.places)-len(nearest.places), d.bytes-nearest.bytes) < 0 {
			nearest, of = d, entry
		}
	}
	switch {
	case nearest == nil:
		return "the cache holds no call"
	case len(nearest.places) > 0:
		shown := nearest.places[:min(len(nearest.places), mostShown)]
		if more := len(nearest.places) - len(shown); more > 0 {
			shown = append(shown, "and in "+words.Count(more, "more place"))
		}
		return fmt.Sprintf("it differs from the nearest stored request, of case %s:\n%s", of.Case, strings.Join(shown, "\n"))
	case PropertyOrder(of.request()) != k.Order:
		return "the same request is stored, but with the properties of a schema in another order"
	case of.Repeat == k.Repeat && of.Nth == k.Nth:
		return "the same request is stored, but its reply cannot stand for this call's: it was no whole answer, held a key, or went to another client"
	case k.Nth > 1:
		return fmt.Sprintf("the same request is stored, but the case has now made it %d times, which is more than before", k.Nth)
	default:
		return fmt.Sprintf("the same request is stored, but not for repeat %d", k.Repeat)
	}
}

func (s *Store) candidates(k Key, caseID string) []string {
	var same, own, others []string
	for _, file := range s.Files() {
		switch h := readHeader(file.Path); {
		case h.Request == k.Request:
			same = append(same, file.Path)
		case h.Case == caseID:
			own = append(own, file.Path)
		default:
			others = append(others, file.Path)
		}
	}
	if len(own) > 0 {
		others = nil
	}
	all := slices.Concat(same, own, others)
	return all[:min(len(all), mostCompared)]
}

func readHeader(path string) (h header) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		line, _ := bufio.NewReader(file).ReadBytes('\n')
		_ = json.Unmarshal(line, &h)
	}
	return h
}

func decode(request []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(request))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return string(request)
	}
	if object, isObject := value.(map[string]any); isObject {
		maps.DeleteFunc(object, func(name string, _ any) bool { return slices.Contains(changing, name) })
	}
	return value
}

// difference lists the places where two requests differ.
type difference struct {
	places []string
	// missing counts the items that only one of two lists has, and bytes the text that differs.
	missing, bytes int
	// role is that of the message which is being compared.
	role string
}

// absent stands for a member or an item that one side lacks.
type absent struct{}

func (d *difference) add(at string, stored, now any) {
	a, aIsObject := stored.(map[string]any)
	b, bIsObject := now.(map[string]any)
	x, xIsList := stored.([]any)
	y, yIsList := now.([]any)
	switch {
	case aIsObject && bIsObject:
		if role, isMessage := b["role"].(string); isMessage {
			d.role = " (role: " + words.Short(role, 20) + ")"
			defer func() { d.role = "" }()
		}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))))) {
			d.add(strings.TrimPrefix(at+"."+name, "."), member(a, name), member(b, name))
		}
	case xIsList && yIsList:
		d.missing += max(len(x)-len(y), len(y)-len(x))
		for i := range max(len(x), len(y)) {
			d.add(fmt.Sprintf("%s[%d]", at, i), item(x, i), item(y, i))
		}
	case !reflect.DeepEqual(stored, now):
		was := []rune(describe(stored))
		is := []rune(describe(now))
		same := 0
		for same < min(len(was), len(is)) && was[same] == is[same] {
			same++
		}
		d.bytes += len(was) + len(is) - 2*same
		d.places = append(d.places, fmt.Sprintf("%s\n  stored: %s\n  now:    %s", cmp.Or(at, "the body")+d.role, around(was, same), around(is, same)))
	}
}

func member(object map[string]any, name string) any {
	if value, has := object[name]; has {
		return value
	}
	return absent{}
}

func item(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return absent{}
}

func describe(value any) string {
	if value == (absent{}) {
		return "(absent)"
	}
	return string(jsonval.Of(value))
}

// around cuts a text down to the place where it starts to differ.
func around(text []rune, at int) string {
	const before, width = 24, 64
	if at <= before {
		return words.Short(string(text), width)
	}
	return "…" + words.Short(string(text[at-before:]), width)
}
