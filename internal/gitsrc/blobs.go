package gitsrc

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
)

// BlobID is the id that a file with this content has in the snapshot's repository.
func (s Snapshot) BlobID(content []byte) string {
	sum := sha1.New()
	if len(s.Commit) == 2*sha256.Size {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "blob %d\x00", len(content))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil))
}

// Past lists each content that a file has had in any commit that is known, newest first. Its paths start at the repository's top.
func (s Snapshot) Past(ctx context.Context) (entries []Entry, err error) {
	g := s.g
	g.mostOutput = mostListingBytes
	fields, err := g.paths(ctx, "log", "--all", "--root", "-m", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature", "--diff-filter=AM", "--format=", s.Commit, "--")
	for change := range slices.Chunk(fields, 2) {
		if about := strings.Fields(change[0]); len(about) == 5 && len(change) == 2 && strings.HasPrefix(about[1], "100") {
			entries = append(entries, Entry{Path: change[1], ID: about[3]})
		}
	}
	return entries, err
}

// Blobs returns files by their ids, all in one fetch. It leaves out those of more than mostEach bytes, and
// the later ones once it has mostInAll.
func (s Snapshot) Blobs(ctx context.Context, ids []string, mostEach, mostInAll int) (map[string]string, error) {
	g, blobs := s.g, map[string]string{}
	g.stdin = strings.Join(ids, "\n") + "\n"
	if len(ids) == 0 {
		return blobs, nil
	}
	if s.isPartial { // if this fails, git still fetches them one by one
		_, _ = g.with("fetch.negotiationAlgorithm", "noop").run(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--filter=blob:none", "--stdin", "origin")
	}
	listed, err := g.run(ctx, "cat-file", "--batch-check")
	var wanted []string
	var sizes []int
	for line := range strings.Lines(listed) {
		var id string
		var size int
		if _, err := fmt.Sscanf(line, "%s blob %d", &id, &size); err == nil && size <= min(mostEach, mostInAll) {
			wanted = append(wanted, id)
			sizes = append(sizes, size)
			mostInAll -= size
		}
	}
	g.stdin = strings.Join(wanted, "\n") + "\n"
	if err != nil || len(wanted) == 0 {
		return blobs, err
	}
	rest, err := g.run(ctx, "cat-file", "--batch")
	for i, id := range wanted {
		_, rest, _ = strings.Cut(rest, "\n")
		if len(rest) < sizes[i] {
			return nil, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		blobs[id] = rest[:sizes[i]]
		rest = strings.TrimPrefix(rest[sizes[i]:], "\n")
	}
	return blobs, err
}
