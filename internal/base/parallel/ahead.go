package parallel

import "iter"

// aheadBytes is the size of a batch. Handing items over one by one would cost more than it gains.
const aheadBytes = 128 << 10

// Ahead yields what a sequence does, while another goroutine reads on in it. That has ended when the loop has.
func Ahead[T any](items iter.Seq2[T, error], size func(T) int) iter.Seq2[T, error] {
	type item struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		batches, stop := make(chan []item), make(chan struct{})
		send := func(batch []item) bool {
			select {
			case batches <- batch:
				return true
			case <-stop:
				return false
			}
		}
		go func() {
			defer close(batches)
			var batch []item
			bytes := 0
			for value, err := range items {
				batch = append(batch, item{value, err})
				bytes += size(value)
				if bytes < aheadBytes && err == nil {
					continue
				}
				if !send(batch) {
					return
				}
				batch, bytes = nil, 0
			}
			send(batch)
		}()
		defer func() {
			close(stop)
			for range batches { // until the reader has let go of its file
			}
		}()
		for batch := range batches {
			for _, each := range batch {
				if !yield(each.value, each.err) {
					return
				}
			}
		}
	}
}
