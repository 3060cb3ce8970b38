package server

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"trapstreet/internal/server/api"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/site"
	"trapstreet/internal/ui/pages"
)

// observed adds the routes for operators, and returns the site with logs and metrics around it.
func (s *Server) observed() http.Handler {
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "trapstreet_http_request_duration_seconds", Help: "Time taken to answer, by route and status.",
	}, []string{"route", "status"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(durations, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	s.HandleFunc("GET /healthz", s.health)
	s.HandleFunc("GET /metrics", s.forAdmins(promhttp.HandlerFor(registry, promhttp.HandlerOpts{})))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		recorder := &statusRecorder{ResponseWriter: w}
		pages.Protect(w.Header())
		s.ServeHTTP(recorder, r)
		status := cmp.Or(recorder.status, http.StatusOK)
		took := time.Since(started)
		durations.WithLabelValues(r.Pattern, strconv.Itoa(status)).Observe(took.Seconds())
		// Never the query, which can hold a secret.
		slog.Info("request", "method", r.Method, "path", r.URL.Path, "status", status,
			"ms", took.Milliseconds(), "from", s.From(r))
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (r *statusRecorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := s.store.Ping(ctx); err != nil {
		slog.Error("the database does not answer", "error", err)
		api.WriteError(w, r, hub.Refuse(hub.Unavailable, "the database does not answer"))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"status":"ok"}`+"\n")
}

func (s *Server) forAdmins(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch account, err := s.Hub.TokenHolder(r.Context(), site.BearerToken(r)); {
		case err != nil:
			api.WriteError(w, r, err)
		case !account.SignedIn():
			api.WriteError(w, r, hub.ErrSignIn)
		case !account.Admin:
			api.WriteError(w, r, hub.Refuse(hub.Forbidden, "this is for administrators"))
		default:
			next.ServeHTTP(w, r)
		}
	}
}
