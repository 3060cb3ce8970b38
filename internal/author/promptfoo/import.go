// Package promptfoo turns a promptfooconfig.yaml into a task and a solution, for tp import. It runs none of the config's code.
//
// Tests become inline cases, assertions become checks, and providers and prompts become a matrix. What cannot be carried is
// named by its line. A test that would pass more easily without that part is written as a skipped case.
package promptfoo

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"trapstreet/internal/author"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"

	"go.yaml.in/yaml/v4"
)

// helpers call the config's own code as promptfoo would, once the task runs.
//
//go:embed helpers/*.js helpers/*.mjs helpers/*.py
var helpers embed.FS

// Imported is what an import made.
type Imported struct {
	// TaskDir and SolutionDir are as the user would name them. A table of tests makes no solution.
	TaskDir, SolutionDir string
	Cases, Skipped       int
	Providers, Prompts   []string
	// Graders are the models that checks ask.
	Graders []string
	// Left are the parts that were not carried, or not in full.
	Left config.Problems
}

// importer is one import under way.
type importer struct {
	Imported
	ctx context.Context
	// root is the config's folder, and dest the one to be made. Files go to aside until all are there.
	root, dest, aside string
	// taskFolder is below those two.
	taskFolder string
	// derived are the variables that stand for a template's filters, named all that the prompts name, and given those of them that a test has.
	derived      map[string]expression
	named, given map[string]bool
	// parsesOutput is set where promptfoo would hand assertions an object.
	parsesOutput bool
	// written has the path of each file by its content.
	written map[string]string
	left    map[config.Problem]bool
	err     error
}

// Recognises reports whether a file is a config of promptfoo's, or a table of its tests.
func Recognises(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml":
		return paths.Exists(path)
	case ".csv", ".tsv", ".xlsx":
		return hasExpectedColumn(path)
	default:
		return strings.HasPrefix(filepath.Base(path), "promptfooconfig.")
	}
}

// Import writes nothing unless it can write all.
func Import(ctx context.Context, source, dir string) (*Imported, error) {
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s exists and is not an empty folder\nchoose a new one", dir)
	}
	if config.IsCode(source) {
		return nil, fmt.Errorf("%s is code, which tp import does not run\nwrite the config as YAML or JSON", source)
	}
	source, errSource := filepath.Abs(source)
	dest, errDest := filepath.Abs(dir)
	if err := cmp.Or(errSource, errDest, os.MkdirAll(filepath.Dir(dest), 0o777)); err != nil {
		return nil, err
	}
	im := &importer{
		ctx: ctx, root: paths.Resolved(filepath.Dir(source)), dest: filepath.Join(paths.Resolved(filepath.Dir(dest)), filepath.Base(dest)),
		derived: map[string]expression{}, named: map[string]bool{}, given: map[string]bool{},
		written: map[string]string{}, left: map[config.Problem]bool{},
	}
	im.aside = author.Aside(dest)
	defer os.RemoveAll(im.aside)
	if err := cmp.Or(im.convert(source, dir), im.err); err != nil {
		return nil, errors.Join(err, im.Left.Err())
	}
	return &im.Imported, author.MoveIntoPlace(im.aside, dest)
}

// configKeys are those that are carried.
var configKeys = strings.Fields("description prompts providers targets tests defaultTest scenarios $schema")

func (im *importer) convert(source, dir string) error {
	top, err := load(source)
	if err != nil {
		return err
	}
	im.TaskDir = dir
	if top.isList() { // tests alone
		return im.writeTask(author.FolderName(dir), item{}, im.testsIn(top), true)
	}
	if !slices.ContainsFunc(configKeys[1:], top.has) {
		return top.pos().Problem("this is no config of promptfoo's, as it has no prompts, providers or tests\na dataset can be CSV, JSON, Parquet or xlsx")
	}
	im.leaveOthers(top, configKeys...)
	im.taskFolder = "task"
	im.TaskDir = filepath.Join(dir, im.taskFolder)
	name := cmp.Or(top.get("description").text(), author.FolderName(dir))
	im.writeSolution(top, dir)
	tests := im.testsIn(top.get("tests"))
	if top.has("scenarios") {
		tests = append(tests, im.scenarios(top.get("scenarios"))...)
	} else if !top.has("tests") { // each prompt is then sent once
		tests = []test{{layers: []item{{top.file, &yaml.Node{Kind: yaml.MappingNode, Line: 1}}}}}
	}
	err = im.writeTask(name, im.inPlace(top.get("defaultTest")), tests, false)
	for _, variable := range slices.Sorted(maps.Keys(im.named)) {
		if !im.given[variable] && top.has("prompts") {
			im.leave(top.get("prompts"), "no test has the variable %s, so it is empty in the prompt", variable)
		}
	}
	return err
}

// leave notes a part that is not carried, once however many tests have it.
func (im *importer) leave(at item, format string, args ...any) {
	problem := at.pos().Problem(format, args...)
	if !im.left[problem] {
		im.left[problem] = true
		im.Left = append(im.Left, problem)
	}
}

func (im *importer) leaveOthers(mapping item, known ...string) {
	for key, value := range mapping.entries() {
		if !slices.Contains(known, key.text()) && !config.HasAnchor(value.node) {
			im.leave(key, "%s is not carried", key.text())
		}
	}
}

// write puts a file in a folder of the result, and returns its name. With a * in that, a number takes its place.
func (im *importer) write(folder, name, content string) string {
	key := folder + "\x00" + name + "\x00" + content
	if known, isWritten := im.written[key]; isWritten {
		return known
	}
	pattern := name
	for number := 1; strings.Contains(pattern, "*"); number++ {
		name = strings.Replace(pattern, "*", strconv.Itoa(number), 1)
		if !paths.Exists(filepath.Join(im.aside, folder, name)) {
			break
		}
	}
	path := filepath.Join(im.aside, folder, name)
	im.err = cmp.Or(im.err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
	im.written[key] = name
	return name
}

// helper puts one in a folder, and tells it where the config's folder is from there.
func (im *importer) helper(folder, name string) string {
	content, _ := helpers.ReadFile("helpers/" + name)
	root, _ := filepath.Rel(filepath.Join(im.dest, folder), im.root)
	return im.write(folder, name, strings.Replace(string(content), `"CONFIG_FOLDER"`, author.Quoted(root), 1))
}
