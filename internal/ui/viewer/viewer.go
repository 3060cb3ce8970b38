// Package viewer serves a workspace with the server's own pages. It only reads, and treats the workspace
// as a stranger's: no link leads it outside, and no file that a solution wrote can act as a page.
package viewer

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/a-h/templ"

	"trapstreet/internal/report"
	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

type viewer struct {
	workspace workspace.Workspace
	// finished remembers the status of finished runs, by folder. It never changes.
	finished sync.Map
}

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, listener net.Listener, w workspace.Workspace) error {
	v, mux := &viewer{workspace: w}, http.NewServeMux()
	mux.HandleFunc(pages.AssetRoute, pages.ServeAsset)
	mux.HandleFunc("GET /{$}", page(v.home))
	mux.HandleFunc("GET /grid", page(v.grid))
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

func page(draw func(pages.Frame, *http.Request) (templ.Component, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		frame := pages.Frame{URL: r.URL, Local: true}
		if component, err := draw(frame, r); err != nil {
			pages.Serve(w, r, http.StatusNotFound, pages.Refusal(frame, err.Error()))
		} else {
			pages.Serve(w, r, http.StatusOK, component)
		}
	}
}

func (v *viewer) home(f pages.Frame, _ *http.Request) (templ.Component, error) {
	var list []pages.LocalRun
	for _, run := range v.runs() {
		status := v.status(run)
		list = append(list, pages.LocalRun{Status: status, Address: run.address})
		f.Live = f.Live || status.State == workspace.Running
	}
	return pages.Workspace(f, list), nil
}

// grid has a column for each solution's latest run of a task.
func (v *viewer) grid(f pages.Frame, r *http.Request) (templ.Component, error) {
	grid, seen := pages.GridView{Task: r.FormValue("task"), Back: "/"}, map[string]bool{}
	for _, run := range v.runs() {
		if grid.Task == "" {
			grid.Task = run.Alias
		}
		status := v.status(run)
		if run.Alias != grid.Task || !run.Finished() || seen[run.Key+status.Solution] || len(grid.Columns) == pages.GridColumns {
			continue
		}
		if result, err := run.Report(); err == nil {
			seen[run.Key+status.Solution], grid.Direction = true, result.Run.Direction
			grid.Columns = append(grid.Columns, pages.GridColumn{
				Name: status.Solution, RunID: run.address, Scores: report.Group{result}.Scores(),
			})
		}
	}
	return pages.Grid(f, grid), nil
}

func (v *viewer) run(f pages.Frame, r *http.Request) (templ.Component, error) {
	run, view, err := v.view(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	f.Live = view.State == workspace.Running
	if other := r.FormValue("compare"); other != "" {
		_, base, err := v.view(other)
		if err != nil {
			return nil, err
		}
		return pages.Comparison(f, base, view), nil
	}
	for _, other := range v.runs() {
		if other.Alias == run.Alias && other.Dir != run.Dir && other.Finished() {
			view.Others = append(view.Others, pages.Link{Text: other.SolutionFolder() + ", " + other.ID, URL: other.address})
		}
	}
	return pages.Run(f, view), nil
}
