// Package cache keeps the replies to calls, so that a call which was made before can be replayed.
//
// Each reply is one file, named by its call's key and renamed into place, so any number of runs can
// share a cache. A file is a line of JSON, the reply, and the request in gzip. The request is there
// only to explain a miss.
package cache

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/report"
)

// MaxReplyBytes is the size past which a reply is not kept.
const MaxReplyBytes = 32 << 20

// changing are the fields that clients fill anew in every run, and that no reply depends on.
var changing = []string{"metadata", "client_metadata", "user", "safety_identifier", "prompt_cache_key", "session_id", "request_id", "litellm_call_id"}

// Key says which call is meant.
type Key struct {
	Provider string `json:"provider"`
	Upstream string `json:"upstream"`
	Path     string `json:"path"`
	// Request is what Digest gives for the body.
	Request string `json:"request"`
	// Repeat is the run's number in its group. Nth counts the times that the step has asked the same. Both start at 1.
	Repeat int `json:"repeat"`
	Nth    int `json:"nth"`
}

// Digest is equal for requests that ask the same.
func Digest(body []byte) string {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) || !bytes.HasSuffix(bytes.TrimSpace(body), []byte("}")) {
		return filehash.Bytes(body)
	}
	return jsonval.Digest(body, changing...)
}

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
	entry, _ := read(s.path(k))
	if entry != nil {
		_ = os.Chtimes(s.path(k), time.Time{}, time.Now()) // so that tp clean goes by the last use
	}
	return entry
}

func read(path string) (_ *Entry, packedRequest []byte) {
	content, _ := os.ReadFile(path)
	line, rest, _ := bytes.Cut(content, []byte("\n"))
	var h header
	if json.Unmarshal(line, &h) != nil || h.ReplyBytes < 0 || h.ReplyBytes > len(rest) || crc32.ChecksumIEEE(rest[:h.ReplyBytes]) != h.Checksum {
		return nil, nil
	}
	h.Reply = rest[:h.ReplyBytes]
	return &h.Entry, rest[h.ReplyBytes:]
}

// Put keeps a reply. One that another run has kept meanwhile stays, as that run's later calls build on it.
func (s *Store) Put(entry Entry, request []byte) error {
	path := s.path(entry.Key)
	if kept, _ := read(path); kept != nil {
		return nil
	}
	content := bytes.NewBuffer(append(jsonval.Of(header{entry, len(entry.Reply), crc32.ChecksumIEEE(entry.Reply)}), '\n'))
	content.Write(entry.Reply)
	packer, _ := gzip.NewWriterLevel(content, gzip.BestSpeed)
	_, _ = packer.Write(request)
	if err := errors.Join(packer.Close(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.Dir, ".new-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content.Bytes())
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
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
