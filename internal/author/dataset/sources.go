package dataset

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/words"
)

// mostFiles are open at once.
const mostFiles = 1000

var (
	tableName = lazyregexp.New(`(?i)\.(?:csv|tsv|jsonl?|ndjson|parquet|xlsx)(?:\.gz)?$`)
	// splitName is the part of a file's or folder's name that says which split it holds.
	splitName    = lazyregexp.New(`(?i)(?:^|[-_.])(train|dev|val|valid|validation|test)(?:-\d+-of-\d+.*)?$|^(train|dev|val|valid|validation|test)[-_.]`)
	aboutTheData = lazyregexp.New(`(?i)^(?:readme|licen[cs]e|citation|notice)|\.(?:md|py|ya?ml|png|jpe?g|pdf)$`)
	shardName    = lazyregexp.New(`(?i)^(?:data|task|part|default)?[-_\d]*(?:of-\d+)?$`)
)

// sources are the files of one dataset.
type sources []source

// fetchAll takes files, folders, patterns and addresses.
func fetchAll(ctx context.Context, named []string, progress func(done, total int64)) (all sources, err error) {
	var files []string
	for _, name := range named {
		found, err := filesOf(name)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	if len(files) > mostFiles {
		return nil, fmt.Errorf("there are %d files, and the limit is 1,000\nimport fewer into one task", len(files))
	}
	for i, name := range files {
		if slices.Contains(files[:i], name) {
			continue
		}
		s, err := fetch(ctx, name, progress)
		if err != nil {
			all.remove()
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func filesOf(name string) ([]string, error) {
	if isAddress(name) {
		return []string{name}, nil
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return tablesIn(name)
	}
	if matches, _ := filepath.Glob(name); matches != nil && !paths.Exists(name) {
		return matches, nil
	}
	return []string{filepath.Clean(name)}, nil
}

// tablesIn refuses a folder with several splits, as a test that holds its own training rows means nothing.
func tablesIn(dir string) (files []string, err error) {
	splits := map[string]bool{}
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, path == ".":
			return err
		case isHidden(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !isHidden(entry.Name()) && !entry.IsDir() && tableName.MatchString(path):
			files = append(files, filepath.Join(dir, path))
			for name := range strings.SplitSeq(tableName.ReplaceAllString(path, ""), "/") {
				if split := splitName.FindStringSubmatch(name); split != nil {
					splits[strings.ToLower(split[1]+split[2])] = true
				}
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", dir, err)
	case files == nil:
		return nil, fmt.Errorf("%s has no CSV, TSV, JSON, Parquet or xlsx file\nname the dataset's file or folder", dir)
	case len(splits) > 1:
		return nil, fmt.Errorf("%s has several splits: %s\nname the folder of one, or its files with a pattern such as '*test*'",
			dir, strings.Join(slices.Sorted(maps.Keys(splits)), ", "))
	}
	return files, nil
}

// doubtfulFiles are those in the named folders that could be tables, but are not taken for such.
func doubtfulFiles(named []string) (files []string) {
	for _, dir := range named {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && !isHidden(name) && !tableName.MatchString(name) && !aboutTheData.MatchString(name) {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files
}

// isHidden is also true of what Excel, archives and Hugging Face leave beside the data.
func isHidden(name string) bool {
	return strings.IndexAny(name, ".~") == 0 || name == "__MACOSX" || strings.HasPrefix(name, "dataset_info")
}

// subject is what a file's name, or else its folder's, says besides the split and the shard.
func (s source) subject() string {
	for _, name := range slices.Backward(strings.Split(tableName.ReplaceAllString(s.shown, ""), "/")) {
		if name = splitName.ReplaceAllString(name, ""); !shardName.MatchString(name) && strings.Trim(name, ".") != "" {
			return name
		}
	}
	return ""
}

func (all sources) haveSeveralSubjects() bool {
	return slices.ContainsFunc(all, func(s source) bool { return s.subject() != all[0].subject() })
}

func (all sources) remove() {
	for _, s := range all {
		s.remove()
	}
}

// names is for the task's notes.
func (all sources) names() string {
	var names []string
	for _, s := range all {
		names = append(names, s.name)
	}
	return words.Some(names)
}

// sha256 is that of the file, or of the list of the files' own.
func (all sources) sha256() string {
	if len(all) == 1 {
		return all[0].sha256
	}
	var hashes []string
	for _, s := range all {
		hashes = append(hashes, s.subject(), s.sha256)
	}
	return filehash.Value(hashes)
}
