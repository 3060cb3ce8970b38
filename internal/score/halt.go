package score

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
)

// Halt is an error that leaves one set unfinished, while the others go on.
type Halt struct{ Cause error }

func (h Halt) Error() string { return h.Cause.Error() }
func (h Halt) Unwrap() error { return h.Cause }

// Halts is the error of a Loop that has finished all the sets but those which were halted. It has each cause once.
type Halts []error

func (h Halts) Error() string   { return errors.Join(h...).Error() }
func (h Halts) Unwrap() []error { return h }

// standing is how far Loop has come with a set.
type standing struct {
	set       *Set
	turnsLeft atomic.Int64
	halt      atomic.Pointer[Halt]
}

// take does the set's case with this index, and finishes the set if that was its last.
func (s *standing) take(ctx context.Context, index int, l lane) (err error) {
	if s.halt.Load() == nil && index < len(s.set.Cases) {
		err = s.keepHalt(s.set.advance(ctx, s.set.Cases[index], l))
	}
	if err != nil || s.turnsLeft.Add(-1) > 0 || s.halt.Load() != nil {
		return err
	}
	return s.keepHalt(s.set.finish(ctx))
}

// keepHalt returns any other error.
func (s *standing) keepHalt(err error) error {
	halt, isHalt := errors.AsType[Halt](err)
	if !isHalt {
		return err
	}
	s.halt.CompareAndSwap(nil, &halt)
	return nil
}

func haltsOf(standings []standing) error {
	var halts Halts
	for i := range standings {
		halt := standings[i].halt.Load()
		if halt != nil && !slices.ContainsFunc(halts, func(other error) bool { return other.Error() == halt.Error() }) {
			halts = append(halts, halt.Cause)
		}
	}
	if halts == nil {
		return nil
	}
	return halts
}
