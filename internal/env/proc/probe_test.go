package proc_test

import (
	"bufio"
	"context"
	"io"
	"testing"

	"trapstreet/internal/env/proc"
	"trapstreet/internal/testkit"
)

func TestACancelledProbeLeavesNoChild(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := proc.Probe(ctx, "/bin/sh", "-c", "(echo started; sleep 20; echo survived) & wait")
	pipe, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	out := bufio.NewReader(pipe)
	_, err = out.ReadString('\n')
	testkit.Must(t, err)
	cancel()
	if rest, _ := io.ReadAll(out); len(rest) > 0 {
		t.Errorf("the child %s", rest)
	}
	_ = cmd.Wait()
}
