// Package viewer serves a workspace with the server's own pages. It only reads, and treats the workspace
// as a stranger's: no link leads it outside, and no file that a solution wrote can act as a page.
package viewer

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/a-h/templ"

	"trapstreet/internal/rank"
	"trapstreet/internal/ui"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

type viewer struct {
	workspace workspace.Workspace

	mu sync.Mutex
	// finished remembers finished runs, by folder. They never change.
	finished map[string]listed
}

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, listener net.Listener, w workspace.Workspace) error {
	v := &viewer{workspace: w, finished: map[string]listed{}}
	mux := http.NewServeMux()
	go v.runs() // while the browser starts
	mux.HandleFunc(pages.AssetRoute, pages.ServeAsset)
	mux.HandleFunc("GET /{$}", page(v.home))
	mux.HandleFunc("GET /grid", page(v.grid))
	mux.HandleFunc("GET /suite", page(v.suite))
	mux.HandleFunc("GET /runs/{id}", page(v.run))
	mux.HandleFunc("GET /runs/{id}/case", page(v.oneCase))
	mux.HandleFunc("GET /runs/{id}/report.json", v.file)
	mux.HandleFunc("GET /runs/{id}/files/{path...}", v.file)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A page from elsewhere can point a name of its own at this machine, but not these.
		host := (&url.URL{Host: r.Host}).Hostname()
		if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
			http.Error(w, "open the viewer as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		pages.Protect(w.Header())
		mux.ServeHTTP(w, r)
	})}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// live is a page that updates itself.
type live struct{ templ.Component }

func page(draw func(pages.Frame, *http.Request) (templ.Component, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		frame := pages.Frame{URL: r.URL, Local: true}
		if component, err := draw(frame, r); err != nil {
			pages.Serve(w, r, http.StatusNotFound, pages.Refusal(frame, err.Error()))
		} else {
			if _, isLive := component.(live); isLive {
				w.Header().Set("Content-Security-Policy", pages.LivePolicy)
			}
			pages.Serve(w, r, http.StatusOK, component)
		}
	}
}

func (v *viewer) home(f pages.Frame, _ *http.Request) (templ.Component, error) {
	runs := v.runs()
	list := make([]pages.LocalRun, len(runs))
	f.Waiting = len(runs) == 0
	for i, run := range runs {
		// A run that has only just begun is not yet locked.
		list[i] = run.LocalRun
		f.Waiting = f.Waiting || run.State == workspace.Running || !run.isFinished() && run.Cases == 0
	}
	return pages.Workspace(f, list), nil
}

// grid has a column for each solution on a task: its latest complete run, or else the one with the most cases.
func (v *viewer) grid(f pages.Frame, r *http.Request) (templ.Component, error) {
	grid := pages.GridView{Task: r.FormValue("task"), Back: "/"}
	var chosen []listed
	for _, run := range v.runs() {
		grid.Task = cmp.Or(grid.Task, run.Task)
		if run.Task != grid.Task || !run.isFinished() || run.State == workspace.Unreadable {
			continue
		}
		switch i := slices.IndexFunc(chosen, func(other listed) bool { return other.Key == run.Key && other.Solution == run.Solution }); {
		case i < 0 && len(chosen) < rank.TopRows:
			chosen = append(chosen, run)
		case i >= 0 && chosen[i].State != workspace.Complete && (run.State == workspace.Complete || run.CasesDone > chosen[i].CasesDone):
			chosen[i] = run
		}
	}
	var solutions [][]ui.StoredRun
	for _, run := range slices.Backward(chosen) {
		if result, err := run.dir.Report(); err == nil && v.isSound(run.dir) {
			solutions = append(solutions, []ui.StoredRun{{FinishedRun: workspace.FinishedRun{RunDir: run.dir, Report: result}, Address: run.Address}})
		}
	}
	if len(solutions) > 0 {
		grid = pages.LocalGrid(solutions, v.tail)
	}
	return pages.Grid(f, grid), nil
}

func (v *viewer) run(f pages.Frame, r *http.Request) (templ.Component, error) {
	runs := v.runs()
	run, view, err := v.view(runs, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if other := r.FormValue("compare"); other != "" {
		earlier, base, err := v.view(runs, other)
		if err != nil {
			return nil, err
		}
		c, err := workspace.Compare([]workspace.FinishedRun{{RunDir: earlier.dir, Report: base.Report}}, []workspace.FinishedRun{{RunDir: run.dir, Report: view.Report}})
		f.Waiting = view.State == workspace.Running || base.State == workspace.Running
		return pages.Comparison(f, base, view, c, err), nil
	}
	f.Live = view.State == workspace.Running
	if f.Live {
		return live{pages.Run(f, view)}, nil
	}
	return pages.Run(f, view), nil
}
