// Package schema holds the JSON Schemas of the file formats, for editors.
package schema

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/score/checks"
)

// Names are the formats that have one.
var Names = []string{"trap", "traptask", "report"}

//go:embed *.json
var files embed.FS

// Of returns a format's schema. The format may be named by its file.
func Of(name string) ([]byte, error) {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	if file, isAlias := map[string]string{"solution": "trap", "task": "traptask"}[stem]; isAlias {
		stem = file
	}
	text, err := files.ReadFile(stem + ".json")
	if err != nil {
		return nil, fmt.Errorf("there is no schema %q\nname one of: %s", name, strings.Join(Names, ", "))
	}
	if placeholder := []byte(`"CHECK"`); bytes.Contains(text, placeholder) {
		text = bytes.Replace(text, placeholder, checkSchema().IndentedBy("    "), 1)
	}
	return text, nil
}

// checkSchema is made from the table of kinds, and so knows each one's options.
func checkSchema() jsonval.Value {
	type object = map[string]any
	forms := []object{{"enum": checks.Kinds()}}
	for _, kind := range checks.Kinds() {
		properties := object{kind: object{}}
		for _, key := range slices.Concat(checks.CommonKeys, checks.OptionsOf(kind)) {
			properties[key] = object{}
		}
		forms = append(forms, object{"type": "object", "required": []string{kind}, "additionalProperties": false, "properties": properties})
	}
	return jsonval.Of(object{"anyOf": forms})
}
