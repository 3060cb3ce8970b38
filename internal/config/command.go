package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v4"
)

// Command is how to run a solution, judge or grader.
type Command struct {
	Args        []string
	Timeout     time.Duration
	ManifestVar string
	Pos         Pos

	// line is the command as it was written.
	line string
}

// Setup is a shell command that prepares a folder.
type Setup struct {
	Script string
	Pos    Pos
}

var (
	assignment    = lazyregexp.New(`^[A-Za-z_][A-Za-z0-9_]*=`)
	shellOperator = lazyregexp.New(`^(&&?|\|\|?|;|<|[12&]?>.*)$`)
)

// command reads cmd, timeout and manifest_envvar from the fields of parent.
func (d *document) command(parent *yaml.Node, fields map[string]*yaml.Node, defaults Command) Command {
	c := Command{
		Timeout:     d.timeout(fields["timeout"], defaults.Timeout),
		ManifestVar: d.variable(fields["manifest_envvar"], defaults.ManifestVar),
	}
	node := fields["cmd"]
	if node == nil {
		d.fail(parent, "cmd is missing\nadd the command to run, such as: cmd: python3 main.py")
		return c
	}
	c.Pos = d.pos(node)
	if node.Kind != yaml.ScalarNode {
		d.text(node, "cmd")
		return c
	}

	line := d.text(node, "cmd")
	c.line = line
	var err error
	c.Args, err = shellquote.Split(line)
	switch {
	case err != nil:
		d.fail(node, "cmd has an open quote, or ends in a backslash\nclose the quote, or write \\' for the character itself")
	case len(c.Args) == 0 || c.Args[0] == "":
		d.fail(node, "cmd is empty\nwrite the command to run, such as: python3 main.py")
	case strings.ContainsRune(line, 0):
		d.fail(node, "cmd holds a NUL character\nremove it")
	case assignment.MatchString(c.Args[0]):
		name := assignment.FindString(c.Args[0])
		d.fail(node, "cmd starts with %s…, but no shell is used\nput env in front, as in: env %s… PROGRAM", name, name)
	}
	for word := range strings.FieldsSeq(line) {
		if shellOperator.MatchString(word) && slices.Contains(c.Args, word) {
			d.warn(node, "no shell is used, so %s in cmd is passed on as an argument\nfor a shell, write: sh -c '…'", word)
			break
		}
	}
	return c
}

func (d *document) setup(node *yaml.Node) Setup {
	script := strings.TrimSpace(d.text(node, "setup_cmd"))
	if script == "" {
		return Setup{}
	}
	return Setup{script, d.pos(node)}
}

var codeExtensions = strings.Fields(`.py .js .mjs .cjs .ts .mts .tsx .jsx .go .rs .rb .pl .php .lua .r .jl .java .kt
	.scala .swift .c .h .cc .cpp .hpp .cs .hs .ml .ex .exs .clj .zig .sh .bash .zsh .awk .jq .sql`)

// IsCode reports whether a file's name is that of source code.
func IsCode(path string) bool {
	return slices.Contains(codeExtensions, strings.ToLower(filepath.Ext(path)))
}

// NamedFiles returns the files that the words name, for a command that runs in dir.
func (c Command) NamedFiles(dir string) []string {
	var files []string
	for i, word := range c.Args {
		if i == 0 && !strings.Contains(word, "/") {
			continue
		}
		if _, value, isOption := strings.Cut(word, "="); isOption && strings.HasPrefix(word, "-") {
			word = value
		}
		if info, err := os.Stat(paths.From(dir, word)); err == nil && info.Mode().IsRegular() {
			files = append(files, paths.From(dir, word))
		}
	}
	return files
}
