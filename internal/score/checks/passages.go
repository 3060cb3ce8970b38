package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/task"
)

// passages returns those that the solution retrieved, best first.
func (s subject) passages() ([]jsonval.Value, error) {
	list := s.part
	if list == nil {
		list = s.data.Get("passages")
	}
	if list == nil || list[0] != '[' {
		return nil, errors.New("the solution returned no list of passages\nhave it return one beside its answer, or name another with of: data.KEY")
	}
	return slices.Collect(list.Items()), nil
}

// recall scores the share of some ids that are among the passages.
type recall struct {
	ids []string
	// k is how many of the first passages count, or 0 for all.
	k int
}

func newRecall(_ context.Context, s spec) (_ kind, err error) {
	var r recall
	list := s.value
	if filled, _ := jsonval.Clean([]byte(list.Text()), jsonval.MaxDepth); filled.Len() > 0 { // from a variable
		list = filled
	} else if !list.IsNull() && !list.IsObject() && list[0] != '[' {
		list = jsonval.Of([]jsonval.Value{list})
	}
	for id := range list.Items() {
		r.ids = append(r.ids, id.Text())
	}
	r.ids = slices.Compact(slices.Sorted(slices.Values(r.ids)))
	if len(r.ids) == 0 {
		return nil, errors.New("it has no ids\nlist those of the passages to be found, as in: recall: [faq-7]")
	}
	if k := s.options["k"]; k != nil {
		if r.k, err = strconv.Atoi(k.Text()); err != nil || r.k < 1 {
			return nil, fmt.Errorf("k must be a whole number, 1 or more, not %.40s", k.Text())
		}
	}
	return r, nil
}

func (recall) about() about { return about{} }

func (r recall) run(_ context.Context, _ Input, s subject) (verdict, error) {
	passages, err := s.passages()
	if err != nil {
		return verdict{}, err
	}
	found := map[string]bool{}
	for _, passage := range passages[:min(cmp.Or(r.k, len(passages)), len(passages))] {
		if passage.IsObject() {
			passage = passage.Get("id")
		}
		if passage.IsNull() {
			return verdict{}, errors.New("a passage has no id\ngive each one, or name the ids, as in of: data.passages.map(p => p.source)")
		}
		found[passage.Text()] = true
	}
	missed := slices.DeleteFunc(slices.Clone(r.ids), func(id string) bool { return found[id] })
	return verdict{score: float64(len(r.ids)-len(missed)) / float64(len(r.ids)), reason: "not retrieved: " + words.Some(missed)}, nil
}

const faithfulRubric = `The reference answer holds the passages that were retrieved for the question. It is not an answer to compare with.
Take each claim of fact in the answer, and see whether the passages state it or plainly imply it. What you know yourself does not count.
The score is the share of claims that they support, and 1 if the answer makes none. Name the first claim that they do not support.`

// faithful has a model score the share of the answer's claims that the passages support.
type faithful struct{ builtIn }

func newFaithful(ctx context.Context, s spec) (kind, error) {
	if !s.value.IsNull() && string(s.value) != "true" {
		return nil, errors.New("it takes no value\nwrite: {faithful: true, model: ID}")
	}
	s.kind = "llm"
	s.value = jsonval.Of(faithfulRubric)
	judge, err := newBuiltIn(ctx, s)
	if err != nil {
		return nil, err
	}
	return faithful{judge.(builtIn)}, nil
}

func (f faithful) about() about {
	a := f.builtIn.about()
	a.threshold = 1
	return a
}

func (f faithful) run(ctx context.Context, in Input, s subject) (verdict, error) {
	passages, err := s.passages()
	if err != nil {
		return verdict{}, err
	}
	f.expected = new(task.Expecting(jsonval.Of("Passages: " + string(jsonval.Of(passages)))))
	s.text = s.reply // as its of names the passages
	return f.builtIn.run(ctx, in, s)
}
