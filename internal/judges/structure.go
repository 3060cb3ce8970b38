package judges

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/filehash"
	"trapstreet/internal/jsonval"
	"trapstreet/internal/words"
)

func decodeJSON(text string) (value any, err error) {
	if _, err := jsonval.Clean([]byte(text), jsonval.MaxDepth); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

func (j *Judge) compareJSON(answer, expected string) (string, error) {
	want, err := decodeJSON(expected)
	if err != nil {
		return "", fmt.Errorf("is not JSON: %w", err)
	}
	got, err := decodeJSON(answer)
	if err != nil {
		return "the answer is not JSON: " + err.Error(), nil //nolint:nilerr // the answer's fault, not the judge's
	}
	return j.difference("$", got, want), nil
}

// difference names the first place where two JSON values differ, or returns "".
func (j *Judge) difference(at string, got, want any) string {
	same := false
	switch want := want.(type) {
	case map[string]any:
		if got, isObject := got.(map[string]any); isObject {
			return j.objectDifference(at, got, want)
		}
	case []any:
		got, isList := got.([]any)
		if same = isList && len(got) == len(want); same {
			for i := range want {
				if difference := j.difference(fmt.Sprintf("%s[%d]", at, i), got[i], want[i]); difference != "" {
					return difference
				}
			}
		}
	case json.Number:
		if got, isNumber := got.(json.Number); isNumber {
			mismatch, err := j.compareNumbers(got.String(), want.String())
			same = got == want || err == nil && mismatch == ""
		}
	case string:
		got, isText := got.(string)
		same = isText && j.fold(normal(got)) == j.fold(normal(want))
	default:
		same = got == want
	}
	if same {
		return ""
	}
	return fmt.Sprintf("at %s expected %s, got %s", at, words.Short(string(jsonval.Of(want)), 60), words.Short(string(jsonval.Of(got)), 60))
}

func (j *Judge) objectDifference(at string, got, want map[string]any) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		member, present := got[key]
		if !present {
			return at + "." + key + " is missing"
		}
		if difference := j.difference(at+"."+key, member, want[key]); difference != "" {
			return difference
		}
	}
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, wanted := want[key]; !wanted && !j.subset {
			return at + "." + words.Short(key, 60) + " is not expected"
		}
	}
	return ""
}

// scoreFiles gives 1 when each expected file has its equal among the outputs.
func (j *Judge) scoreFiles(c Case) (Verdict, error) {
	var expected filehash.Listing
	if c.ExpectedDir != "" {
		expected = filehash.List(c.ExpectedDir)
	}
	var wanted, written, faults []string
	content := int64(0)
	for _, file := range expected.Files {
		if filepath.Base(file.Name) == ".gitkeep" {
			continue
		}
		mismatch, err := j.compareFile(filepath.Join(c.OutputsDir, file.Name), expected.Path(file.Name))
		if err != nil {
			return Verdict{}, fmt.Errorf("the expected %s %w", file.Name, err)
		}
		if wanted, content = append(wanted, file.Name), content+file.Size; mismatch != "" {
			faults = append(faults, file.Name+": "+mismatch)
		}
	}
	if content == 0 {
		return Verdict{}, errors.New("the case has no expected files, or only empty ones")
	}
	for _, file := range filehash.List(c.OutputsDir).Files {
		written = append(written, file.Name)
	}
	v := Verdict{Answer: words.Some(written), Expected: words.Some(wanted), Reason: solutionFault(c.ExitCode)}
	if v.Reason == "" {
		v.Reason = words.Some(faults)
	}
	if v.Reason == "" {
		v.Score, v.Reason = 1, "correct"
	}
	return v, nil
}

func (j *Judge) compareFile(output, expected string) (string, error) {
	want, errWant := readText(expected)
	got, errGot := readText(output)
	info, err := os.Stat(output)
	switch missing := err != nil || !info.Mode().IsRegular(); {
	case errWant == nil && filepath.Ext(expected) == ".json":
		mismatch, err := j.compareJSON(got, want)
		return map[bool]string{true: "it is missing", false: mismatch}[missing], err
	case missing:
		return "it is missing", nil
	case errWant != nil || errGot != nil: // binary, or very large
		return unless(filehash.Content(output) == filehash.Content(expected), "its bytes differ"), nil
	}
	got, want = j.fold(got), j.fold(want)
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	return unless(got == want, fmt.Sprintf("line %d differs", 1+bytes.Count([]byte(want[:same]), []byte("\n")))), nil
}
