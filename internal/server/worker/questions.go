package worker

import (
	"context"
	"os"
	"path/filepath"

	"trapstreet/internal/author/check"
	"trapstreet/internal/base/filecopy"
	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env"
	"trapstreet/internal/model"
	"trapstreet/internal/provider/proxy"
	"trapstreet/internal/rank"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/task"
)

const errOtherTerms = taskFault(hub.WhyTermsChanged)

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
// With a path, their files are copied there.
func (w *Worker) casesOf(ctx context.Context, e model.Evaluation, copyTo string) (caseSets, error) {
	if terms := e.Version.SiteRuns; terms == nil || terms.Digests[e.Kind] != e.Header.Digest {
		return caseSets{}, errOtherTerms
	}
	_, cases, err := w.questions(ctx, e.Version, copyTo)
	return cases, err
}

// takeOutQuestions has the sandbox copy them out of a prepared task. Read in place, a link among them could lead anywhere on this machine.
func (w *Worker) takeOutQuestions(ctx context.Context, version model.Version, prepared, to string) error {
	dir, err := os.MkdirTemp(filepath.Dir(to), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = filecopy.RemoveTree(dir) }() // or else the next sweep does
	policy := w.policy(env.Mount{Source: prepared, At: repoDir}, env.Mount{Source: dir, At: questionsDir, Writable: true})
	if _, err := w.run(ctx, policy, questionsAction, version.Path, ""); err != nil {
		return err
	}
	return os.Rename(dir, to)
}

// questions takes them out once on each worker.
func (w *Worker) questions(ctx context.Context, version model.Version, copyTo string) (_ *model.SiteRuns, cases caseSets, _ error) {
	prepared, err := w.prepare(ctx, version)
	if err != nil {
		return nil, cases, err
	}
	var questions task.Questions
	err = filelock.With(ctx, filepath.Dir(prepared), func() (err error) {
		dir := filepath.Join(filepath.Dir(prepared), questionsName(version))
		if !paths.Exists(dir) {
			err = w.takeOutQuestions(ctx, version, prepared, dir)
		}
		if err == nil && copyTo != "" {
			dir, err = copyTo, filecopy.Tree(dir, copyTo)
		}
		if err == nil {
			questions, err = task.ReadQuestions(dir)
		}
		return err
	})
	if err != nil || questions.Terms == nil {
		return nil, cases, err
	}
	content, err := w.store.Content(ctx, version.ID)
	isPublic := setOf(content.CaseIDs())
	for _, c := range questions.Cases {
		switch {
		case isPublic[c.ID]:
			cases.public = append(cases.public, c)
		case c.IsFinal():
			cases.final = append(cases.final, c)
		default:
			cases.hidden = append(cases.hidden, c)
		}
	}
	return questions.Terms, cases, err
}

// termsOf works out those that a version is admitted with. They are nil if it runs nothing on site.
func (w *Worker) termsOf(ctx context.Context, version model.Version) (*model.SiteRuns, error) {
	terms, cases, err := w.questions(ctx, version, "")
	if err != nil || terms == nil {
		return nil, err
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

// checkTerms finds what would keep entries from being run, or a final that has run from standing.
func (w *Worker) checkTerms(ctx context.Context, version model.Version, terms *model.SiteRuns) ([]model.Finding, error) {
	finals, err := w.store.Tally(ctx, version.ID, rank.Final)
	if old := version.SiteRuns; finals.All > 0 && (terms == nil || terms.Digests[rank.Final] != old.Digests[rank.Final] || !terms.Deadline.Equal(old.Deadline)) {
		return []model.Finding{{
			Code: check.BadTerms, Message: "its final has run, and these answers change the final's questions, terms or deadline",
			Remedy: "upload answers that have those as they were; for another contest, register another commit",
		}}, nil
	}
	if err != nil || terms == nil {
		return nil, err
	}
	ofProxy, err := w.proxyTerms(terms)
	if err == nil {
		err = proxy.CheckTerms(ctx, ofProxy)
	}
	if err != nil {
		return []model.Finding{{
			Severity: check.Warning, Code: "entries-cannot-run", Message: "no entry could run on the machine that checked it: " + err.Error(),
			Remedy: "check the models' names, and that every worker has their keys and prices",
		}}, nil
	}
	return nil, nil
}
