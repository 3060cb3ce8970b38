package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/words"
	"trapstreet/internal/report"
)

// placeholder is ${{ NAME }}.
var placeholder = lazyregexp.New(`\$\{\{\s*(.*?)\s*\}\}`)

// use is a place where trap.yaml has a placeholder.
type use struct {
	name, key string
	pos       Pos
}

// uses finds the placeholders in a trap.yaml, but for those among the user's notes and the matrix's own values.
func (d *document) uses(fields map[string]*yaml.Node) (found []use) {
	var walk func(key string, node *yaml.Node)
	walk = func(key string, node *yaml.Node) {
		for _, match := range placeholder.FindAllStringSubmatch(node.Value, -1) {
			found = append(found, use{match[1], key, d.pos(node)})
		}
		for _, child := range node.Content {
			walk(key, follow(child))
		}
	}
	for _, key := range SolutionKeys {
		if fields[key] != nil && key != "extra" && key != "matrix" {
			walk(key, fields[key])
		}
	}
	return found
}

// Takes reports whether a name is one of the solution's matrix, or of its placeholders.
func (s *Solution) Takes(name string) bool {
	return s.Matrix.index(name) >= 0 || slices.ContainsFunc(s.uses, func(u use) bool { return u.name == name })
}

// Pinned returns the solution's matrix, with the values of set for the names that it takes.
func (s *Solution) Pinned(set Matrix) Matrix {
	m := slices.Clone(s.Matrix)
	for _, axis := range set {
		if i := m.index(axis.Name); i >= 0 {
			m[i] = axis
		} else if s.Takes(axis.Name) {
			m = append(m, axis)
		}
	}
	return m
}

// WithVariant returns the solution with a variant's values in its placeholders. Without a variant they are plain text.
func (s Solution) WithVariant(variant report.Variant) (*Solution, error) {
	if len(variant) == 0 {
		return &s, nil
	}
	var problems Problems
	for _, u := range s.uses {
		if _, known := variant[u.name]; !slices.Contains([]string{"cmd", "name", "profile"}, u.key) {
			problems = append(problems, u.pos.Problem("%s cannot have a placeholder\nonly cmd, name and profile take a matrix's values", u.key))
		} else if !known {
			problems = append(problems, u.pos.Problem("${{ %s }} is not in the matrix, which has: %s%s", u.name, strings.Join(variant.Names(), ", "),
				words.DidYouMean(strings.TrimPrefix(u.name, "matrix."), variant.Names())))
		}
	}
	line, errLabel := s.Matrix.spliced(s.Command.line, variant)
	// Without their spaces, placeholders come through the splitting whole.
	args, err := shellquote.Split(placeholder.ReplaceAllString(line, "$${{$1}}"))
	if err != nil || len(args) == 0 {
		err = errors.New("with these values, cmd is empty or has an open quote\ncorrect the matrix")
	}
	if err = cmp.Or(errLabel, err); err != nil {
		problems = append(problems, s.Command.Pos.Problem("%v", err))
	}
	if len(problems) > 0 {
		return nil, problems
	}
	s.Variant = variant
	s.Name = fill(s.Name, variant)
	s.Command.Args = fillArgs(args, variant)
	s.Profile = report.Profile{Model: fillEach(s.Profile.Model, variant), Framework: fillEach(s.Profile.Framework, variant)}
	return &s, nil
}

// Unfilled warns of placeholders in a solution that has no values for them.
func (s *Solution) Unfilled() Problems {
	if len(s.uses) == 0 || len(s.Variant) > 0 {
		return nil
	}
	u := s.uses[0]
	return Problems{u.pos.Problem("${{ %s }} is passed on as it is, as there is no matrix\nadd matrix: {%[1]s: [a, b]}, or --set %[1]s=VALUE", u.name)}
}

func fill(text string, variant report.Variant) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string { return variant[placeholder.FindStringSubmatch(match)[1]] })
}

func fillEach(texts []string, variant report.Variant) (filled []string) {
	for _, text := range texts {
		filled = append(filled, fill(text, variant))
	}
	return filled
}

// commandFlags take a command line, in tp shape. The template of tp shape direct is a prompt.
func commandFlags(args []string) []string {
	if len(args) < 3 || filepath.Base(args[0]) != "tp" || args[1] != "shape" {
		return nil
	}
	shape := slices.IndexFunc(args, func(arg string) bool {
		return slices.Contains([]string{"direct", "function", "http", "cmd", "acp"}, arg)
	})
	if shape < 0 || args[shape] != "cmd" && args[shape] != "acp" {
		return nil
	}
	return []string{"--template", "--cmd", "--setup", "--agent-cmd"}
}

// fillArgs keeps a value from being read as syntax also where an argument is itself a command line.
func fillArgs(args []string, variant report.Variant) []string {
	filled := fillEach(args, variant)
	flags := commandFlags(args)
	for i, arg := range args {
		flag, line, joined := strings.Cut(arg, "=")
		joined = joined && slices.Contains(flags, flag)
		if !joined {
			line = arg
		}
		switch {
		case i == 0 || filled[i] == arg:
		case joined || slices.Contains(flags, args[i-1]):
			if inner, err := shellquote.Split(line); err == nil {
				filled[i] = strings.TrimSuffix(arg, line) + shellquote.Join(fillArgs(inner, variant)...)
			}
		case scriptFlag.MatchString(args[i-1]) && slices.ContainsFunc(args[:i], shellName.MatchString):
			filled[i] = fillScript(arg, variant)
		}
	}
	return filled
}
