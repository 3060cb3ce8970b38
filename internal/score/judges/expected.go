package judges

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/task"
)

// expectedOption says where a case's expected values are.
type expectedOption struct {
	file string
	// asJSON keeps each value as JSON, and not as the text that it stands for.
	asJSON bool
}

func (o *expectedOption) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.file, "expected", "", "the expected value is this `FILE`, and not answer.txt or answer.json")
}

// noValue is the error of a case that has no file of expected values.
type noValue struct{ names string }

func (e noValue) Error() string {
	return "the case has no expected " + e.names + "; add it, or name the file with --expected"
}

func readExpected(c task.Case, name string) (string, error) {
	text, err := c.Expected.Text(name, maxTextBytes)
	return normal(text), err
}

// accepted returns the expected values of a case, any of which is right.
func (o *expectedOption) accepted(c task.Case) ([]string, error) {
	name := cmp.Or(o.file, "answer.txt")
	text, err := readExpected(c, name)
	if errors.Is(err, fs.ErrNotExist) && o.file == "" {
		name = "answer.json"
		text, err = readExpected(c, name)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, noValue{cmp.Or(o.file, "answer.txt or answer.json")}
	case err != nil:
		return nil, fmt.Errorf("the expected %s cannot be read: %w", name, err)
	}
	accepted := []string{text}
	if filepath.Ext(name) == ".json" {
		document, err := jsonval.Clean([]byte(text), jsonval.MaxDepth)
		answer := document.Get("answer")
		switch {
		case err != nil && o.file == "" && text != "":
			return nil, fmt.Errorf("the expected %s is not JSON: %w", name, err)
		case answer != nil && (o.file == "" || !o.asJSON):
			accepted = o.alternatives(answer)
		case o.file == "" && !o.asJSON:
			return nil, errors.New(`the expected answer.json is not a JSON object with an "answer"`)
		}
	}
	if len(accepted) == 0 || slices.Contains(accepted, "") {
		return nil, fmt.Errorf("the expected value in %s is empty", name)
	}
	return accepted, nil
}

func (o *expectedOption) alternatives(answer jsonval.Value) (accepted []string) {
	var list []jsonval.Value
	if answer[0] != '[' || json.Unmarshal(answer, &list) != nil {
		list = []jsonval.Value{answer}
	}
	for _, each := range list {
		switch {
		case each.IsNull():
			accepted = append(accepted, "")
		case o.asJSON:
			accepted = append(accepted, string(each))
		default:
			accepted = append(accepted, normal(each.Text()))
		}
	}
	return accepted
}
