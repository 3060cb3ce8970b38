package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/score/checks"
)

// assertion is one of a test's, with its value filled in.
type assertion struct {
	item
	test  test
	kind  string
	not   bool
	value jsonval.Value
	// code is set where the value names a function in a file.
	code *code
}

// carrier returns the checks that together are one assertion.
type carrier func(*importer, assertion) ([]object, error)

// carrierOf is nil for a type that cannot be carried.
func carrierOf(kind string) carrier {
	return map[string]carrier{
		"contains": contains, "contains-any": contains, "contains-all": contains,
		"icontains": contains, "icontains-any": contains, "icontains-all": contains,
		"equals": equals, "starts-with": startsWith, "regex": regex, "is-json": isJSON, "contains-json": containsJSON,
		"javascript": javascript, "python": python, "latency": latency, "cost": cost, "similar": similar,
		"llm-rubric": rubric, "g-eval": rubric, "model-graded-closedqa": rubric, "factuality": rubric, "model-graded-factuality": rubric,
	}[kind]
}

func (im *importer) checksOf(t test, listed item, with vars.Vars, cannot refusal) (all []jsonval.Value) {
	for _, each := range im.flattened(listed, 0) {
		kind, not := strings.CutPrefix(each.get("type").text(), "not-")
		switch {
		case each.get("weight").text() == "0":
			im.leave(each, "this assertion is not carried, as with no weight it always passes")
		case kind == "assert-set" && !each.has("threshold"):
			all = append(all, im.checksOf(t, each.get("assert"), with, cannot)...)
		default:
			made, err := im.carry(assertion{item: each, test: t, kind: kind, not: not}, with)
			if err != nil {
				why, _, _ := strings.Cut(err.Error(), "\n")
				cannot(each, "%s is not carried: %s", cmp.Or(each.get("type").text(), "this assertion"), why)
			}
			all = append(all, made...)
		}
	}
	return all
}

func (im *importer) carry(a assertion, with vars.Vars) (made []jsonval.Value, err error) {
	if carrierOf(a.kind) == nil {
		return nil, errors.New("tp has no check like it")
	}
	im.leaveOthers(a.item, "type", "value", "threshold", "metric", "provider", "transform", "config", "description")
	if err := im.readValue(&a, with); err != nil {
		return nil, err
	}
	objects, err := carrierOf(a.kind)(im, a)
	if err != nil {
		return nil, err
	}
	of, err := im.transformOf(a)
	if err != nil {
		return nil, err
	}
	name, _ := render(a.get("metric").text(), with)
	for _, check := range objects {
		fields := jsonval.Of(check.with("of", of).with("name", vars.Escape(name)))
		if fields.Get("cmd") == nil {
			if err := checks.Validate(im.ctx, fields, filepath.Join(im.aside, im.taskFolder)); err != nil {
				return nil, err
			}
		}
		made = append(made, fields)
	}
	return made, nil
}

func (im *importer) readValue(a *assertion, with vars.Vars) (err error) {
	written := a.get("value")
	a.value = written.json()
	switch {
	case written.namesFile() && namesCode(written.text()):
		found, err := im.findCode(written, written.text())
		a.code = &found
		if err == nil && a.kind != "javascript" && a.kind != "python" {
			err = errors.New("code would make its value")
		}
		return err
	case written.namesFile() && isData.MatchString(written.text()):
		a.value = im.inPlace(written).json()
	case written.namesFile():
		text, err := im.readText(written, written.text())
		a.value = jsonval.Of(strings.TrimSpace(text))
		return err
	case !written.isMap():
		a.value, err = eachText(a.value, func(text string) (string, error) { return render(text, with) })
	}
	return err
}

var isData = lazyregexp.New(`(?i)\.(json|ya?ml)$`)

// transformOf returns a check's "of": the test's transform, and then the assertion's.
func (im *importer) transformOf(a assertion) (of string, _ error) {
	for _, each := range []item{cmp.Or(a.test.option("transform"), a.test.option("postprocess")), a.get("transform")} {
		source := strings.TrimSpace(each.text())
		switch {
		case each.isAbsent():
			continue
		case each.namesFile():
			return "", errors.New("its transform is in a file")
		case of == "" && !strings.Contains(source, "\n") && !strings.Contains(source, "context") && !im.parsesOutput:
			of = source
			continue
		case of == "" && im.parsesOutput:
			of = "JSON.parse(output)"
		}
		of = fmt.Sprintf("(%s)(%s, { vars })", functionOf(source), cmp.Or(of, "output"))
	}
	return of, nil
}

// escaped keeps a value's braces from being read as variables.
func (a assertion) escaped(value jsonval.Value) jsonval.Value {
	value, _ = eachText(value, func(text string) (string, error) { return vars.Escape(text), nil })
	return value
}

// one is a check of a kind, under the assertion's not.
func (a assertion) one(kind string, value any) object {
	return object{{kind, value}}.with("not", a.not)
}

func (a assertion) threshold() (jsonval.Value, error) {
	written := a.get("threshold")
	if written.isAbsent() {
		return nil, nil
	}
	number, err := strconv.ParseFloat(written.text(), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, errors.New("its threshold is not a number")
	}
	return jsonval.Of(number), nil
}
