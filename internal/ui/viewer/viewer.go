// Package viewer serves a workspace with the server's own pages. It writes only a person's marks, and treats the
// workspace as a stranger's: no link leads it outside, and no file that a solution wrote can act as a page.
package viewer

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/a-h/templ"
	lru "github.com/hashicorp/golang-lru/v2"

	"trapstreet/internal/ui/pages"
	"trapstreet/internal/workspace"
)

type viewer struct {
	workspace workspace.Workspace
	// token is in the forms of this viewer's pages, which no other page can read.
	token string
	// marking is held while marks are read and written back.
	marking sync.Mutex

	mu sync.Mutex
	// finished remembers finished runs, by folder. They never change.
	finished map[string]listed
	reports  *lru.Cache[string, remembered]
}

// Serve answers requests until ctx ends.
func Serve(ctx context.Context, listener net.Listener, w workspace.Workspace) error {
	v := &viewer{workspace: w, token: rand.Text(), finished: map[string]listed{}}
	v.reports, _ = lru.New[string, remembered](mostRemembered)
	mux := http.NewServeMux()
	go v.runs() // while the browser starts
	mux.HandleFunc(pages.AssetRoute, pages.ServeAsset)
	mux.HandleFunc("GET /{$}", page(v.home))
	mux.HandleFunc("GET /grid", page(v.grid))
	mux.HandleFunc("GET /suite", page(v.suite))
	mux.HandleFunc("GET /runs/{id}", page(v.run))
	mux.HandleFunc("GET /runs/{id}/case", page(v.oneCase))
	mux.HandleFunc("GET /runs/{id}/mark", page(v.markPage))
	mux.Handle("POST /runs/{id}/mark", http.NewCrossOriginProtection().Handler(http.HandlerFunc(v.mark)))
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
			w.Header().Set("Content-Security-Policy", pages.LivePolicy)
			pages.Serve(w, r, http.StatusOK, component)
		}
	}
}

func (v *viewer) home(f pages.Frame, _ *http.Request) (templ.Component, error) {
	runs := v.runs()
	list := make([]pages.LocalRun, len(runs))
	for i, run := range runs {
		list[i] = run.LocalRun
	}
	f.Live = true // as a run may begin, or be resumed, at any time
	return pages.Workspace(f, list), nil
}

func (v *viewer) run(f pages.Frame, r *http.Request) (templ.Component, error) {
	runs := v.runs()
	if other := r.FormValue("compare"); other != "" {
		return v.comparison(f, runs, other, r.PathValue("id"))
	}
	run, view, err := v.view(runs, r.PathValue("id"))
	f.Live = !run.isFinished()
	return pages.Run(f, view), err
}
