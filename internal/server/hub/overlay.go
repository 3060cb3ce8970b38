package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/author/check"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
	"trapstreet/internal/server/memory"
	"trapstreet/internal/server/store"
)

// SetOverlay gives a version of the actor's task its hidden answers. New ones need a new admission.
func (h *Hub) SetOverlay(
	ctx context.Context, actor model.Account, versionID string, overlay model.Overlay,
) (model.Version, []model.Finding, error) {
	task, err := h.version(ctx, actor, versionID)
	if err == nil {
		_, err = h.Managed(ctx, actor, task.ID, "")
	}
	if err != nil {
		return model.Version{}, nil, err
	}
	public, err := h.store.Content(ctx, versionID)
	if err != nil {
		return model.Version{}, nil, err
	}
	direction := directionOf(overlay)
	turns := h.turnsBoard(ctx, task.Version, direction)
	published, err := h.vetOverlay(ctx, task.Version, public, overlay)
	if err != nil {
		return model.Version{}, nil, err
	}
	memory.Collect(ctx)
	hash := digest(overlay)
	memory.Collect(ctx)
	packed := store.Pack(jsonval.Of(overlay))
	memory.Collect(ctx)
	err = h.changeTask(ctx, task.Task, func(q store.Queries) error {
		if err := q.SetOverlay(ctx, versionID, hash, packed); err != nil {
			return err
		}
		if err := cmp.Or(q.Outdate(ctx, versionID), resettleBoard(ctx, q, versionID)); err != nil {
			return err
		}
		if !turns {
			return nil
		}
		task.Version.Direction = direction
		return q.Rerank(ctx, task.Version)
	})
	if err != nil && !errors.Is(err, store.ErrExists) {
		return model.Version{}, nil, err
	}
	version, err := h.store.Version(ctx, versionID)
	return version, slices.Concat(public.Exposures(), published, otherDirection(version, direction)), err
}

// turnsBoard lets the file that names the judge say which way its scores go. It turns a board back only where its earlier form had turned it.
func (h *Hub) turnsBoard(ctx context.Context, v model.Version, ofFile report.Direction) bool {
	if ofFile == v.Direction || ofFile == "" {
		return false
	}
	if ofFile == report.LowerIsBetter {
		return true
	}
	earlier, err := h.store.Overlay(ctx, v)
	return err == nil && directionOf(earlier) == report.LowerIsBetter
}

// CheckOverlay refuses hidden answers that a source would be refused, and stores nothing. The id is that of a task
// which the source may become a version of.
func (h *Hub) CheckOverlay(ctx context.Context, actor model.Account, ref, id string, overlay model.Overlay) ([]model.Finding, error) {
	task, _ := h.Managed(ctx, actor, id, "") // a new one has no versions
	p, err := h.propose(ctx, actor, model.Draft{Ref: ref}, task.Versions)
	if err != nil {
		return nil, err
	}
	published, err := h.vetOverlay(ctx, p.Version, p.Content, overlay)
	return append(p.Content.Exposures(), published...), err
}

// vetOverlay refuses answers that do not fit a version, or that its repository holds. It takes the public inputs out of them.
func (h *Hub) vetOverlay(ctx context.Context, version model.Version, public model.Content, overlay model.Overlay) ([]model.Finding, error) {
	hidden, err := checkOverlay(overlay, public)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(overlay.Files, func(name string, _ []byte) bool {
		below, isInput := strings.CutPrefix(name, path.Clean(public.Inputs)+"/")
		for ; isInput && below != "."; below = path.Dir(below) {
			if hidden[below] {
				return false
			}
		}
		return isInput
	})
	return h.checkUnpublished(ctx, version, overlay)
}

func directionOf(overlay model.Overlay) report.Direction {
	private, err := config.ParseTask(overlay.Files[config.TaskFile])
	if err != nil {
		return ""
	}
	return private.Direction
}

// OtherDirection warns of a board that ranks the other way than its hidden answers say.
func OtherDirection(v model.Version, overlay model.Overlay) []model.Finding {
	return otherDirection(v, directionOf(overlay))
}

func otherDirection(v model.Version, ofFile report.Direction) []model.Finding {
	if v.Direction == ofFile {
		return nil
	}
	return []model.Finding{{
		Severity: check.Warning, Code: "other-direction",
		Message: fmt.Sprintf("on the board %s, but by the task's traptask.yaml %s", words.Ranking(model.ByScore, string(v.Direction)), words.Ranking(model.ByScore, string(ofFile))),
		Remedy: fmt.Sprintf("if the board is right, put `direction: %s` in the file; if not, once the version is there, run: tp task edit %s --commit %s --direction %s",
			v.Direction, v.TaskID, v.Commit, ofFile),
	}}
}

// checkOverlay returns the ids of the cases that only the answers have.
func checkOverlay(overlay model.Overlay, public model.Content) (hidden map[string]bool, _ error) {
	if name := badPath(overlay.Files); name != nil {
		return nil, Refuse(Invalid, "%q is not a path within the task's folder", words.Short(*name, 100))
	}
	text, has := overlay.Files[config.TaskFile]
	if !has {
		return nil, Refuse(Invalid, "the answers have no %s; add the one that names the judge", config.TaskFile)
	}
	private, err := config.ParseTask(text)
	if err != nil {
		return nil, Refuse(Invalid, "in the answers, %.1000v", err)
	}
	hidden = map[string]bool{}
	if private.SiteRuns != nil {
		for _, c := range private.Cases {
			hidden[c.ID] = true
		}
		for _, c := range public.Cases {
			delete(hidden, c.ID)
		}
	}
	shared := slices.DeleteFunc(private.Cases, func(c config.CaseEntry) bool { return hidden[c.ID] })
	switch {
	case !private.HasJudge():
		return nil, Refuse(Invalid, "the answers' %s names no judge, and has no checks", config.TaskFile)
	case path.Clean(private.Inputs) != path.Clean(public.Inputs):
		return nil, Refuse(Invalid, "the answers cannot change dirs.inputs")
	case !slices.EqualFunc(shared, public.Cases, func(a config.CaseEntry, b model.CaseInfo) bool { return a.ID == b.ID }):
		return nil, Refuse(Invalid, "the answers cannot change the cases; "+
			"list the same ones as the public %s, in the same order. With site_runs, they may add hidden ones", config.TaskFile)
	case config.InlineHash(slices.Values(shared)) != public.InlineHash:
		return nil, Refuse(Invalid, "the answers cannot change what the cases ask; give each the same input, vars and turns as the public %s", config.TaskFile)
	case len(shared)+len(hidden) > MaxCases:
		return nil, Refuse(Invalid, "with the hidden ones, the task has more than the limit of 100,000 cases")
	default:
		return hidden, nil
	}
}
