package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// Answer reads what the solution left for a case. It refuses more than mostBytes or mostFiles.
func (r FinishedRun) Answer(result report.CaseResult, mostBytes int64, mostFiles int) (report.Answer, error) {
	step := r.Solution(result.ID)
	answer := r.Report.AnswerOf(result)
	answer.Files = map[string][]byte{}
	left := mostBytes
	read := func(path, name string) ([]byte, error) {
		info, err := os.Lstat(path)
		switch {
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s of case %q is a link or a special file, which cannot be uploaded\n"+
				"have the solution write plain files", name, result.ID)
		}
		left -= info.Size()
		if left < 0 || len(answer.Files) >= mostFiles {
			return nil, fmt.Errorf("case %q has more output than the limit of %d MiB and %s\n"+
				"have the solution write less", result.ID, mostBytes>>20, words.Count(mostFiles, "file"))
		}
		return os.ReadFile(path)
	}
	stdout, err := read(step.Stdout(), "stdout")
	if err != nil {
		return answer, err
	}
	if utf8.Valid(stdout) {
		answer.Stdout = string(stdout)
	} else {
		answer.RawStdout = stdout
	}
	err = filepath.WalkDir(step.Outputs(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, _ := filepath.Rel(step.Outputs(), path)
		if paths.IsExecutable(path) {
			answer.Executable = append(answer.Executable, name)
		}
		answer.Files[name], err = read(path, name)
		return err
	})
	return answer, err
}

// PutAnswer records an answer that was not made here, as if the solution had just left it.
func (j *Journal) PutAnswer(answer report.Answer) error {
	step := j.Dir.Solution(answer.CaseID)
	if err := os.MkdirAll(step.Outputs(), 0o777); err != nil {
		return err
	}
	for name, content := range answer.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("the output %q lies outside the outputs", name)
		}
		path := filepath.Join(step.Outputs(), name)
		mode := os.FileMode(0o666)
		if slices.Contains(answer.Executable, name) {
			mode = 0o777
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, mode); err != nil {
			return err
		}
	}
	if err := os.WriteFile(step.Stdout(), append([]byte(answer.Stdout), answer.RawStdout...), 0o666); err != nil {
		return err
	}
	if err := os.WriteFile(step.Stderr(), nil, 0o666); err != nil {
		return err
	}
	meta := Meta{ExitCode: answer.ExitCode, Duration: answer.Duration}
	return j.Record(step, Entry{Event: Solved, Case: answer.CaseID, Meta: meta, Carried: answer.Result().Cost})
}
