package shapes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
)

// Command is any program as a solution.
type Command struct {
	Template, Repo, PromptFile string
	Stdout, Stderr             io.Writer
}

// Run runs the program in a scratch copy of the case's inputs, and returns its exit code.
func (c Command) Run(ctx context.Context) (int, error) {
	scratch, err := os.MkdirTemp("", "tp-case-")
	if err != nil {
		return ExitConfiguration, err
	}
	defer os.RemoveAll(scratch)
	cmd, err := c.prepare(ctx, scratch)
	if err != nil {
		return ExitConfiguration, err
	}
	err = cmd.Run()
	switch {
	case cmd.ProcessState != nil:
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal()), nil
		}
		return cmd.ProcessState.ExitCode(), nil
	case errors.Is(err, syscall.E2BIG):
		return ExitConfiguration, errors.New("the question is too long for an argument\n" +
			"use {prompt_file}, or no placeholder for stdin")
	default:
		return ExitConfiguration, fmt.Errorf("%w\nit runs in a scratch folder, so name your own files as {repo}/FILE", err)
	}
}

func (c Command) prepare(ctx context.Context, scratch string) (*exec.Cmd, error) {
	args, err := shellquote.Split(c.Template)
	if err != nil || len(args) == 0 {
		return nil, errors.New("--template is empty, or has an open quote\n" +
			"write, for example: --template 'my-agent --ask {prompt}'")
	}
	repo, err := paths.ResolveDir(cmp.Or(c.Repo, "."))
	if err != nil {
		return nil, fmt.Errorf("--repo: %w", err)
	}
	files, err := inputs()
	if err == nil {
		err = copyListing(files, scratch)
	}
	if err != nil {
		return nil, err
	}
	promptPath := filepath.Join(scratch, c.PromptFile)
	prompt, err := readText(promptPath, "--prompt-file")
	if err != nil {
		return nil, err
	}
	// After splitting and in one pass, so that a question is never read as syntax or as a placeholder.
	fill := strings.NewReplacer("{prompt}", prompt, "{prompt_file}", promptPath, "{repo}", repo)
	for i, arg := range args {
		args[i] = fill.Replace(arg)
	}

	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = scratch, c.Stdout, c.Stderr
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, config.SolutionManifestVar+"=")
	})
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
	if !strings.Contains(c.Template, "{prompt}") && !strings.Contains(c.Template, "{prompt_file}") {
		cmd.Stdin = strings.NewReader(prompt)
	}
	return cmd, nil
}

// copyListing copies what links lead to, so that the program cannot write through one.
func copyListing(files filehash.Listing, to string) error {
	for _, file := range files.Files {
		dest := filepath.Join(to, file.Name)
		if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
			return err
		}
		if err := filecopy.File(files.Path(file.Name), dest); err != nil {
			return err
		}
	}
	return nil
}
