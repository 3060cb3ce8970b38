package runner

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

const (
	repeatVar = "TRAP_REPEAT"
	// payloadVar is where first-generation judges and graders look.
	payloadVar      = "TRAPTASK_PAYLOAD"
	manifestFileVar = "TRAPTASK_MANIFEST_FILE"
	// largeVarsVar tells the hooks which file stands in for which variable.
	largeVarsVar = "TRAP_LARGE_VARIABLES"

	// maxVariableBytes is Linux's limit on one NAME=value, with its NUL.
	maxVariableBytes = 128 << 10
)

// SolutionManifest is what a solution is told.
type SolutionManifest struct {
	InputsDir  string `json:"inputs_dir"`
	OutputsDir string `json:"outputs_dir"`
}

// JudgeManifest is what a judge is told.
type JudgeManifest struct {
	InputsDir   string      `json:"inputs_dir"`
	ExpectedDir report.Text `json:"expected_dir"`
	OutputsDir  string      `json:"outputs_dir"`
	Run         struct {
		Stdout string `json:"stdout"`
		Stderr string `json:"stderr"`
		Meta   string `json:"meta"`
	} `json:"run"`
}

func judgeManifest(inputsDir, expectedDir string, answer workspace.Step) JudgeManifest {
	m := JudgeManifest{InputsDir: inputsDir, ExpectedDir: report.Text(expectedDir), OutputsDir: answer.Outputs()}
	m.Run.Stdout, m.Run.Stderr, m.Run.Meta = answer.Stdout(), answer.Stderr(), answer.Meta()
	return m
}

// payload is the first generation's manifest, which names each file.
func payload(c Case, answer workspace.Step) jsonval.Value {
	paths := func(listing filehash.Listing) map[string]string {
		byName := make(map[string]string, len(listing.Files))
		for _, file := range listing.Files {
			byName[file.Name] = listing.Path(file.Name)
		}
		return byName
	}
	outputs := paths(filehash.List(answer.Outputs()))
	outputs["case_stdout"], outputs["case_stderr"], outputs["case_meta.json"] = answer.Stdout(), answer.Stderr(), answer.Meta()
	return jsonval.Of(struct {
		Inputs   map[string]string `json:"inputs"`
		Outputs  map[string]string `json:"outputs"`
		Expected map[string]string `json:"expected"`
	}{paths(c.Inputs), outputs, paths(c.Expected)})
}

func fitsInVariable(name string, value []byte) bool {
	return len(name)+len("=")+len(value) < maxVariableBytes
}

//go:embed hooks/sitecustomize.py hooks/preload.cjs
var hooks embed.FS

// withHooks has Python and Node fill variables from files as they start.
func (s *Scorer) withHooks(env Environ, fileByVariable map[string]string) (Environ, error) {
	dir, err := s.hooksDir()
	if err != nil {
		return nil, err
	}
	preload := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(dir, "preload.cjs"))
	return env.With(largeVarsVar, string(jsonval.Of(fileByVariable))).
		prepend("PYTHONPATH", dir, ":").
		prepend("NODE_OPTIONS", `--require "`+preload+`"`, " "), nil
}

// hooksDir writes the hooks out when they are first needed. They cannot go in the run's folder,
// whose name has colons, which PYTHONPATH cannot hold.
func (s *Scorer) hooksDir() (string, error) {
	s.hooksLock.Lock()
	defer s.hooksLock.Unlock()
	if s.hooks != "" {
		return s.hooks, nil
	}
	dir, err := os.MkdirTemp("", "tp-hooks-")
	if err != nil {
		return "", err
	}
	files, _ := fs.Sub(hooks, "hooks")
	if err := os.CopyFS(dir, files); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	s.hooks = dir
	return dir, nil
}
