package task

import (
	"context"
	"fmt"
	"path"
	"strings"

	"trapstreet/internal/gitsrc"
)

// Unfit says why a task's cases cannot be given as files alone.
type Unfit string

func (u Unfit) Error() string { return string(u) }

const largestHandedOut = 8 << 20

// CommittedInputs reads all the inputs of a snapshot's task without a checkout, by the case's id and the file's name.
func CommittedInputs(ctx context.Context, s gitsrc.Snapshot, mostBytes int) (map[string]map[string]string, error) {
	entries, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	t, err := LoadCommitted(ctx, s, entries)
	if err != nil {
		return nil, err
	}
	inputs := map[string]map[string]string{}
	caseIn := map[string]string{}
	for _, c := range t.Cases {
		switch {
		case c.Env != nil || c.IsConversation():
			return nil, Unfit(fmt.Sprintf("case %q is a conversation, or has an environment", c.ID))
		case c.Inline != nil:
			inputs[c.ID] = c.Inputs.texts
		default:
			caseIn[path.Join(t.Inputs, c.ID)] = c.ID
		}
	}
	files := filesOfCases(entries, caseIn)
	ids := make([]string, len(files))
	for i, file := range files {
		ids[i] = file.ID
	}
	blobs, err := s.Blobs(ctx, ids, largestHandedOut, mostBytes)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		content, err := file.read(ctx, s, blobs)
		mostBytes -= len(content)
		if err != nil || mostBytes < 0 {
			return nil, Unfit(file.Path + " is no file of up to 8 MiB, or the inputs together are too large")
		}
		if inputs[file.caseID] == nil {
			inputs[file.caseID] = map[string]string{}
		}
		inputs[file.caseID][file.name] = content
	}
	for _, id := range caseIn {
		if inputs[id] == nil {
			return nil, Unfit(fmt.Sprintf("case %q has no folder of inputs in the repository, or only a link to one", id))
		}
	}
	return inputs, nil
}

type inputFile struct {
	gitsrc.Entry
	caseID, name string
}

func filesOfCases(entries []gitsrc.Entry, caseIn map[string]string) (files []inputFile) {
	for _, entry := range entries {
		for dir := path.Dir(entry.Path); dir != "." && !entry.IsDir; dir = path.Dir(dir) {
			if id, isCase := caseIn[dir]; isCase {
				files = append(files, inputFile{entry, id, strings.TrimPrefix(entry.Path, dir+"/")})
			}
		}
	}
	return files
}

// read follows a link. Its blobs map the id of any other entry to the content, and lack those that are too large.
func (file inputFile) read(ctx context.Context, s gitsrc.Snapshot, blobs map[string]string) (string, error) {
	if file.IsLink {
		content, err := s.Read(ctx, file.Path, largestHandedOut)
		return string(content), err
	}
	content, has := blobs[file.ID]
	if !has {
		return "", gitsrc.ErrTooLarge
	}
	return content, nil
}
