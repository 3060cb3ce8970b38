// Package cache keeps the replies to calls, so that a call which was made before can be replayed.
//
// Each reply is one file, named by its call's key and renamed into place, so any number of runs can
// share a cache. A file is a line of JSON, the reply, and the request in gzip. The request is there
// to explain a miss.
package cache

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"trapstreet/internal/base/atomicfile"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/redact"
	"trapstreet/internal/report"
)

// MaxReplyBytes is the size past which a reply is not kept.
const MaxReplyBytes = 32 << 20

// Entry is a stored reply.
type Entry struct {
	Key
	// Case is the one that first made the call.
	Case        string `json:"case"`
	ContentType string `json:"content_type"`
	// Calls are what the reply used and cost when it was paid for.
	Calls []report.Call `json:"calls"`
	Reply []byte        `json:"-"`
}

// header is a file's first line.
type header struct {
	Entry
	// Format is 0 for an entry whose key has no Detail, and in whose reply any keys were masked.
	Format     int    `json:"format,omitempty"`
	ReplyBytes int    `json:"reply_bytes"`
	Checksum   uint32 `json:"crc32"`
}

// Store is a folder of replies. It is safe for concurrent use.
type Store struct {
	Dir string
	// underWay has a channel for each call that this process is making, which is closed when it ends.
	underWay sync.Map
}

func (s *Store) path(k Key) string {
	name := filehash.Bytes(jsonval.Of(k))[:32]
	return filepath.Join(s.Dir, k.Provider, name[:2], name[2:])
}

// Claim waits until no other case is making this call, so that both get one reply and pay once.
func (s *Store) Claim(ctx context.Context, k Key) (release func(), err error) {
	for mine := make(chan struct{}); ; {
		other, taken := s.underWay.LoadOrStore(k, mine)
		if !taken {
			return func() { s.underWay.Delete(k); close(mine) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Get returns the reply to a call, or nil. A damaged file counts as none.
func (s *Store) Get(k Key) *Entry {
	path := s.path(k)
	stored := read(path)
	if stored == nil || stored.Format == 0 {
		withoutDetail := k
		withoutDetail.Detail = Detail{}
		path = s.path(withoutDetail)
		stored = read(path)
		if stored == nil || !stored.servesWithoutDetail(k) {
			return nil
		}
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // so that tp clean goes by the last use
	return &stored.Entry
}

// stored is a file's content.
type stored struct {
	header
	packedRequest []byte
}

func read(path string) *stored {
	content, _ := os.ReadFile(path)
	line, rest, _ := bytes.Cut(content, []byte("\n"))
	var h header
	if json.Unmarshal(line, &h) != nil || h.ReplyBytes < 0 || h.ReplyBytes > len(rest) || crc32.ChecksumIEEE(rest[:h.ReplyBytes]) != h.Checksum {
		return nil
	}
	h.Reply = rest[:h.ReplyBytes]
	return &stored{h, rest[h.ReplyBytes:]}
}

func (s *stored) request() []byte {
	unpacker, err := gzip.NewReader(bytes.NewReader(s.packedRequest))
	if err != nil {
		return nil
	}
	request, _ := io.ReadAll(io.LimitReader(unpacker, 64<<20))
	return request
}

// servesWithoutDetail checks what can be checked of an entry of format 0. Its headers were not kept.
func (s *stored) servesWithoutDetail(k Key) bool {
	return s.Format == 0 && PropertyOrder(s.request()) == k.Order && !bytes.Contains(s.Reply, []byte(redact.Mask+"*"))
}

// Add keeps a reply. One that another run has kept meanwhile stays, as that run's later calls build on it.
func (s *Store) Add(entry Entry, request []byte) error {
	if kept := read(s.path(entry.Key)); kept != nil && kept.Format > 0 {
		return nil
	}
	return s.Replace(entry, request)
}

// Replace keeps a reply in place of any other.
func (s *Store) Replace(entry Entry, request []byte) error {
	path := s.path(entry.Key)
	first := header{Entry: entry, Format: 1, ReplyBytes: len(entry.Reply), Checksum: crc32.ChecksumIEEE(entry.Reply)}
	content := bytes.NewBuffer(append(jsonval.Of(first), '\n'))
	content.Write(entry.Reply)
	packer, _ := gzip.NewWriterLevel(content, gzip.BestSpeed)
	_, _ = packer.Write(request)
	if err := errors.Join(packer.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(path, s.Dir, 0o644, func(w io.Writer) error {
		_, err := content.WriteTo(w)
		return err
	})
}

// Providers names those that the store has replies of.
func (s *Store) Providers() []string { return paths.Folders(s.Dir) }

// File is one stored reply on disk.
type File struct {
	Path  string
	Bytes int64
	Used  time.Time
}

// Files lists the stored replies. It follows no link.
func (s *Store) Files() (files []File) {
	_ = filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && len(filepath.Base(filepath.Dir(path))) == 2 {
			if info, err := entry.Info(); err == nil {
				files = append(files, File{path, info.Size(), info.ModTime()})
			}
		}
		return nil
	})
	return files
}
