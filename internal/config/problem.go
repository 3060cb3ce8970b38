// Package config reads trap.yaml, traptask.yaml and dotenv files.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Pos is a place in a file. Line is 0 when the whole file is meant.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return ShortPath(p.File)
	}
	return fmt.Sprintf("%s:%d:%d", ShortPath(p.File), p.Line, max(p.Column, 1))
}

// Problem makes a problem at this place. Lines after the first say what to do about it.
func (p Pos) Problem(format string, args ...any) Problem {
	return Problem{p, fmt.Sprintf(format, args...)}
}

// Problem is something wrong in a user's file.
type Problem struct {
	Pos     Pos
	Message string
}

func (p Problem) Error() string { return p.Pos.String() + ": " + p.Message }

// Problems are all that is wrong at once, so that fixing them takes one round.
type Problems []Problem

// maxListed keeps a mistake made a million times from filling the terminal.
const maxListed = 50

func (list Problems) Error() string {
	var lines []string
	for _, p := range list[:min(len(list), maxListed)] {
		lines = append(lines, p.Error())
	}
	if len(list) > maxListed {
		lines = append(lines, fmt.Sprintf("and %d more problems", len(list)-maxListed))
	}
	return strings.Join(lines, "\n")
}

// Err returns nil when there are no problems.
func (list Problems) Err() error {
	if len(list) == 0 {
		return nil
	}
	return list
}

// ShortPath writes a path relative to the current folder, when that is shorter.
func ShortPath(path string) string {
	cwd, err := os.Getwd()
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(cwd); err == nil {
		cwd = resolved
	}
	if rel, err := filepath.Rel(cwd, path); err == nil && len(rel) < len(path) {
		return rel
	}
	return path
}

// Nearest returns the candidate that word was probably meant to be, or "".
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", min(1+(len(word)+1)/3, 3)
	for _, candidate := range candidates {
		if gap := len(candidate) - len(word); max(gap, -gap) >= bestDistance {
			continue
		}
		if distance := slips(word, strings.ToLower(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// slips counts the typing mistakes between two words. Two letters swapped are one.
func slips(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return distance
}

// DidYouMean returns a second line for a message, or "" when no candidate is near.
func DidYouMean(word string, candidates []string) string {
	if near := Nearest(word, candidates); near != "" {
		return fmt.Sprintf("\ndid you mean %q?", near)
	}
	return ""
}
