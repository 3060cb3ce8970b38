package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/base/words"
)

// MaxFileBytes limits a YAML file, both as it is stored and with its aliases expanded.
const MaxFileBytes = 64 << 20

// document is a YAML file being read. It collects problems instead of stopping at the first.
type document struct {
	file     string
	root     *yaml.Node
	problems Problems
	warnings Problems
	warned   map[string]bool
	// lists holds what the longer lists of texts came to, as aliases may name one any number of times.
	lists map[*yaml.Node][]string
	// commands has the lines of the checks that are programs.
	commands map[string]bool
}

func readDocument(file string) (*document, error) {
	text, err := textfile.Read(file, MaxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err != nil {
		return nil, Pos{File: file}.Problem("%v", paths.Cause(err))
	}
	return parseDocument(file, text)
}

func decodeDocument(file string, raw []byte) (*document, error) {
	text, err := textfile.Decode(raw)
	if err != nil {
		return nil, Pos{File: file}.Problem("%v", err)
	}
	return parseDocument(file, text)
}

func parseDocument(file string, text []byte) (*document, error) {
	root, err := ParseYAML(file, text)
	if err != nil {
		return nil, err
	}
	return &document{file: file, root: root, warned: map[string]bool{}, lists: map[*yaml.Node][]string{}, commands: map[string]bool{}}, nil
}

func (d *document) pos(node *yaml.Node) Pos { return Pos{d.file, node.Line, node.Column} }

func (d *document) fail(node *yaml.Node, format string, args ...any) {
	d.problems = append(d.problems, d.pos(node).Problem(format, args...))
}

// warn gives each message once, however many cases earn it.
func (d *document) warn(node *yaml.Node, format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !d.warned[message] {
		d.warned[message] = true
		d.warnings = append(d.warnings, Problem{d.pos(node), message})
	}
}

// err returns the problems, and with them the warnings, as a misspelt key often explains them.
func (d *document) err() error {
	if len(d.problems) == 0 {
		return nil
	}
	return slices.Concat(d.problems, d.warnings)
}

type entry struct{ key, value *yaml.Node }

// entries returns a mapping's pairs in order, with aliases followed and merge keys applied.
func (d *document) entries(node *yaml.Node, what string) []entry {
	node = follow(node)
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		d.fail(node, "%s must be a mapping of keys to values, not %s", what, describe(node))
		return nil
	}
	var merged, own []entry
	for pair := range slices.Chunk(node.Content, 2) {
		key := follow(pair[0])
		value := follow(pair[1])
		if key.Value != "<<" || key.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			own = append(own, entry{key, value})
			continue
		}
		// Of several merged mappings the first wins, so it goes last.
		for _, source := range slices.Backward(asList(value)) {
			merged = append(merged, d.entries(source, "what << merges")...)
		}
	}
	own = lastWins(own, func(key *yaml.Node) {
		d.warn(key, "key %q is repeated; the last one is used", key.Value)
	})
	if len(merged) == 0 {
		return own
	}
	return lastWins(append(merged, own...), func(*yaml.Node) {})
}

func lastWins(entries []entry, repeated func(key *yaml.Node)) []entry {
	place := map[string]int{}
	var unique []entry
	for _, e := range entries {
		if i, seen := place[e.key.Value]; seen {
			repeated(e.key)
			unique[i] = e
		} else {
			place[e.key.Value] = len(unique)
			unique = append(unique, e)
		}
	}
	return unique
}

// fields returns a mapping's values by key, and warns of keys that are not known.
func (d *document) fields(node *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for _, e := range d.entries(node, what) {
		name := e.key.Value
		if slices.Contains(known, name) {
			values[name] = e.value
		} else if seen := what + "." + name; !d.warned[seen] {
			d.warned[seen] = true
			d.warn(e.key, "unknown key %q is ignored%s", name, words.DidYouMean(name, known))
		}
	}
	return values
}

func follow(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// asList lets one value stand for a list of one.
func asList(node *yaml.Node) []*yaml.Node {
	switch {
	case isNull(node):
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	default:
		return []*yaml.Node{node}
	}
}

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	default:
		return fmt.Sprintf("%.40q", node.Value)
	}
}
