package score

import (
	"context"
	"runtime"
)

// processors holds a token for each judge that is running code. Tests that ran as wide as the calls to a
// model would starve each other. There is one pool for all runs of the process, as they share the cores.
var processors = make(chan struct{}, runtime.GOMAXPROCS(0))

// awaitProcessor comes before a judge's clocks are started.
func awaitProcessor(ctx context.Context) (release func(), err error) {
	select {
	case processors <- struct{}{}:
		return func() { <-processors }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
