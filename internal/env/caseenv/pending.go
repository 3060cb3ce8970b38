package caseenv

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"trapstreet/internal/env/image"

	"trapstreet/internal/env/container"
	"trapstreet/internal/task"
)

// atOnce is how many images are pulled or built at a time, and how far ahead of the cases that goes.
const atOnce = 3

// pending is an image that is made ready once, when it is first begun.
type pending struct {
	name  string
	place int
	begin func()
	done  chan struct{}
	image *image.Image
	err   error
}

func (s *Images) sourceOf(c task.Case, spec *task.Container) container.Source {
	if spec.Context == "" || spec.Image != "" && !s.setting.Build {
		return container.Source{Reference: spec.Image}
	}
	return container.Source{Context: filepath.Join(c.Env.Dir, spec.Context), BuildTimeout: spec.BuildTimeout}
}

// enqueue takes the run's context, as an image is not for one case alone.
func (s *Images) enqueue(ctx context.Context, c task.Case) {
	for _, spec := range s.containers(c) {
		source := s.sourceOf(c, spec)
		if s.bySource[source] != nil {
			continue
		}
		p := &pending{name: cmp.Or(source.Reference, c.ID+"/"+spec.Context), place: len(s.queue), done: make(chan struct{})}
		p.begin = sync.OnceFunc(func() {
			go func() {
				defer close(p.done)
				s.slots <- struct{}{}
				p.image, p.err = s.engine.Prepare(ctx, source)
				<-s.slots
			}()
		})
		s.bySource[source] = p
		s.queue = append(s.queue, p)
	}
}

// await returns the image of one of a case's containers. It waits for all of them, so that no solution is paid for in vain.
func (s *Images) await(ctx context.Context, c task.Case, wanted *task.Container) (*image.Image, error) {
	for _, spec := range s.containers(c) {
		p := s.bySource[s.sourceOf(c, spec)]
		for _, next := range s.queue[p.place:min(p.place+atOnce, len(s.queue))] {
			next.begin()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.done:
		}
		if p.err != nil {
			return nil, fmt.Errorf("the image %s cannot be used: %s", p.name, strings.ReplaceAll(p.err.Error(), "\n", "; ")) // a summary shows one line
		}
		if !s.canRunAs(p.image.Config.User) {
			return nil, fmt.Errorf("the image %s needs %s", p.name, anotherUser)
		}
	}
	return s.bySource[s.sourceOf(c, wanted)].image, nil
}

// Digests has those of the images that are ready, by their references or by the folders that they were built from.
func (s *Images) Digests() map[string]string {
	digests := map[string]string{}
	for _, p := range s.queue {
		select {
		case <-p.done:
			if p.err == nil {
				digests[p.name] = p.image.Digest
			}
		default:
		}
	}
	return digests
}
