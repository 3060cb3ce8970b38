package hub

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// SetOverlay gives a version of the actor's task its hidden answers. New ones need a new admission.
func (h *Hub) SetOverlay(
	ctx context.Context, actor model.Account, versionID string, overlay model.Overlay,
) (model.Version, []model.Finding, error) {
	task, err := h.version(ctx, actor, versionID)
	if err == nil {
		_, err = h.ownTask(ctx, actor, task.ID)
	}
	if err != nil {
		return model.Version{}, nil, err
	}
	public, err := h.store.Content(ctx, versionID)
	if err != nil {
		return model.Version{}, nil, err
	}
	if err := checkOverlay(overlay, public); err != nil {
		return model.Version{}, nil, err
	}
	maps.DeleteFunc(overlay.Files, func(name string, _ []byte) bool {
		return strings.HasPrefix(name, path.Clean(public.Inputs)+"/")
	})
	packed, hash := store.Pack(jsonval.Of(overlay)), digest(overlay)
	err = h.store.Write(ctx, func(q store.Queries) error { return q.SetOverlay(ctx, versionID, hash, packed) })
	if err != nil && !errors.Is(err, store.ErrExists) {
		return model.Version{}, nil, err
	}
	version, err := h.store.Version(ctx, versionID)
	return version, public.Exposures(), err
}

func checkOverlay(overlay model.Overlay, public model.Content) error {
	if name := badPath(overlay.Files); name != nil {
		return Refuse(Invalid, "%q is not a path within the task's folder", words.Short(*name, 100))
	}
	text, has := overlay.Files[config.TaskFile]
	if !has {
		return Refuse(Invalid, "the answers have no %s; add the one that names the judge", config.TaskFile)
	}
	private, err := config.ParseTask(text)
	switch {
	case err != nil:
		return Refuse(Invalid, "in the answers, %.1000v", err)
	case private.Judge == nil:
		return Refuse(Invalid, "the answers' %s names no judge", config.TaskFile)
	case path.Clean(private.Inputs) != path.Clean(public.Inputs):
		return Refuse(Invalid, "the answers cannot change dirs.inputs")
	case !slices.EqualFunc(private.Cases, public.Cases, func(a config.CaseEntry, b model.CaseInfo) bool { return a.ID == b.ID }):
		return Refuse(Invalid, "the answers cannot change the cases; "+
			"list the same ones as the public %s, in the same order", config.TaskFile)
	default:
		return nil
	}
}

var errAdminsOnly = Refuse(Forbidden, "this is for administrators")

// Queue lists the versions to admit and the jobs that are not done. Private tasks stay their owners'.
func (h *Hub) Queue(ctx context.Context, actor model.Account) ([]model.PendingVersion, []model.Evaluation, error) {
	if !actor.Admin {
		return nil, nil, errAdminsOnly
	}
	pending, errPending := h.store.PendingVersions(ctx, actor.ID)
	jobs, errJobs := h.store.Unfinished(ctx)
	jobs = slices.DeleteFunc(jobs, func(e model.Evaluation) bool { return !maySee(actor, e.Task) })
	return pending, jobs, errors.Join(errPending, errJobs)
}

// AskToAdmit has a worker check a version, and admit it if it passes.
func (h *Hub) AskToAdmit(ctx context.Context, actor model.Account, versionID string) error {
	if !actor.Admin {
		return errAdminsOnly
	}
	task, err := h.version(ctx, actor, versionID)
	if err != nil {
		return err
	}
	return h.store.Write(ctx, func(q store.Queries) error {
		if err := q.SetAdmission(ctx, task.Version, model.Checking, nil); err != nil {
			return err
		}
		return q.Enqueue(ctx, store.AdmitJob{VersionID: versionID})
	})
}

// RetryJob queues an evaluation whose grading failed.
func (h *Hub) RetryJob(ctx context.Context, actor model.Account, id string) error {
	if !actor.Admin {
		return errAdminsOnly
	}
	e, err := h.store.Evaluation(ctx, id)
	if err != nil || e.Status != model.Failed {
		return orMissing(err, "run", id)
	}
	return h.store.Write(ctx, func(q store.Queries) error { return q.QueueOne(ctx, id) })
}
