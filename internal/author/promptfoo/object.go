package promptfoo

import (
	"cmp"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
)

// object is a mapping that keeps its order, to be written as YAML.
type object []member

type member struct {
	key   string
	value any
}

// with leaves out a value that is empty.
func (o object) with(key string, value any) object {
	if v := reflect.ValueOf(value); !v.IsValid() || v.IsZero() {
		return o
	}
	return append(o, member{key, value})
}

// MarshalJSON implements json.Marshaler.
func (o object) MarshalJSON() ([]byte, error) {
	var parts []string
	for _, m := range o {
		parts = append(parts, string(jsonval.Of(m.key))+":"+string(jsonval.Of(m.value)))
	}
	return []byte("{" + strings.Join(parts, ",") + "}"), nil
}

// longText is worth writing once, however many cases have it.
const longText = 400

// yaml writes the object for people to edit.
func (o object) yaml() string {
	root := nodeOf(jsonval.Of(o), map[string]*yaml.Node{})
	text, _ := yaml.Dump(root, yaml.WithIndent(2), yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false)) // it has only plain nodes
	return string(text)
}

func nodeOf(value jsonval.Value, seen map[string]*yaml.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value.Text()}
	switch {
	case value.IsObject():
		node = &yaml.Node{Kind: yaml.MappingNode}
		for key, each := range value.Members() {
			node.Content = append(node.Content, nodeOf(jsonval.Of(key), nil), nodeOf(each, seen))
		}
	case value[0] == '[':
		node = &yaml.Node{Kind: yaml.SequenceNode}
		for each := range value.Items() {
			node.Content = append(node.Content, nodeOf(each, seen))
		}
	case seen[node.Value] != nil:
		first := seen[node.Value]
		first.Anchor = cmp.Or(first.Anchor, "text-"+filehash.Value(node.Value)[:8])
		return &yaml.Node{Kind: yaml.AliasNode, Value: first.Anchor, Alias: first}
	case value.IsString():
		node.Tag = "!!str"
		if strings.TrimLeft(node.Value, " \t\n") != node.Value { // which a block would need a mark for
			node.Style = yaml.DoubleQuotedStyle
		}
		if len(node.Value) >= longText && seen != nil {
			seen[node.Value] = node
		}
	}
	return node
}
