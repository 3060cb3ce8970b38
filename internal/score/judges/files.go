package judges

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/words"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/solvers/changes"
	"trapstreet/internal/task"
)

// files wants each expected file to have its equal among the outputs.
type files struct {
	defaults
	jsonOptions
}

func (j *files) addFlags(flags *pflag.FlagSet) {
	j.jsonOptions.addFlags(flags)
	j.addSubsetFlag(flags)
}

func (j *files) instruction() (string, error) { return "", errWritesNoFiles }

func (j *files) Score(_ context.Context, c Input) (Metrics, error) {
	expected := c.Case.Expected
	var wanted, written, faults []string
	content := int64(0)
	for _, file := range expected.Files {
		if filepath.Base(file.Name) == ".gitkeep" {
			continue
		}
		mismatch, err := j.compareFile(filepath.Join(c.OutputsDir, file.Name), c.Case, file.Name)
		if err != nil {
			return Metrics{}, fmt.Errorf("the expected %s %w", file.Name, err)
		}
		wanted = append(wanted, file.Name)
		content += file.Size
		if mismatch != "" {
			faults = append(faults, file.Name+": "+mismatch)
		}
	}
	if content == 0 {
		return Metrics{}, errors.New("the case has no expected files, or only empty ones")
	}
	for _, file := range filehash.List(c.OutputsDir).Files {
		if file.Name != changes.File {
			written = append(written, file.Name)
		}
	}
	v := Metrics{Answer: words.Some(written), Expected: words.Some(wanted), Reason: solutionFault(c.ExitCode)}
	if v.Reason == "" {
		v.Reason = words.Some(faults)
	}
	if v.Reason == "" {
		v.Score, v.Reason = 1, "correct"
	}
	return v, nil
}

func (j *files) compareFile(output string, c task.Case, name string) (string, error) {
	want, errWant := readExpected(c, name)
	got, errGot := readText(output)
	if got != want && !llm.NamesReasoning(want) {
		got = normal(llm.WithoutReasoning(got))
	}
	info, err := os.Stat(output)
	switch missing := err != nil || !info.Mode().IsRegular(); {
	case errWant == nil && filepath.Ext(name) == ".json":
		mismatch, err := j.compareJSON(got, want)
		if missing {
			mismatch = "it is missing"
		}
		return mismatch, err
	case missing:
		return "it is missing", nil
	case errWant != nil || errGot != nil: // binary, or very large
		return unless(filehash.Content(output) == c.Expected.HashOf(name), "its bytes differ"), nil
	}
	got, want = j.fold(got), j.fold(want)
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	return unless(got == want, fmt.Sprintf("line %d differs", 1+bytes.Count([]byte(want[:same]), []byte("\n")))), nil
}
