// Package shapes holds the built-in solutions. Each is an ordinary solution that happens to be tp: it is
// started for a case, reads its manifest and prints an answer, so a run treats it like any program.
package shapes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/provider/llm"
)

const (
	// DefaultPromptFile is the input that holds a case's question.
	DefaultPromptFile = "question.txt"
	maxPromptBytes    = 32 << 20
)

// The exit codes of a shape that gives no answer.
const (
	ExitRefused       = 20
	ExitCutOff        = 21
	ExitProvider      = 23
	ExitConfiguration = 24
)

// inputs lists the files of the case that tp run has started this process for.
func inputs() (filehash.Listing, error) {
	var manifest struct {
		InputsDir string `json:"inputs_dir"`
	}
	if json.Unmarshal([]byte(os.Getenv(config.SolutionManifestVar)), &manifest) != nil || manifest.InputsDir == "" {
		return filehash.Listing{}, errors.New(config.SolutionManifestVar + " is not set\n" +
			"a shape is the cmd of a trap.yaml, and tp run starts it")
	}
	return filehash.List(manifest.InputsDir), nil
}

func readText(path, flag string) (string, error) {
	text, err := textfile.Read(path, maxPromptBytes)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w\nname another file with %s", filepath.Base(path), err, flag)
	}
	return string(text), nil
}

// Direct asks a model the case's question, and prints the answer. It returns the exit code.
func Direct(ctx context.Context, model llm.Model, promptFile, systemFile string, stdout io.Writer) (int, error) {
	system, prompt, err := prompts(promptFile, systemFile)
	if err != nil {
		return ExitConfiguration, err
	}
	answer, err := model.Ask(ctx, system, prompt)
	if answer != "" {
		_, _ = fmt.Fprintln(stdout, strings.TrimSuffix(answer, "\n"))
	}
	switch {
	case err == nil:
		return 0, nil
	case errors.Is(err, llm.ErrRefused):
		return ExitRefused, err
	case errors.Is(err, llm.ErrCutOff):
		return ExitCutOff, err
	case errors.Is(err, llm.ErrSetup):
		return ExitConfiguration, err
	default:
		return ExitProvider, err
	}
}

func prompts(promptFile, systemFile string) (system, prompt string, err error) {
	files, err := inputs()
	if err != nil {
		return "", "", err
	}
	if prompt, err = readText(files.Path(promptFile), "--prompt-file"); err != nil {
		return "", "", err
	}
	for _, file := range files.Files {
		// A model that never saw the file would be scored as if it had.
		if file.Name != filepath.Clean(promptFile) && !strings.HasPrefix(filepath.Base(file.Name), ".") {
			return "", "", fmt.Errorf("the case has an input that cannot be passed on to a model: %s\n"+
				"use tp shape cmd, or a solution of your own", file.Name)
		}
	}
	if systemFile != "" {
		system, err = readText(systemFile, "--system-file")
	}
	return system, prompt, err
}
