package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
)

// item is a value in one of the config's files. The zero item is one that is absent.
type item struct {
	file string
	node *yaml.Node
}

func (i item) at(node *yaml.Node) item { return item{i.file, cmp.Or(node.Alias, node)} }

func (i item) pos() config.Pos {
	if i.node == nil {
		return config.Pos{File: i.file}
	}
	return config.Pos{File: i.file, Line: i.node.Line, Column: i.node.Column}
}

func (i item) isAbsent() bool { return i.node == nil || i.node.ShortTag() == "!!null" }
func (i item) isList() bool   { return i.node != nil && i.node.Kind == yaml.SequenceNode }
func (i item) isMap() bool    { return i.node != nil && i.node.Kind == yaml.MappingNode }
func (i item) isScalar() bool { return !i.isAbsent() && i.node.Kind == yaml.ScalarNode }
func (i item) isTrue() bool   { return strings.EqualFold(i.text(), "true") }

// text is empty for all but a scalar.
func (i item) text() string {
	if !i.isScalar() {
		return ""
	}
	return i.node.Value
}

func (i item) json() jsonval.Value { return config.ValueOf(i.node) }

func (i item) entries() iter.Seq2[item, item] {
	return func(yield func(key, value item) bool) {
		for key, value := range config.Entries(i.node) {
			if !yield(i.at(key), i.at(value)) {
				return
			}
		}
	}
}

func (i item) get(name string) item {
	for key, value := range i.entries() {
		if key.text() == name && !value.isAbsent() {
			return value
		}
	}
	return item{}
}

func (i item) has(name string) bool { return !i.get(name).isAbsent() }

// list lets one value stand for a list of one.
func (i item) list() (items []item) {
	if !i.isList() && !i.isAbsent() {
		return []item{i}
	}
	for _, node := range cmp.Or(i.node, &yaml.Node{}).Content {
		items = append(items, i.at(node))
	}
	return items
}

const filePrefix = "file://"

func (i item) namesFile() bool { return strings.HasPrefix(i.text(), filePrefix) }

// load reads a file of data. A table or JSON Lines comes to a list.
func load(path string) (item, error) {
	extension := strings.ToLower(filepath.Ext(path))
	if slices.Contains([]string{".csv", ".tsv", ".xlsx"}, extension) {
		return loadTable(path)
	}
	if !slices.Contains([]string{".yaml", ".yml", ".json", ".jsonl"}, extension) {
		return item{}, fmt.Errorf("%s is not YAML, JSON or a table", filepath.Base(path))
	}
	text, err := textfile.Read(path, config.MaxFileBytes)
	if err != nil {
		return item{}, fmt.Errorf("%s: %w", paths.Short(path), paths.Cause(err))
	}
	if extension == ".jsonl" {
		text = jsonLine.Compiled().ReplaceAll(text, []byte("- {"))
	}
	node, err := config.ParseYAML(path, text)
	return item{path, node}, err
}

var jsonLine = lazyregexp.New(`(?m)^[ \t]*\{`)

// find returns the files that a path or a pattern names, from the folder of the config or else of the file that has it.
func (im *importer) find(at item, name string) ([]string, error) {
	name = strings.TrimPrefix(name, filePrefix)
	for _, dir := range []string{im.root, filepath.Dir(at.file)} {
		if path := paths.From(dir, name); paths.Exists(path) {
			return []string{path}, nil
		}
		if found := glob(paths.From(dir, name)); found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("there is no file %s", name)
}

// glob lets ** stand for any number of folders.
func glob(pattern string) (found []string) {
	top, rest, isDeep := strings.Cut(pattern, "**/")
	if !isDeep {
		found, _ = filepath.Glob(pattern)
		return found
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			matches, _ := filepath.Glob(filepath.Join(path, rest))
			found = append(found, matches...)
		}
		return nil
	})
	return found
}

func (im *importer) readText(at item, name string) (string, error) {
	found, err := im.find(at, name)
	if err != nil {
		return "", err
	}
	return readText(found[0])
}

func readText(path string) (string, error) {
	text, err := textfile.ReadRegular(path, config.MaxFileBytes)
	if err == nil && strings.ContainsRune(text, 0) {
		err = errors.New("it is not text")
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", filepath.Base(path), paths.Cause(err))
	}
	return text, nil
}

// loadAll reads the files of data that an item names. What fails is left out.
func (im *importer) loadAll(named item) (loaded []item) {
	found, err := im.find(named, named.text())
	for _, path := range found {
		each, errEach := load(path)
		if err = cmp.Or(err, errEach); errEach == nil {
			loaded = append(loaded, each)
		}
	}
	if err != nil {
		im.leave(named, "this is not carried: %v", err)
	}
	return loaded
}

// inPlace returns the content of the file that an item names, or else the item.
func (im *importer) inPlace(i item) item {
	if !i.namesFile() {
		return i
	}
	return cmp.Or(im.loadAll(i)...)
}

// code is a function in a file of the config's. Its path is from the config's folder.
type code struct{ path, function string }

var codeName = lazyregexp.New(`^(?:file://)?(.+\.(?:py|[cm]?[jt]s))(?::([\w.]+))?$`)

func namesCode(text string) bool { return codeName.MatchString(text) }

func (im *importer) findCode(at item, text string) (code, error) {
	match := codeName.FindStringSubmatch(text)
	found, err := im.find(at, match[1])
	if err != nil {
		return code{}, err
	}
	path, err := filepath.Rel(im.root, found[0])
	return code{path, match[2]}, err
}

func (c code) isPython() bool { return filepath.Ext(c.path) == ".py" }
