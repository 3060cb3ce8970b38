// Package buffers lends buffers for copying, so that a copy for each file or call allocates none.
package buffers

import "sync"

type buffer = [32 << 10]byte

var pool = sync.Pool{New: func() any { return new(buffer) }}

// Pool is the one pool, in the form that httputil.ReverseProxy takes.
type Pool struct{}

// Get borrows a buffer.
func (Pool) Get() []byte { return pool.Get().(*buffer)[:] }

// Put gives a buffer back.
func (Pool) Put(borrowed []byte) { pool.Put((*buffer)(borrowed)) }
