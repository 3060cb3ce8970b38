package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/lazyregexp"
)

// yamlWords are those of the YAML library's errors that name a type of Go.
var yamlWords = []struct {
	pattern lazyregexp.Regexp
	plain   string
}{
	{lazyregexp.New(`^yaml: \w+ errors:\s+`), ""},
	{lazyregexp.New(`field (\S+) not found in type .*`), `unknown key "$1"`},
	{lazyregexp.New(`cannot \w+ !!\w+ (.*?) ?into .*`), "the value $1 has the wrong form"},
}

// DecodeYAML reads a text into a struct, and refuses the keys that this lacks. An empty text changes nothing.
func DecodeYAML(text []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if err == nil || errors.Is(err, io.EOF) {
		return nil
	}
	message := err.Error()
	for _, words := range yamlWords {
		message = words.pattern.ReplaceAllString(message, words.plain)
	}
	return fmt.Errorf("%.300s", message)
}
