package hub

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"trapstreet/internal/model"
	"trapstreet/internal/server/store"
)

// UploadLifetime is how long a run that lacks answers is kept after its last.
const UploadLifetime = 24 * time.Hour

// KeepUp does the work that no request waits for, until ctx ends.
func (h *Hub) KeepUp(ctx context.Context) {
	var chores sync.WaitGroup
	defer chores.Wait()
	every := func(pause time.Duration, what string, chore func(context.Context) error) {
		chores.Go(func() {
			for ctx.Err() == nil {
				if err := chore(ctx); err != nil && ctx.Err() == nil {
					slog.Warn("cannot "+what, "error", err)
				}
				select {
				case <-ctx.Done():
				case <-time.After(pause):
				}
			}
		})
	}
	every(5*time.Second, "rank rows again", func(ctx context.Context) error { return h.rerank(ctx, "") })
	every(24*time.Hour, "list the admitted versions", h.warnOfAdmitted)
	every(24*time.Hour, "find the teams of --allow-repo", h.warnOfMissingTeams)
	every(10*time.Minute, "expire uploads", func(ctx context.Context) error {
		return h.store.Write(ctx, func(q store.Queries) error { return q.ExpireUploads(ctx, time.Now().Add(-UploadLifetime)) })
	})
	every(time.Hour, "expire live runs", func(ctx context.Context) error {
		return h.store.Write(ctx, func(q store.Queries) error { return q.ExpireLiveRuns(ctx, time.Now().Add(-model.LiveLifetime)) })
	})
}
