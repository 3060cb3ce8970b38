package parallel

import (
	"errors"
	"sync/atomic"
	"testing"
)

func TestWorkThatMakesRoomLetsTheNextStart(t *testing.T) {
	next := make(chan struct{})
	var done atomic.Int32
	err := Relay(5, Fixed(1), func(i int, makeRoom func()) error {
		switch i {
		case 0:
			makeRoom()
			makeRoom()
			<-next
		case 4:
			if done.Load() != 3 {
				t.Errorf("%d are done before the last, at one job", done.Load())
			}
			close(next)
		}
		done.Add(1)
		return nil
	})
	if err != nil || done.Load() != 5 {
		t.Errorf("%d are done: %v", done.Load(), err)
	}
}

func TestNothingStartsAfterAnError(t *testing.T) {
	stop, last := errors.New("stop"), 0
	err := Do(9, 1, func(i int) error {
		if last = i; i == 2 {
			return stop
		}
		return nil
	})
	if !errors.Is(err, stop) || last != 2 {
		t.Errorf("got %v after item %d", err, last)
	}
}
