package checks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"trapstreet/internal/base/jsonval"
)

// isJSON wants the whole answer to be JSON, and to follow any schema.
type isJSON struct {
	schema *jsonschema.Schema
	reads  []string
}

const schemaAddress = "check:schema"

func newIsJSON(_ context.Context, s spec) (_ kind, err error) {
	var j isJSON
	text := string(s.value)
	switch {
	case s.value.IsNull() || text == "true":
		return j, nil
	case s.value.IsString():
		j.reads = []string{s.value.Text()}
		if text, err = s.readFile(s.value.Text()); err != nil {
			return nil, err
		}
	case !s.value.IsObject():
		return nil, errors.New("its value must be true, a JSON Schema, or the name of a file with one\nfor the opposite, add not: true")
	}
	if j.schema, err = compileSchema(text); err != nil {
		return nil, fmt.Errorf("this is not a JSON Schema: %s\nwrite, for example: {type: object, required: [id]}", firstCause(err))
	}
	return j, nil
}

func compileSchema(text string) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // so that a $ref reads no file and no address
	compiler.AssertFormat()
	if err := compiler.AddResource(schemaAddress, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaAddress)
}

// firstCause leaves out the library's heading, which names the schema's made-up address.
func firstCause(err error) string {
	lines := strings.Split(err.Error(), "\n")
	return strings.Replace(strings.TrimLeft(lines[min(1, len(lines)-1)], " -"), "at '': ", "", 1)
}

func (j isJSON) about() about { return about{reads: j.reads} }

func (j isJSON) run(_ context.Context, _ Input, s subject) (verdict, error) {
	var mismatch string
	_, err := jsonval.Clean([]byte(s.text), jsonval.MaxDepth)
	switch {
	case err != nil:
		mismatch = "the answer is not JSON: " + err.Error()
	case !json.Valid([]byte(s.text)):
		mismatch = "the answer has a value that JSON lacks, such as NaN"
	case j.schema != nil:
		document, _ := jsonschema.UnmarshalJSON(strings.NewReader(s.text))
		if err := j.schema.Validate(document); err != nil {
			mismatch = firstCause(err)
		}
	}
	return passUnless(mismatch), nil
}
