package task

import (
	"context"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
)

// textExtensions keep pictures and archives from being fetched in vain.
var textExtensions = []string{"", ".txt", ".md", ".json", ".jsonl", ".csv", ".tsv", ".yaml", ".yml", ".toml", ".xml", ".html", ".py", ".js", ".sh", ".sql"}

// MayBeText goes by a file's name.
func MayBeText(name string) bool {
	return slices.Contains(textExtensions, strings.ToLower(path.Ext(name)))
}

// CommittedQuestions reads the main text file of each of these cases, without a checkout. The entries are the whole repository's.
func CommittedQuestions(ctx context.Context, s gitsrc.Snapshot, entries []gitsrc.Entry, inputs string, caseIDs []string) (map[string]string, error) {
	main := map[string]gitsrc.Entry{}
	for _, entry := range entries {
		dir := path.Dir(entry.Path)
		name := path.Base(entry.Path)
		known, has := main[dir]
		if !entry.IsDir && !entry.IsLink && !entry.IsSubmodule && name[0] != '.' && MayBeText(name) && (!has || config.MainFileFirst(name, path.Base(known.Path)) < 0) {
			main[dir] = entry
		}
	}
	blobOf, ids := map[string]string{}, []string{}
	for _, id := range caseIDs {
		entry, has := main[path.Join(s.Source.Subdir, inputs, id)]
		for _, dir := range []string{id, "."} { // where a case in Harbor's format may lie
			if other := main[path.Join(s.Source.Subdir, dir)]; !has && path.Base(other.Path) == instructionFile {
				entry, has = other, true
			}
		}
		if has {
			blobOf[id] = entry.ID
			ids = append(ids, entry.ID)
		}
	}
	blobs, err := s.Blobs(ctx, ids, 1<<20, 32<<20)
	questions := map[string]string{}
	for id, blob := range blobOf {
		if text, err := textfile.Decode([]byte(blobs[blob])); err == nil && len(text) > 0 && !slices.Contains(text, 0) {
			questions[id] = AfterExamples(strings.TrimSpace(string(text)))
		}
	}
	if len(blobOf) < len(caseIDs) {
		addInlineQuestions(ctx, s, questions)
	}
	return questions, err
}

func addInlineQuestions(ctx context.Context, s gitsrc.Snapshot, questions map[string]string) {
	file, err := (&committed{ctx: ctx, snapshot: s}).taskFile()
	if err != nil {
		return
	}
	for _, c := range file.Cases {
		if c.Inline != nil {
			questions[c.ID] = InlineQuestion(c.Inline)
		}
	}
}
