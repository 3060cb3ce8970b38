// Package lazyregexp compiles a pattern when it is first used. Every process of tp pays for what
// packages do as they start, and a run starts one for each case.
package lazyregexp

import (
	"regexp"
	"sync"
)

// Regexp has those methods of regexp.Regexp that are in use.
type Regexp struct{ Compiled func() *regexp.Regexp }

// New is regexp.MustCompile, put off.
func New(pattern string) Regexp {
	return Regexp{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

func (r Regexp) Match(b []byte) bool { return r.Compiled().Match(b) }

func (r Regexp) FindSubmatch(b []byte) [][]byte { return r.Compiled().FindSubmatch(b) }

func (r Regexp) MatchString(s string) bool { return r.Compiled().MatchString(s) }

func (r Regexp) FindString(s string) string { return r.Compiled().FindString(s) }

func (r Regexp) FindStringIndex(s string) []int { return r.Compiled().FindStringIndex(s) }

func (r Regexp) FindStringSubmatch(s string) []string { return r.Compiled().FindStringSubmatch(s) }

func (r Regexp) FindStringSubmatchIndex(s string) []int {
	return r.Compiled().FindStringSubmatchIndex(s)
}

func (r Regexp) FindAllString(s string, n int) []string { return r.Compiled().FindAllString(s, n) }

func (r Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r.Compiled().FindAllStringSubmatch(s, n)
}

func (r Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return r.Compiled().FindAllStringSubmatchIndex(s, n)
}

func (r Regexp) ReplaceAllString(s, with string) string {
	return r.Compiled().ReplaceAllString(s, with)
}

func (r Regexp) ReplaceAllStringFunc(s string, with func(string) string) string {
	return r.Compiled().ReplaceAllStringFunc(s, with)
}

func (r Regexp) Split(s string, n int) []string { return r.Compiled().Split(s, n) }
