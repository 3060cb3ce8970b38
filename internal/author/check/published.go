package check

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/scratch"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/task"
)

const (
	// A file of at least shortestDistinct bytes is not equal to another by chance.
	shortestDistinct = 32
	// At most mostSearched other files are read, of largestSearched bytes each and allSearched in all.
	mostSearched, largestSearched, allSearched = 500, 8 << 20, 32 << 20
)

// secrets are a contest's expected files, as a repository would hold them.
type secrets struct {
	inputs string
	// hashes is the path of the file in which tp import has a hash of each answer.
	hashes string
	// hiddenInputs are as secret as the answers.
	hiddenInputs map[string]bool
	isCase       map[string]bool
	// ofCase has a case's id with the blob of each of its files, however their lines end.
	ofCase map[[2]string]bool
	// distinct are the blobs that only a copy could equal.
	distinct map[string]bool
	// sample is some cases' answers, with what they could be looked up by.
	sample []secret
}

type secret struct{ id, question, answer string }

// Published looks for hidden answers in their task's public repository: in any folder of its commit, and then
// in its history. With an error, it has found what it could.
func Published(ctx context.Context, s gitsrc.Snapshot, overlay model.Overlay) ([]model.Finding, error) {
	known, holders, errSearch := search(ctx, s, overlay)
	if known == nil {
		return nil, errSearch
	}
	if len(holders) > 0 {
		return []model.Finding{{
			Severity: Error, Code: AnswersPublished, Refuses: true,
			Message: "the hidden answers are committed in the public repository, in " + words.Some(holders),
			Remedy:  "publish the task in a repository that has never held them",
		}}, nil
	}
	past, errPast := s.Past(ctx)
	holders, err := known.holders(ctx, s, past)
	if len(holders) > 0 {
		return []model.Finding{{
			Severity: Warning, Code: "answers-in-history",
			Message: "the public repository's history has the hidden answers, in " + words.Some(holders),
			Remedy:  "anyone can read them there; use new answers, or a repository that has never held them",
		}}, nil
	}
	return nil, cmp.Or(errSearch, errPast, err)
}

// search names the files of a snapshot that give hidden answers away. With an error, it has found what it could.
func search(ctx context.Context, s gitsrc.Snapshot, overlay model.Overlay) (_ *secrets, holders []string, _ error) {
	private, err := config.ParseTask(overlay.Files[config.TaskFile])
	if err != nil {
		return nil, nil, err
	}
	now, errNow := s.Top().List(ctx)
	known := newSecrets(s, private, overlay, now)
	known.hiddenInputs = hiddenInputs(ctx, s, private, overlay)
	errQuestions := known.addQuestions(ctx, s, now, private.Inputs)
	holders, err = known.holders(ctx, s, now)
	return known, holders, cmp.Or(errNow, errQuestions, err)
}

// PublishedFrom is Published for a folder of the user's. It also finds what a commit of it would publish, while that can still be avoided.
func PublishedFrom(ctx context.Context, dir string, overlay model.Overlay) (found []model.Finding, err error) {
	if committed, has := gitsrc.Committed(ctx, dir); has {
		if found, err = Published(ctx, committed, overlay); err != nil || model.AnyRefuses(found) {
			return found, err
		}
	}
	temp, remove, err := scratch.New()
	if err != nil {
		return found, err
	}
	defer remove()
	pending, err := gitsrc.AsItStands(ctx, dir, temp)
	if err != nil {
		return found, err
	}
	_, holders, err := search(ctx, pending, overlay)
	if len(holders) == 0 {
		return found, err
	}
	return append(found, model.Finding{
		Severity: Error, Code: AnswersPublished, Refuses: true,
		Message: "a commit of the public folder would publish hidden answers or questions, in " + words.Some(holders),
		Remedy:  "take them out of it before you commit",
	}), nil
}

// hiddenInputs are the paths, from the top of the repository, of the inputs of the cases that only the private task lists.
func hiddenInputs(ctx context.Context, s gitsrc.Snapshot, private *config.Task, overlay model.Overlay) map[string]bool {
	if private.SiteRuns == nil {
		return nil
	}
	text, _ := s.Read(ctx, config.TaskFile, config.MaxFileBytes)
	public, err := config.ParseTask(text)
	if err != nil { // which is reported elsewhere
		return nil
	}
	isHidden := map[string]bool{}
	for _, c := range private.Cases {
		isHidden[path.Join(private.Inputs, c.ID)] = true
	}
	for _, c := range public.Cases {
		delete(isHidden, path.Join(private.Inputs, c.ID))
	}
	inputs := map[string]bool{}
	for name := range overlay.Files {
		for folder := path.Dir(name); folder != "." && folder != "/"; folder = path.Dir(folder) {
			if isHidden[folder] {
				inputs[path.Join(s.Source.Subdir, name)] = true
			}
		}
	}
	return inputs
}

// NotSearched is the finding for an error of Published.
func NotSearched(err error) model.Finding {
	return model.Finding{
		Severity: Warning, Code: "answers-not-searched", Message: fmt.Sprintf("the public repository could not be searched for the hidden answers: %.300v", err),
		Remedy: "make sure yourself that it has never held them",
	}
}

func newSecrets(s gitsrc.Snapshot, private *config.Task, overlay model.Overlay, public []gitsrc.Entry) *secrets {
	known := &secrets{inputs: path.Join(s.Source.Subdir, private.Inputs), isCase: map[string]bool{}, ofCase: map[[2]string]bool{}, distinct: map[string]bool{}}
	known.hashes = path.Join(s.Source.Subdir, private.Expected, config.ImportedFile)
	for _, c := range private.Cases {
		known.isCase[c.ID] = true
	}
	main, times := map[string]string{}, map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(overlay.Files)) {
		below, isExpected := strings.CutPrefix(name, path.Clean(private.Expected)+"/")
		id, _ := known.caseOf(below)
		text := bytes.TrimSpace(overlay.Files[name])
		if !isExpected || id == "" || len(text) == 0 {
			continue
		}
		if main[id] == "" || config.MainFileFirst(path.Base(name), path.Base(main[id])) < 0 {
			main[id] = name
		}
		forms := [][]byte{overlay.Files[name]}
		if len(text) <= longestAnswer {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
			forms = append(forms, text, fmt.Appendf(nil, "%s\n", text), append(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")), '\r', '\n'))
		}
		plain := s.BlobID(text)
		times[plain]++
		for _, form := range forms {
			blob := s.BlobID(form)
			known.ofCase[[2]string{id, blob}] = true
			known.distinct[blob] = len(text) >= shortestDistinct && times[plain] == 1
		}
	}
	if slices.ContainsFunc(private.Cases, func(c config.CaseEntry) bool { return c.Checks != nil || c.Inline != nil && c.Inline.Expected != nil }) {
		known.distinct[s.BlobID(overlay.Files[config.TaskFile])] = true
	}
	for _, entry := range public { // an expected file may be an input that was to stay as it is
		if paths.Within(known.inputs, entry.Path) {
			delete(known.distinct, entry.ID)
		}
	}
	for _, c := range spread(private.Cases, mostLookedUp) {
		text := overlay.Files[main[c.ID]]
		known.sample = append(known.sample, secret{id: c.ID, answer: spaced(answerIn(string(text[:min(len(text), longestAnswer)])))})
	}
	return known
}

func (k *secrets) addQuestions(ctx context.Context, s gitsrc.Snapshot, entries []gitsrc.Entry, inputs string) error {
	var ids []string
	for _, each := range k.sample {
		ids = append(ids, each.id)
	}
	questions, err := task.CommittedQuestions(ctx, s, entries, inputs, ids)
	for i, id := range ids {
		k.sample[i].question = questions[id]
	}
	return err
}

// caseOf finds the case that a path names, by folders or by a file's name. Its place is the path with * for the case.
func (k *secrets) caseOf(file string) (id, place string) {
	for _, whole := range []string{file, strings.TrimSuffix(file, path.Ext(file))} {
		parts := strings.Split(whole, "/")
		for from := range min(len(parts), 20) {
			for to := min(len(parts), from+5); to > from; to-- {
				if id := strings.Join(parts[from:to], "/"); k.isCase[id] {
					return id, strings.Join(slices.Concat(parts[:from], []string{"*"}, parts[to:]), "/") + file[len(whole):]
				}
			}
		}
	}
	return "", ""
}

// holders names the files that give answers away.
func (k *secrets) holders(ctx context.Context, s gitsrc.Snapshot, entries []gitsrc.Entry) (holders []string, _ error) {
	var others []gitsrc.Entry
	matches := map[string]map[string]bool{} // by place and case
	for _, entry := range entries {
		switch id, place := k.caseOf(entry.Path); {
		case entry.IsDir || entry.IsLink || entry.IsSubmodule:
		case entry.Path == k.hashes, k.hiddenInputs[entry.Path]:
			holders = append(holders, entry.Path)
		case id != "" && (paths.Within(k.inputs, entry.Path) || strings.Contains("/"+place, "/inputs/*")): // which the task's own check reads
		case id != "":
			if matches[place] == nil {
				matches[place] = map[string]bool{}
			}
			matches[place][id] = matches[place][id] || k.ofCase[[2]string{id, entry.ID}]
			fallthrough
		default:
			if k.distinct[entry.ID] {
				holders = append(holders, entry.Path)
			} else if id == "" && task.MayBeText(entry.Path) {
				others = append(others, entry)
			}
		}
	}
	// Another task may have cases of the same names, and some of their short answers will be equal by chance.
	for place, cases := range matches {
		if unequal := slices.DeleteFunc(slices.Collect(maps.Values(cases)), func(equal bool) bool { return equal }); 10*len(unequal) <= len(cases) {
			holders = append(holders, place)
		}
	}
	if len(holders) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(holders))), nil
	}
	return k.tables(ctx, s, others)
}

// tables names the files that list the answers, as the dataset that the task was made from would.
func (k *secrets) tables(ctx context.Context, s gitsrc.Snapshot, entries []gitsrc.Entry) (holders []string, _ error) {
	var answers, ids []string
	for _, each := range k.sample {
		answers = append(answers, each.answer)
	}
	distinct := distinctAnswers(answers)
	if len(distinct) < 2 {
		return nil, nil
	}
	isData := func(entry gitsrc.Entry) int {
		return min(slices.Index([]string{".csv", ".tsv", ".json", ".jsonl", ".txt"}, strings.ToLower(path.Ext(entry.Path))), 0)
	}
	slices.SortStableFunc(entries, func(a, b gitsrc.Entry) int { return isData(b) - isData(a) })
	entries = entries[:min(len(entries), mostSearched)]
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	blobs, err := s.Blobs(ctx, ids, largestSearched, allSearched)
	for _, entry := range entries {
		text := spaced(unescapedJSON(blobs[entry.ID]))
		for _, nearest := range []func(text, key string, answers []string) string{answerAfter, answerBefore} {
			unkeyed := slices.DeleteFunc(slices.Clone(k.sample), func(each secret) bool {
				return slices.ContainsFunc(each.keys(), func(key string) bool { return nearest(text, key, distinct) == each.answer })
			})
			if 5*len(unkeyed) <= len(k.sample) {
				holders = append(holders, entry.Path)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(holders))), err
}

// keys has the question's lines too, as a template may have been put around a dataset's own words.
func (s secret) keys() []string {
	keys := []string{spaced(s.id), spaced(s.question)}
	for line := range strings.Lines(s.question) {
		if len(line) >= shortestDistinct && len(keys) < 6 {
			keys = append(keys, spaced(line))
		}
	}
	return keys
}
