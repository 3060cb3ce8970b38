package caseenv

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
	"trapstreet/internal/env"
	"trapstreet/internal/env/container"
	"trapstreet/internal/task"
)

// lacks names what a case needs and cannot be given here.
func (s *Images) lacks(c task.Case) []string {
	lacking := slices.Clone(c.Env.Unsupported)
	if s.setting.Reference && !paths.Exists(filepath.Join(c.Env.Dir, "solution/solve.sh")) {
		lacking = append(lacking, "a solution/solve.sh, for the oracle")
	}
	templates := []map[string]string{c.Verifier.Env}
	users := []string{c.Env.Agent.User, c.Verifier.User}
	if s.setting.Reference {
		templates = append(templates, c.Env.ReferenceVars)
	}
	for _, hook := range c.Env.Collect {
		users = append(users, hook.User)
	}
	for _, spec := range s.containers(c) {
		templates = append(templates, spec.Env)
		if s.sourceOf(c, spec).Reference == "" && s.Engine() == container.Bubblewrap {
			lacking = append(lacking, "a Dockerfile built, which takes Docker or podman")
		}
	}
	if slices.ContainsFunc(users, func(user string) bool { return !s.canRunAs(user) }) {
		lacking = append(lacking, anotherUser)
	}
	for _, name := range env.Required(templates...) {
		if !s.setting.Passed.Has(name) && !slices.Contains(s.setting.Provided, name) {
			lacking = append(lacking, fmt.Sprintf("the variable %s; set it, and add --pass-env %[1]s", name))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(lacking)))
}

const anotherUser = "a user other than root, which takes Docker or podman"

func (s *Images) canRunAs(user string) bool {
	name, _, _ := strings.Cut(user, ":")
	return s.Engine() != container.Bubblewrap || slices.Contains([]string{"", "root", "0"}, name)
}

// supported returns the cases that lack nothing, if the others may be skipped.
func (s *Images) supported(cases []task.Case) ([]task.Case, error) {
	lackedBy := map[string][]string{}
	rest := slices.DeleteFunc(slices.Clone(cases), func(c task.Case) bool {
		lacking := s.lacks(c)
		for _, what := range lacking {
			lackedBy[what] = append(lackedBy[what], c.ID)
		}
		return len(lacking) > 0
	})
	if len(rest) == len(cases) {
		return cases, nil
	}
	lines := []string{fmt.Sprintf("%d of %s cannot run here", len(cases)-len(rest), words.Count(len(cases), "case"))}
	for _, what := range slices.Sorted(maps.Keys(lackedBy)) {
		lines = append(lines, words.Some(lackedBy[what])+": needs "+what)
	}
	text := strings.Join(lines, "\n")
	switch {
	case len(rest) == 0:
		return nil, errors.New(text)
	case !s.setting.SkipUnsupported:
		return nil, errors.New(text + "\nto run the others, add --skip-unsupported")
	}
	s.setting.UI.Warn("skipped, as " + text)
	return rest, nil
}
