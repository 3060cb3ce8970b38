package memory

import (
	"cmp"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"trapstreet/internal/testkit"
)

func TestLargeRequestsTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate()
		reserve := func(sizes ...int64) (hold *Hold, err error) {
			ctx, hold := gate.Hold(t.Context())
			for _, size := range sizes {
				err = cmp.Or(err, Reserve(ctx, size))
			}
			return hold, err
		}
		first, err := reserve(60<<20, 60<<20) // as a comparison does
		testkit.Must(t, err)
		if _, err := reserve(5 << 20); !errors.Is(err, ErrBusy) {
			t.Errorf("a second large request got %v", err)
		}
		_, err = reserve(1000, 2<<20)
		testkit.Must(t, err)
		time.AfterFunc(time.Second, first.Release)
		_, err = reserve(60 << 20)
		testkit.Must(t, err)
	})
}

func TestBackgroundWorkWaitsLongerThanARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate()
		request, hold := gate.Hold(t.Context())
		testkit.Must(t, Reserve(request, 60<<20))
		time.AfterFunc(time.Minute, hold.Release)

		start := time.Now()
		background, _ := gate.Hold(t.Context())
		testkit.Must(t, Await(background, 5<<20))
		if waited := time.Since(start); waited != time.Minute {
			t.Errorf("it went on after %v, and the request ended after a minute", waited)
		}
	})
}
