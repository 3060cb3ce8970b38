package schema

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/report"
	"trapstreet/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite report.json from the Go types")

// describe derives a schema from a type. Anything may be null or absent, as in the Python tool's reports.
func describe(t reflect.Type) map[string]any {
	kinds := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Float64: "number", reflect.Int: "integer",
		reflect.Int64:  "integer",
		reflect.Uint64: "integer", reflect.Slice: "array", reflect.Array: "array", reflect.Struct: "object", reflect.Map: "object",
	}
	schema := map[string]any{"type": []string{kinds[t.Kind()], "null"}}
	switch {
	case t == reflect.TypeFor[jsonval.Value]():
		return map[string]any{}
	case t.Kind() == reflect.Pointer:
		return describe(t.Elem())
	case kinds[t.Kind()] == "array":
		schema["items"] = describe(t.Elem())
	case t.Kind() == reflect.Map:
		schema["additionalProperties"] = describe(t.Elem())
	case t.Kind() == reflect.Struct:
		properties := map[string]any{}
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
				properties[name] = describe(field.Type)
			}
		}
		schema["properties"] = properties
	}
	return schema
}

func TestTheReportsSchemaFollowsItsType(t *testing.T) {
	schema := describe(reflect.TypeFor[report.Report]())
	schema["$schema"], schema["title"] = "https://json-schema.org/draft/2020-12/schema", "report.json"
	schema["type"], schema["required"] = "object", []string{"cases_results"}
	want := []byte(jsonval.Of(schema).Indented() + "\n")
	if *update {
		testkit.Must(t, os.WriteFile("report.json", want, 0o666))
	} else if got, _ := Of("report.json"); !bytes.Equal(got, want) {
		t.Error("report.json is stale; run: go test ./internal/author/schema -update")
	}
}

func TestTheYAMLSchemasKnowEveryKey(t *testing.T) {
	for name, want := range map[string][]string{"trap": config.SolutionKeys, "traptask": config.TaskKeys} {
		text, _ := Of(name)
		var schema jsonval.Value
		testkit.Must(t, json.Unmarshal(text, &schema))
		var got []string
		for key := range schema.Get("properties").Members() {
			got = append(got, key)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has %v, want %v", name, got, want)
		}
	}
}

func TestExamplesAreValid(t *testing.T) {
	for name, pattern := range map[string]string{
		"trap": "../../../examples/*/*/trap.yaml", "traptask": "../../../examples/*/*/traptask.yaml",
		"report": "../../../cmd/tp/testdata/released/*.json",
	} {
		text, _ := Of(name)
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		testkit.Must(t, err)
		compiler := jsonschema.NewCompiler()
		testkit.Must(t, compiler.AddResource(name, document))
		schema, err := compiler.Compile(name)
		testkit.Must(t, err)
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 || schema.Validate(map[string]any{"cmd": 1}) == nil {
			t.Errorf("%s has no examples, or accepts anything", name)
		}
		for _, file := range files {
			text, _ := os.ReadFile(file)
			var document any
			testkit.Must(t, yaml.Unmarshal(text, &document))
			if err := schema.Validate(document); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}
