package hub

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/rank"
	"trapstreet/internal/report"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/store"
	"trapstreet/internal/wire"
)

var errRunOnSite = Refuse(Forbidden, "that is a run on site, to which nothing can be added")

const (
	largestSolutionFile = 64 << 10
	// enterWithin is the most time between an entry's receipt and its being stored.
	enterWithin = 12 * time.Second
)

// Enter has a pushed commit run on site, or finds the entry that the client made before.
func (h *Hub) Enter(ctx context.Context, actor model.Account, wanted wire.SiteEntry) (model.Evaluation, error) {
	received := time.Now()
	ctx, cancel := context.WithTimeout(ctx, enterWithin)
	defer cancel()
	task, err := h.version(ctx, actor, wanted.VersionID)
	if err != nil {
		return model.Evaluation{}, err
	}
	e := model.Evaluation{
		Kind: rank.RunOnSite, ID: newID(), AccountID: actor.ID, ClientRunID: "entry-" + cmp.Or(wanted.ClientRunID, newID()),
		Task: task.Task, Version: task.Version, Created: received, Published: !task.Private,
	}
	existing, err := h.store.EvaluationOfClient(ctx, actor.ID, e.Version.ID, e.ClientRunID)
	if errors.Is(err, store.ErrNotFound) {
		existing, err = e, h.enter(ctx, actor, e, wanted)
	}
	if errors.Is(err, store.ErrExists) { // as after a double click
		existing, err = h.store.EvaluationOfClient(ctx, actor.ID, e.Version.ID, e.ClientRunID)
	}
	if err != nil {
		return model.Evaluation{}, err
	}
	return h.Evaluation(ctx, actor, existing.ID)
}

func (h *Hub) enter(ctx context.Context, actor model.Account, e model.Evaluation, wanted wire.SiteEntry) (err error) {
	if wanted.Private && !e.Task.Private {
		return errGonePublic
	}
	if err := cmp.Or(h.limits.allow(submitting, actor.ID), h.checkEntering(ctx, h.store.Queries, e)); err != nil {
		return err
	}
	if e.Header, err = h.readSolution(ctx, actor, wanted); err != nil {
		return err
	}
	e.Header.Provenance.Task = e.Version.Origin()
	e.Header.Digest, e.Header.HiddenCases = e.Version.SiteRuns.Digests[e.Kind], e.Version.Hides(e.Kind)
	return h.store.Write(ctx, func(q store.Queries) error {
		sequence, err := q.NextSequenceOf(ctx, e.Version)
		if errors.Is(err, store.ErrNotFound) {
			return Refuse(Conflict, "the task has just changed; enter again")
		}
		if err == nil {
			err = q.LockAccount(ctx, e.AccountID)
		}
		if err == nil {
			err = h.checkEntering(ctx, q, e)
		}
		if err == nil {
			err = q.AddEntry(ctx, e)
		}
		if err != nil {
			return err
		}
		return recount(ctx, q, sequence, e)
	})
}

func (h *Hub) checkEntering(ctx context.Context, q store.Queries, e model.Evaluation) error {
	if why := e.Version.WhyNoEntries(e.Task, e.Created); why != "" {
		return Refuse(Conflict, "%s: %s", e.Task.ID, why)
	}
	finals, errFinals := q.Tally(ctx, e.Version.ID, rank.Final)
	balance, err := q.Balance(ctx, e.AccountID)
	switch budget := e.Version.SiteRuns.BudgetUSD; {
	case cmp.Or(errFinals, err) != nil:
		return cmp.Or(errFinals, err)
	case finals.All > 0:
		return Refuse(Conflict, "%s: its final has begun", e.Task.ID)
	case balance < model.MoneyOf(budget):
		return Refuse(NoCredit, "a run on this task reserves %s, and your balance is $%.2f; ask the server's operator for credit",
			words.Dollars(budget), balance.Down().USD())
	default:
		return h.checkQuota(ctx, q, e)
	}
}

// readSolution pins a source to its commit, and reads its trap.yaml. Nothing else of a solution is ever read outside a sandbox.
func (h *Hub) readSolution(ctx context.Context, actor model.Account, wanted wire.SiteEntry) (header model.EvaluationHeader, _ error) {
	source, err := gitsrc.Parse(wanted.Source)
	if err != nil || len(wanted.Source) > longestRef {
		return header, Refuse(Invalid, "the solution must be a git source, such as https://github.com/o/r@main#subdirectory=solution")
	}
	source.Repo = gitsrc.Canonical(source.Repo)
	if err := cmp.Or(h.limits.allow(fetching, actor.ID), h.checkReserved(ctx, actor, source.Repo)); err != nil {
		return header, err
	}
	var solution *config.Solution
	err = h.repos.With(ctx, source, repos.Names, func(ctx context.Context, s gitsrc.Snapshot) (err error) {
		header.Provenance.Solution = canonical(report.Origin{Repo: report.Text(source.Repo), Commit: report.Text(s.Commit), Subdirectory: report.Text(s.Source.Subdir)})
		solution, err = committedSolution(ctx, s, wanted.Variant)
		return err
	})
	if refusal, ok := errors.AsType[repos.Refusal](err); ok {
		return header, Refuse(Invalid, "cannot run %s: %.1000s", source.Repo, refusal)
	}
	if err != nil {
		return header, err
	}
	command := solution.Command
	header.SolutionName, header.Variant, header.Profile.Framework = report.Text(solution.Name), solution.Variant, solution.Profile.Framework
	header.Launch = &model.Launch{
		Args: command.Args, ManifestVar: command.ManifestVar, Stdin: solution.Stdin, Persistent: solution.Persistent, Setup: solution.Setup.Script,
	}
	if len(jsonval.Of(header)) > largestSolutionFile {
		return header, Refuse(Invalid, "the solution's settings are larger than the limit of 64 KiB")
	}
	return header, nil
}

func committedSolution(ctx context.Context, s gitsrc.Snapshot, given report.Variant) (*config.Solution, error) {
	text, err := s.Read(ctx, config.SolutionFile, largestSolutionFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, repos.Refusal("that folder has no " + config.SolutionFile + "; name the solution's with #subdirectory=PATH")
	}
	var solution *config.Solution
	if err == nil {
		solution, err = parseSolution(text, given)
	}
	if err != nil {
		return nil, repos.Refusal(err.Error())
	}
	if _, err := s.Read(ctx, solution.EnvFile, largestSolutionFile); solution.EnvFile != "" && err == nil {
		return nil, repos.Refusal("a run on site reads no env_file; put its settings in cmd, as in: env NAME=VALUE PROGRAM")
	}
	return solution, nil
}

func parseSolution(text []byte, given report.Variant) (*config.Solution, error) {
	solution, err := config.ParseSolution(text)
	if err != nil {
		return nil, err
	}
	var set config.Matrix
	for name, value := range given {
		if !solution.Takes(name) {
			return nil, errors.New("it has no use for the name " + name)
		}
		if err := set.Add(name, value); err != nil {
			return nil, err
		}
	}
	variants, err := solution.Pinned(set).Variants()
	if err != nil {
		return nil, err
	}
	if len(variants) > 1 {
		return nil, errors.New("its matrix has " + words.Count(len(variants), "variant") + ", and an entry is one; pick it with tp submit --run-on-site --set NAME=VALUE")
	}
	if solution, err = solution.WithVariant(variants[0]); err != nil {
		return nil, err
	}
	if solution.Stdin != "" && !filepath.IsLocal(solution.Stdin) {
		return nil, errors.New("stdin must name a file among a case's inputs")
	}
	return solution, nil
}
