package store

import (
	"bytes"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const window = 1 << 20

func newEncoder(atOnce int) *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithEncoderConcurrency(atOnce))
	return e
}

var (
	encoder = sync.OnceValue(func() *zstd.Encoder { return newEncoder(2) })
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil)
		return d
	})
)

// Packed is compressed content. Callers pack before a transaction, to keep it short.
type Packed []byte

// Pack compresses content, which may come in pieces.
func Pack(pieces ...[]byte) Packed {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	// Room for the worst case, as growing would copy it many times. What is never written to takes no memory.
	packed := bytes.NewBuffer(make([]byte, 0, encoder().MaxEncodedSize(size)))
	if size <= window {
		return encoder().EncodeAll(slices.Concat(pieces...), packed.Bytes())
	}
	stream := newEncoder(1)
	stream.ResetContentSize(packed, int64(size))
	for _, piece := range pieces {
		_, _ = stream.Write(piece) // a buffer takes all
	}
	_ = stream.Close()
	return packed.Bytes()
}

func unpacked(into *[]byte) []any {
	return []any{scanner(func(value any) (err error) {
		packed, _ := value.([]byte)
		*into, err = decoder().DecodeAll(packed, nil)
		return err
	})}
}
