package promptfoo

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"trapstreet/internal/author"
	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
)

// test is one of the config's. Of its layers, a later one's settings take the place of an earlier one's, and all their assertions count.
type test struct{ layers []item }

func (t test) get(key string) (found item) {
	for _, layer := range t.layers {
		found = cmp.Or(layer.get(key), found)
	}
	return found
}

func (t test) option(key string) (found item) {
	for _, layer := range t.layers {
		found = cmp.Or(layer.get("options").get(key), found)
	}
	return found
}

// mostNested bounds files that name other files, which may name them in turn.
const mostNested = 4

func (im *importer) testsIn(listed item) (all []test) {
	for _, each := range im.flattened(listed, 0) {
		all = append(all, test{[]item{each}})
	}
	return all
}

func (im *importer) flattened(listed item, depth int) (all []item) {
	for _, each := range listed.list() {
		switch {
		case each.isMap() && !each.has("path"):
			all = append(all, each)
		case each.isMap(), namesCode(each.text()), depth == mostNested:
			im.leave(each, "this is not carried, as code would make its content\nwrite that out as YAML or CSV")
		case each.isScalar():
			for _, loaded := range im.loadAll(each) {
				all = append(all, im.flattened(loaded, depth+1)...)
			}
		default:
			all = append(all, im.flattened(each, depth+1)...)
		}
	}
	return all
}

func (im *importer) scenarios(listed item) (all []test) {
	for _, scenario := range im.flattened(listed, 0) {
		im.leaveOthers(scenario, "description", "config", "tests")
		tests := im.flattened(scenario.get("tests"), 0)
		for _, settings := range im.flattened(scenario.get("config"), 0) {
			for _, each := range tests {
				all = append(all, test{[]item{settings, each}})
			}
		}
	}
	return all
}

// written is a case that is ready but for its id.
type written struct {
	description string
	tags        []string
	vars        object
	// shared are the checks of defaultTest.
	shared, own []jsonval.Value
	skip        bool
}

func (im *importer) writeTask(name string, defaults item, tests []test, asksAlone bool) error {
	var all []written
	for _, t := range tests {
		t.layers = append([]item{defaults}, t.layers...)
		all = append(all, im.casesOf(t)...)
		if len(all) > table.MaxRows {
			return errors.New("the tests come to more than the limit of 100,000 cases\nsplit them")
		}
	}
	if len(all) == 0 {
		return errors.New("no test could be carried, so nothing was written")
	}
	shared := all[0].shared
	if slices.ContainsFunc(all, func(c written) bool { return !reflect.DeepEqual(c.shared, shared) }) {
		shared = nil
	}
	var cases []object
	for i, c := range all {
		checks := slices.Concat(c.shared[len(shared):], c.own)
		if len(shared)+len(checks) == 0 { // which promptfoo passes
			checks = []jsonval.Value{jsonval.Of(object{{"js", true}})}
		}
		one := object{{"id", author.CaseID(i + 1)}}.with("description", c.description).with("tags", c.tags).with("skip", c.skip)
		if asksAlone {
			one = one.with("input", questionAmong(c.vars))
		}
		cases = append(cases, append(one, member{"vars", c.vars}).with("checks", checks))
		if c.skip {
			im.Skipped++
		} else {
			im.Cases++
		}
	}
	im.write(im.taskFolder, config.TaskFile, object{{"name", name}}.with("checks", shared).with("cases", cases).yaml())
	return nil
}

// questionAmong returns the input for tests that come with no prompt, or "" if it is not clear which variable that is.
func questionAmong(variables object) string {
	for _, m := range variables {
		isUsual := slices.Contains([]string{"question", "input", "prompt", "query"}, strings.ToLower(m.key))
		if placeholder := "{" + m.key + "}"; (isUsual || len(variables) == 1) && vars.Uses(placeholder, m.key) {
			return placeholder
		}
	}
	return ""
}

// These change whether a test passes, and so it is skipped without them.
var (
	decidingKeys    = strings.Fields("threshold provider providers prompts providerOutput assertScoringFunction")
	decidingOptions = strings.Fields("transformVars prefix suffix storeOutputAs")
)

func (im *importer) casesOf(t test) (cases []written) {
	skip := false
	cannot := func(at item, format string, args ...any) {
		im.leave(at, format+"; its test is skipped", args...)
		skip = true
	}
	for _, key := range decidingKeys {
		if found := t.get(key); !found.isAbsent() {
			cannot(found, "%s is not carried", key)
		}
	}
	for _, key := range decidingOptions {
		if found := t.option(key); !found.isAbsent() {
			cannot(found, "%s is not carried", key)
		}
	}
	for _, layer := range t.layers {
		im.leaveOthers(layer, slices.Concat(decidingKeys, strings.Fields("description vars assert options metadata"))...)
		im.leaveOthers(layer.get("options"), slices.Concat(decidingOptions, strings.Fields("provider transform postprocess disableVarExpansion disableDefaultAsserts"))...)
	}
	for _, variables := range im.varsOf(t, cannot) {
		c := written{description: t.get("description").text(), tags: tagsOf(t), vars: variables}
		with := vars.Vars(jsonval.Of(variables))
		if !t.option("disableDefaultAsserts").isTrue() {
			c.shared = im.checksOf(t, t.layers[0].get("assert"), with, cannot)
		}
		for _, layer := range t.layers[1:] {
			c.own = append(c.own, im.checksOf(t, layer.get("assert"), with, cannot)...)
		}
		c.skip = skip
		cases = append(cases, c)
	}
	return cases
}

// tagsOf keeps a test's metadata as a way to select it.
func tagsOf(t test) (tags []string) {
	for _, layer := range t.layers {
		for key, value := range layer.get("metadata").entries() {
			for _, each := range value.list() {
				tags = append(tags, key.text()+"="+words.Short(each.json().Text(), 100))
			}
		}
	}
	return tags
}
