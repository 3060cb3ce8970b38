// Package schema holds the JSON Schemas of the file formats, for editors.
package schema

import (
	"embed"
	"fmt"
	"strings"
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
	return text, nil
}
