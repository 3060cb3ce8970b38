package caseenv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/kballard/go-shellquote"

	"trapstreet/internal/env/guest"
	"trapstreet/internal/task"
)

// ofImage returns an image's HEALTHCHECK, if it has one. It is given as long as Docker would give it, and is asked more often.
func ofImage(health *v1.HealthConfig) *task.Healthcheck {
	if health == nil || len(health.Test) < 2 {
		return nil
	}
	command := health.Test[1]
	if health.Test[0] == "CMD" {
		command = shellquote.Join(health.Test[1:]...)
	}
	const dockersDefault = 30 * time.Second
	return &task.Healthcheck{
		Command:       command,
		Timeout:       cmp.Or(health.Timeout, dockersDefault),
		StartPeriod:   health.StartPeriod + time.Duration(cmp.Or(health.Retries, 3))*cmp.Or(health.Interval, dockersDefault),
		StartInterval: 200 * time.Millisecond,
	}
}

// awaitHealth does not count the failures of the start period.
func (r *Running) awaitHealth(ctx context.Context, check *task.Healthcheck) error {
	for failures, started := 0, time.Now(); ; {
		err := r.Shell(ctx, check.Command, "", check.Timeout)
		pause := check.StartInterval
		if time.Since(started) >= check.StartPeriod {
			failures, pause = failures+1, check.Interval
		}
		switch {
		case err == nil:
			return nil
		case failures >= max(check.Retries, 1), errors.Is(err, guest.ErrGone):
			return fmt.Errorf("its health check failed: %w", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
