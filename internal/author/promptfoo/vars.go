package promptfoo

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/author/dataset/table"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/vars"
)

// refusal notes why a test cannot be carried in full.
type refusal = func(at item, format string, args ...any)

// varsOf returns the variables of each case that a test makes. A list of texts makes one for each.
func (im *importer) varsOf(t test, cannot refusal) []object {
	var names []string
	values := map[string]item{}
	for _, layer := range t.layers {
		for _, set := range im.flattened(layer.get("vars"), 0) {
			for key, value := range set.entries() {
				if _, isKnown := values[key.text()]; !isKnown {
					names = append(names, key.text())
				}
				values[key.text()] = value
			}
		}
	}
	combinations := []object{{}}
	for _, name := range names {
		choices, err := im.choices(values[name], !t.option("disableVarExpansion").isTrue())
		if err != nil {
			cannot(values[name], "the variable %s is not carried: %v", name, err)
			continue
		}
		var longer []object
		for _, before := range combinations {
			for _, choice := range choices[:min(len(choices), table.MaxRows+1-len(longer))] {
				longer = append(longer, append(slices.Clip(before), member{name, choice}))
			}
		}
		combinations = longer
	}
	for i := range combinations {
		if err := fillEachOther(combinations[i]); err != nil {
			cannot(t.get("vars"), "a variable is not carried: %v", err)
		}
		combinations[i] = im.completed(combinations[i])
	}
	return combinations
}

func (im *importer) choices(value item, expands bool) (choices []jsonval.Value, _ error) {
	listed := []item{value}
	if value.isList() && expands && value.json().At("0").IsString() {
		listed = value.list()
	}
	for _, each := range listed {
		if !each.namesFile() {
			choices = append(choices, each.json())
			continue
		}
		found, err := im.find(each, each.text())
		if err != nil {
			return nil, err
		}
		for _, path := range found {
			text, err := variableIn(path)
			if err != nil {
				return nil, err
			}
			choices = append(choices, jsonval.Of(text))
		}
	}
	return choices, nil
}

func variableIn(path string) (string, error) {
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case namesCode(path):
		return "", errors.New("code would make its value")
	case extension == ".pdf":
		return "", errors.New("it is the text of a PDF")
	case extension == ".yaml" || extension == ".yml":
		loaded, err := load(path)
		return string(loaded.json()), err
	default:
		text, err := readText(path)
		return strings.TrimSpace(text), err
	}
}

// fillEachOther treats the texts as templates, as promptfoo does.
func fillEachOther(variables object) error {
	for i, m := range variables {
		value := m.value.(jsonval.Value)
		if !value.IsString() {
			continue
		}
		text, err := fillVariable(strings.TrimSuffix(value.Text(), "\n"), variables)
		if err != nil {
			return err
		}
		variables[i].value = jsonval.Of(text)
	}
	return nil
}

// fillVariable leaves a text as it is if the others cannot fill it, as it is then mostly code.
func fillVariable(text string, others object) (_ string, ofEnv error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	with := vars.Vars(jsonval.Of(others))
	filled, err := rewrite(text, asItIs, func(e expression) (string, error) {
		if e.path == "" || with.Get(e.path) != nil {
			return e.evaluate(with), nil
		}
		if e.envName() != "" {
			ofEnv = errOfEnv(e)
		}
		return "", vars.Missing{Name: e.path}
	})
	if err != nil {
		filled = text
	}
	return filled, ofEnv
}

// completed adds what the prompts name and the test lacks, and what stands for their filters.
func (im *importer) completed(variables object) object {
	with := vars.Vars(jsonval.Of(variables))
	for _, name := range slices.Sorted(maps.Keys(im.named)) {
		if with.Get(name) == nil {
			variables = append(variables, member{name, ""})
		} else {
			im.given[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(im.derived)) {
		variables = append(variables, member{name, im.derived[name].evaluate(with)})
	}
	return variables
}
