package worker

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/task"
)

const errOtherTerms = taskFault("the task's questions or terms have changed since it was entered")

func questionsName(version model.Version) string { return readyName(version) + "-questions" }

// caseSets are a version's cases, by when they run.
type caseSets struct{ public, hidden, final []task.Case }

func (c caseSets) scoredIn(kind rank.Kind) []task.Case {
	switch {
	case kind == rank.Final:
		return c.final
	case len(c.hidden) > 0:
		return c.hidden
	default:
		return c.public
	}
}

// casesOf returns the cases of an entry or a final, unless they are not those that it was entered for.
func (w *Worker) casesOf(ctx context.Context, e model.Evaluation) (caseSets, error) {
	if terms := e.Version.SiteRuns; terms == nil || terms.Digests[e.Kind] != e.Header.Digest {
		return caseSets{}, errOtherTerms
	}
	_, cases, err := w.questions(ctx, e.Version)
	return cases, err
}

// questions has the sandbox copy them out of the task, once on each worker. Read in place, a link among them could lead anywhere on this machine.
func (w *Worker) questions(ctx context.Context, version model.Version) (_ *model.SiteRuns, cases caseSets, _ error) {
	prepared, err := w.prepare(ctx, version)
	if err != nil {
		return nil, cases, err
	}
	home := filepath.Dir(prepared)
	ready := filepath.Join(home, questionsName(version))
	err = filelock.With(ctx, home, func() error {
		if paths.Exists(ready) {
			return nil
		}
		dir, err := os.MkdirTemp(home, "partial-")
		if err != nil {
			return err
		}
		defer func() { _ = filecopy.RemoveTree(dir) }() // or else the next sweep does
		policy := w.policy(env.Mount{Source: prepared, At: repoDir}, env.Mount{Source: dir, At: questionsDir, Writable: true})
		if _, err := w.run(ctx, policy, questionsAction, version.Path, ""); err != nil {
			return err
		}
		return os.Rename(dir, ready)
	})
	if err != nil {
		return nil, cases, err
	}
	questions, err := task.ReadQuestions(ready)
	if err != nil || questions.Terms == nil {
		return nil, cases, err
	}
	content, err := w.store.Content(ctx, version.ID)
	isPublic := setOf(content.CaseIDs())
	for _, c := range questions.Cases {
		switch {
		case isPublic[c.ID]:
			cases.public = append(cases.public, c)
		case slices.ContainsFunc(c.Tags, isFinalTag):
			cases.final = append(cases.final, c)
		default:
			cases.hidden = append(cases.hidden, c)
		}
	}
	return questions.Terms, cases, err
}

func isFinalTag(tag string) bool { return strings.EqualFold(tag, model.FinalTag) }

// termsOf works out those that a version is admitted with. They are nil if it runs nothing on site.
func (w *Worker) termsOf(ctx context.Context, version model.Version) (*model.SiteRuns, error) {
	terms, cases, err := w.questions(ctx, version)
	if err != nil || terms == nil {
		return nil, err
	}
	if len(cases.final) > 0 && terms.Deadline.IsZero() {
		return nil, taskFault("it has cases that are tagged final, and site_runs has no deadline after which they would run")
	}
	terms.HiddenCases, terms.FinalCases = len(cases.hidden), len(cases.final)
	terms.Digests = map[rank.Kind]string{}
	for _, kind := range []rank.Kind{rank.RunOnSite, rank.Final} {
		// A new deadline, or new final cases, leave the entries as they are.
		parts := []any{terms.Models, terms.BudgetUSD, terms.Timeout, terms.MemoryMB}
		for _, c := range cases.scoredIn(kind) {
			parts = append(parts, c.ID, c.Inputs.Hash())
		}
		terms.Digests[kind] = filehash.Value(parts)
	}
	return terms, nil
}
