package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
)

// taskText is the text of a traptask.yaml, or nil for one that is to stay as it is.
type taskText []byte

// listEntry is a case that the list is to have. Its tags count only with newTags.
type listEntry struct {
	id      string
	tags    []string
	newTags bool
}

// editedList returns a task's file with these cases. A case that it had keeps its description, its skip
// and its comments, and all outside the list stays as it was typed.
func editedList(t *config.Task, entries []listEntry) (taskText, error) {
	isAsListed := func(entry listEntry, old *config.CaseEntry) bool { return entry.id == old.ID && !entry.newTags }
	if slices.EqualFunc(entries, listed(t), isAsListed) {
		return nil, nil
	}
	edited, err := withList(t, entries)
	if err != nil {
		return nil, err
	}
	if _, err := config.ParseTask(edited); err != nil {
		return nil, fmt.Errorf("%s cannot be updated as it is written: %w", config.TaskFile, err)
	}
	return edited, nil
}

func withList(t *config.Task, entries []listEntry) (taskText, error) {
	path := filepath.Join(t.Dir, config.TaskFile)
	text, err := textfile.Read(path, config.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	root, err := config.ParseYAML(path, text)
	if err != nil {
		return nil, err
	}
	at := keyIn(root, "cases")
	if at < 0 || root.Content[at+1].Kind != yaml.SequenceNode {
		return nil, t.Pos().Problem("its cases are not a plain list, so they cannot be updated\nwrite them out under cases")
	}
	list, nodes := root.Content[at+1], map[string]*yaml.Node{}
	for _, node := range list.Content {
		if i := keyIn(node, "id"); i >= 0 {
			nodes[node.Content[i+1].Value] = node
		}
	}
	list.Content, list.Style = nil, 0
	for _, entry := range entries {
		node := cmp.Or(nodes[entry.id], &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{plainText("id"), quotedText(entry.id)}})
		if entry.newTags {
			setTags(node, entry.tags)
		}
		list.Content = append(list.Content, node)
	}
	return splice(text, root, at)
}

func keyIn(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return i
		}
	}
	return -1
}

func plainText(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func quotedText(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text, Style: yaml.DoubleQuotedStyle}
}

func setTags(node *yaml.Node, tags []string) {
	if i := keyIn(node, "tags"); i >= 0 {
		node.Content = slices.Delete(node.Content, i, i+2)
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, tag := range tags {
		list.Content = append(list.Content, quotedText(tag))
	}
	if len(tags) > 0 {
		node.Content = append(node.Content, plainText("tags"), list)
	}
}

// splice writes the key of the cases anew, in the place of its old lines.
func splice(text []byte, root *yaml.Node, at int) ([]byte, error) {
	if root.Style == yaml.FlowStyle {
		return encode(root)
	}
	lines := slices.Collect(bytes.Lines(text))
	from := root.Content[at].Line - 1
	to := len(lines)
	if at+2 < len(root.Content) {
		to = root.Content[at+2].Line - 1
	}
	for to > from && bytes.IndexAny(lines[to-1], "#\n") == 0 { // these lead up to the next key
		to--
	}
	list, err := encodeList(root.Content[at+1])
	return slices.Concat(bytes.Join(lines[:from], nil), list, bytes.Join(lines[to:], nil)), err
}

// encodeList goes piece by piece, as the library takes kilobytes for each item until it has written them all.
func encodeList(list *yaml.Node) (text []byte, err error) {
	const pieceItems = 500
	piece := *list
	for i := 0; i == 0 || i < len(list.Content); i += pieceItems {
		piece.Content = list.Content[i:min(i+pieceItems, len(list.Content))]
		encoded, err := encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{plainText("cases"), &piece}})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			encoded = bytes.TrimPrefix(encoded, []byte("cases:\n"))
		}
		text = append(text, encoded...)
		piece = yaml.Node{Kind: yaml.SequenceNode}
	}
	return text, nil
}

func encode(node *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(node), encoder.Close())
	return text.Bytes(), err
}

func (text taskText) save(t *config.Task) error {
	if text == nil {
		return nil
	}
	return atomicfile.Write(filepath.Join(t.Dir, config.TaskFile), t.Dir, 0o666, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}
