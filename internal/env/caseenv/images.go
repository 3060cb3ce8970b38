// Package caseenv is the backend for cases that bring their own environment, as those in Harbor's format do. Each gets
// a container, in which the solution works.
//
// Prepare finds an engine and says which cases cannot run as they are written. Images.Backend then opens the
// solution's containers, and Images.Start any other that a verifier needs.
package caseenv

import (
	"cmp"
	"context"
	"slices"

	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/env/container"
	"trapstreet/internal/task"
)

// Options is what the user has chosen.
type Options struct {
	// Engine is empty for the first that works.
	Engine string
	// Passed are the host's variables that may go inside. Provided are those that the proxy gives a step.
	Passed   env.Vars
	Provided []string
	// Build prefers a Dockerfile to an image.
	Build bool
	// Offline takes the network from every environment.
	Offline bool
	// VerifiesOnly is set where stored answers are scored, and Reference where the reference solution is to run.
	VerifiesOnly, Reference bool
	SkipUnsupported         bool
	UI                      container.UI
}

// Images are those of some cases. Each is made ready shortly before its first case. It is safe for concurrent use.
type Images struct {
	setting Options
	engine  container.Engine
	// queue has the images in the order of their first cases.
	queue    []*pending
	bySource map[container.Source]*pending
	slots    chan struct{}
}

// Engine names the one in use.
func (s *Images) Engine() string { return s.engine.Name() }

// Prepare returns the images, and the cases that it can run. Any other is refused, unless it is to be skipped.
func Prepare(ctx context.Context, setting Options, cases []task.Case) (_ *Images, _ []task.Case, err error) {
	s := &Images{setting: setting, bySource: map[container.Source]*pending{}, slots: make(chan struct{}, atOnce)}
	var problems config.Problems
	for _, c := range cases {
		if problem := cmp.Or(c.Env.Problem, s.checkFiles(c)); problem != nil {
			problems = append(problems, *problem)
		}
	}
	if len(problems) > 0 {
		return nil, nil, problems
	}
	if s.engine, err = container.Find(ctx, setting.Engine, setting.UI); err != nil {
		return nil, nil, err
	}
	if cases, err = s.supported(cases); err != nil {
		return nil, nil, err
	}
	for _, c := range cases {
		s.enqueue(ctx, c)
	}
	s.tellLimits(cases)
	return s, cases, nil
}

// containers lists those that a case needs in this run.
func (s *Images) containers(c task.Case) (list []*task.Container) {
	if !s.setting.VerifiesOnly {
		list = append(list, &c.Env.Container)
	}
	if c.Verifier.Separate != nil {
		list = append(list, c.Verifier.Separate)
	}
	return list
}

// tellLimits says which of those that the cases state are not enforced.
func (s *Images) tellLimits(cases []task.Case) {
	if s.Engine() != container.Bubblewrap {
		return
	}
	needs := func(has func(*task.Container) bool) bool {
		return slices.ContainsFunc(cases, func(c task.Case) bool { return slices.ContainsFunc(s.containers(c), has) })
	}
	if needs(func(c *task.Container) bool { return c.CPUs > 0 || c.MemoryMB > 0 || c.StorageMB > 0 }) {
		s.setting.UI.Warn("bwrap enforces the cases' time limits, and not those on processors, memory or storage")
	}
	if needs(func(c *task.Container) bool { return c.Network }) && !s.setting.Offline {
		s.setting.UI.Warn("under bwrap, " + container.SharedNetwork)
	}
}
