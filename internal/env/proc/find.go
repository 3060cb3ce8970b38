package proc

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trapstreet/internal/base/paths"

	"golang.org/x/sys/unix"
)

// Find resolves the first word of a command as a process started in dir with this PATH would,
// and checks that the kernel can execute it. The word "tp" is this very executable.
// An error is a message with its remedy on a second line.
func Find(word, dir, searchPath string) (string, error) {
	if word == "tp" {
		return os.Executable()
	}
	if strings.Contains(word, "/") {
		path := paths.From(dir, word)
		return path, checkExecutable(word, path, dir)
	}
	var unusable error
	for _, folder := range filepath.SplitList(searchPath) {
		path := filepath.Join(paths.From(dir, folder), word)
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			continue
		}
		unusable = checkExecutable(path, path, dir)
		if unusable == nil {
			return path, nil
		}
	}
	if unusable != nil {
		return "", unusable
	}
	remedy := "install it, or give its path"
	if paths.Exists(filepath.Join(dir, word)) {
		remedy = "to run the file in this folder, write ./" + word
	} else if word == "python" {
		remedy = "install it, or write python3"
	}
	return "", fmt.Errorf("program %q is not on PATH\n%s", word, remedy)
}

func checkExecutable(word, path, dir string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("program %q does not exist\npaths in cmd start from the folder of this file", word)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("program %q is not a file\nname the program to run", word)
	case unix.Access(path, unix.X_OK) != nil:
		return fmt.Errorf("program %q is not executable\nrun: chmod +x %s", word, word)
	}
	return checkFirstLine(word, path, dir)
}

// checkFirstLine finds the scripts that would fail on every case with a puzzling error.
func checkFirstLine(word, path, dir string) error {
	head := readHead(path)
	line, _, _ := bytes.Cut(head, []byte("\n"))
	script, isScript := strings.CutPrefix(string(line), "#!")
	switch {
	case bytes.HasPrefix(line, []byte("\uFEFF#!")):
		return fmt.Errorf("script %q has a byte order mark before its #! line\nsave it as UTF-8 without a BOM", word)
	case !isScript && len(head) > 0 && bytes.IndexByte(head, 0) < 0:
		return fmt.Errorf("script %q has no #! line\nadd one, or put its interpreter first in cmd", word)
	case strings.HasSuffix(script, "\r") && isScript:
		return fmt.Errorf("script %q has Windows line endings, which break its #! line\nsave it with LF endings", word)
	}
	if interpreter := Interpreter(path); interpreter != "" && !paths.Exists(paths.From(dir, interpreter)) {
		return fmt.Errorf("script %q needs %s, which does not exist\ncorrect its #! line", word, interpreter)
	}
	return nil
}

// readHead returns nothing for a program that may be executed but not read.
func readHead(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head := make([]byte, 256)
	n, _ := file.Read(head)
	return head[:n]
}

// Interpreter returns the program that a script's #! line names, or "".
func Interpreter(path string) string {
	line, _, _ := bytes.Cut(readHead(path), []byte("\n"))
	if script, isScript := bytes.CutPrefix(line, []byte("#!")); isScript {
		return append(strings.Fields(string(script)), "")[0]
	}
	return ""
}
