package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/jsonval"
)

// ValueOf returns YAML as JSON.
func ValueOf(node *yaml.Node) jsonval.Value {
	return (&document{warned: map[string]bool{}}).value(node, typedDepth)
}

// typedDepth is where values stop being ones that a person wrote for their text: in {contains: True} and {contains: [True]} they are.
const typedDepth = 2

// value keeps a scalar as it was typed, so 007 and 1.50 lose nothing. It is a string unless it is JSON as it stands.
func (d *document) value(node *yaml.Node, depth int) jsonval.Value {
	node = follow(node)
	var parts [][]byte
	switch {
	case isNull(node):
		return jsonval.Value("null")
	case node.Kind == yaml.MappingNode:
		for _, e := range d.entries(node, "it") {
			parts = append(parts, slices.Concat(jsonval.Of(e.key.Value), []byte(":"), d.value(e.value, depth+1)))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, d.value(item, depth))
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	case node.ShortTag() == "!!bool" && depth >= typedDepth:
		return jsonval.Value(strings.ToLower(node.Value))
	case node.ShortTag() != "!!str" && json.Valid([]byte(node.Value)):
		return jsonval.Value(node.Value)
	default:
		return jsonval.Of(node.Value)
	}
}

// Entries yields a mapping's keys and values, with aliases followed and merge keys applied. Any other node has none.
func Entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for _, e := range (&document{warned: map[string]bool{}}).entries(node, "it") {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// HasAnchor reports whether a node holds something for aliases to name.
func HasAnchor(node *yaml.Node) bool {
	return node != nil && (node.Anchor != "" || slices.ContainsFunc(node.Content, HasAnchor))
}
