// Package server wires the leaderboard together, and runs it. Requests come in through api and web, which
// translate them for hub, where the rules are. Store holds the SQL, repos fetches from git, and worker
// grades. All state is in the database, so any number of servers and workers can share one.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"trapstreet/internal/server/api"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/repos"
	"trapstreet/internal/server/site"
	"trapstreet/internal/server/store"
	"trapstreet/internal/server/web"
	"trapstreet/internal/server/worker"
)

// drainTime lets a submission that has just begun be answered before the server stops.
const drainTime = 30 * time.Second

// Config is what the operator chooses.
type Config struct {
	Location   store.Location
	BaseURL    string
	AllowRepos []string
	Policy     hub.Policy
	Grading    worker.Options
	// A provider is in use when its client has an id.
	GitHub, OpenID web.Client
	OpenIDLabel    string
	Version        string
}

// Server is a leaderboard with its database open.
type Server struct {
	*site.Site
	store   *store.Store
	handler http.Handler
	config  Config
}

// Open connects to the database and sets up the routes. Close the server when done.
func Open(ctx context.Context, config Config) (*Server, error) {
	base, err := checkBaseURL(config.BaseURL)
	if err != nil {
		return nil, err
	}
	providers, err := config.providers()
	if err != nil {
		return nil, err
	}
	fetcher, err := repos.NewFetcher(config.AllowRepos)
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, config.Location)
	if err != nil {
		return nil, err
	}
	s := &Server{Site: &site.Site{Hub: hub.New(db, fetcher, config.Policy), BaseURL: base}, store: db, config: config}
	api.Register(s.Site, config.Version)
	if err := web.Register(s.Site, providers); err != nil {
		s.Close()
		return nil, err
	}
	s.handler = s.observed()
	return s, nil
}

func checkBaseURL(text string) (string, error) {
	text = strings.TrimSuffix(text, "/")
	base, err := url.Parse(text)
	if text != "" && (err != nil || base.Host == "" || text != "https://"+base.Host && text != "http://"+base.Host) {
		return "", errors.New("--base-url must be a scheme and a host, with no path\n" +
			"write, for example, https://board.example.com")
	}
	return text, nil
}

func (c Config) providers() ([]*web.Provider, error) {
	var providers []*web.Provider
	if c.GitHub.ID != "" {
		if c.GitHub.Secret == "" {
			return nil, errors.New("--github-client-id needs --github-client-secret")
		}
		providers = append(providers, web.GitHub(c.GitHub))
	}
	if (c.OpenID.ID == "") != (c.OpenID.URL == "") {
		return nil, errors.New("--oidc-issuer and --oidc-client-id go together")
	}
	if c.OpenID.ID != "" {
		providers = append(providers, web.OpenID(c.OpenID, c.OpenIDLabel))
	}
	return providers, nil
}

// Worker returns one that grades this server's runs. Without --allow-repo of its own, it has the server's.
func (s *Server) Worker(ctx context.Context) (*worker.Worker, error) {
	allowed := s.config.AllowRepos
	if len(allowed) == 0 {
		var err error
		if allowed, err = s.store.AllowedRepos(ctx); err != nil {
			return nil, err
		}
	}
	fetcher, err := repos.NewFetcher(allowed)
	if err != nil {
		return nil, err
	}
	return worker.NewWorker(ctx, s.config.Grading, s.Hub, s.store, fetcher, s.config.Location.Dir)
}

// work grades runs beside serving. A machine that cannot still serves.
func (s *Server) work(ctx context.Context) {
	w, err := s.Worker(ctx)
	if err == nil {
		err = w.Run(ctx)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("this server takes no grading jobs", "reason", err)
	}
}

// KeepSweeping clears outdated hidden answers off this machine's disk, until ctx ends.
func (s *Server) KeepSweeping(ctx context.Context) {
	worker.KeepSweeping(ctx, s.store, s.config.Location.Dir)
}

// Database names the one in use, and reports whether opening the server has made it.
func (s *Server) Database() (name string, isNew bool) {
	return s.config.Location.String(), s.store.IsNew
}

// Close closes the database.
func (s *Server) Close() { s.store.Close() }

// Serve answers requests until ctx ends, and then finishes those that have begun.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.handler, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 5 * time.Minute, WriteTimeout: 10 * time.Minute,
		IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	if err := s.store.Write(ctx, func(q store.Queries) error {
		return q.SaveAllowedRepos(ctx, s.config.AllowRepos)
	}); err != nil {
		return err
	}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { s.Hub.KeepUp(ctx) })
	background.Go(func() { s.KeepSweeping(ctx) })
	if s.config.Grading.Jobs > 0 {
		background.Go(func() { s.work(ctx) })
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	slog.Info("stopping")
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if err := server.Shutdown(draining); err != nil {
		return fmt.Errorf("some requests did not finish: %w", errors.Join(err, server.Close()))
	}
	return nil
}
