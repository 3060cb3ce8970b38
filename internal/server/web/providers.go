package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
)

const (
	attemptCookie   = "trapstreet_attempt"
	attemptLifetime = 10 * time.Minute
	providerTimeout = 15 * time.Second
)

// Client is how this server is registered with a sign-in provider.
type Client struct {
	URL, ID, Secret string
}

// Provider is a service that vouches for users.
type Provider struct {
	key, label string
	// vouchesAs is the Provider of its identities.
	vouchesAs string
	// connect is called for each attempt, so a provider that is down does not keep the server from starting.
	connect func(context.Context) (oauth2.Config, identify, error)
}

// identify says whose token it is. The nonce is the one that the attempt began with.
type identify func(ctx context.Context, token *oauth2.Token, nonce string) (model.Identity, error)

// GitHub signs users in with github.com, or a GitHub Enterprise server.
func GitHub(c Client) *Provider {
	base := strings.TrimSuffix(c.URL, "/")
	userURL := base + "/api/v3/user"
	if base == "https://github.com" {
		userURL = "https://api.github.com/user"
	}
	config := oauth2.Config{ClientID: c.ID, ClientSecret: c.Secret, Endpoint: oauth2.Endpoint{
		AuthURL: base + "/login/oauth/authorize", TokenURL: base + "/login/oauth/access_token",
	}}
	whose := func(ctx context.Context, token *oauth2.Token, _ string) (model.Identity, error) {
		reply, err := config.Client(ctx, token).Get(userURL)
		if err != nil {
			return model.Identity{}, err
		}
		defer reply.Body.Close()
		var user struct {
			ID           int64
			Login, Email string
		}
		if json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&user) != nil || user.ID == 0 {
			return model.Identity{}, fmt.Errorf("%s named no user: %s", userURL, reply.Status)
		}
		return model.Identity{
			Provider: "github " + base, Subject: strconv.FormatInt(user.ID, 10), Name: user.Login, Email: user.Email,
		}, nil
	}
	return &Provider{"github", "GitHub", "github " + base, func(context.Context) (oauth2.Config, identify, error) { return config, whose, nil }}
}

// OpenID signs users in with an OpenID Connect issuer.
func OpenID(c Client, label string) *Provider {
	return &Provider{"oidc", label, c.URL, func(ctx context.Context) (oauth2.Config, identify, error) {
		issuer, err := oidc.NewProvider(ctx, c.URL)
		if err != nil {
			return oauth2.Config{}, nil, err
		}
		config := oauth2.Config{
			ClientID: c.ID, ClientSecret: c.Secret, Endpoint: issuer.Endpoint(),
			Scopes: []string{oidc.ScopeOpenID, "profile", "email"},
		}
		return config, func(ctx context.Context, token *oauth2.Token, nonce string) (model.Identity, error) {
			raw, _ := token.Extra("id_token").(string)
			id, err := issuer.VerifierContext(ctx, &oidc.Config{ClientID: c.ID}).Verify(ctx, raw)
			if err != nil {
				return model.Identity{}, err
			}
			var claims struct {
				Username    string `json:"preferred_username"`
				Name, Email string
			}
			if id.Nonce != nonce || id.Subject == "" || id.Claims(&claims) != nil {
				return model.Identity{}, errors.New("the ID token is not for this attempt")
			}
			name, _, _ := strings.Cut(cmp.Or(claims.Username, claims.Email, claims.Name), "@")
			return model.Identity{Provider: id.Issuer, Subject: id.Subject, Name: name, Email: claims.Email}, nil
		}, nil
	}}
}

func (v *visit) providerLinks() []pages.Link {
	var links []pages.Link
	for _, p := range v.providers {
		links = append(links, pages.Link{Text: p.label, URL: "/auth/" + p.key})
	}
	return links
}

// connections returns the actor's identities, and the providers of which it has none.
func (v *visit) connections() (connected []pages.Connection, others []pages.Link, _ error) {
	identities, err := v.Hub.Identities(v.ctx, v.actor)
	others = v.providerLinks()
	for _, id := range identities {
		connection := pages.Connection{Identity: id, Label: id.Provider}
		if i := slices.IndexFunc(v.providers, func(p *Provider) bool { return p.vouchesAs == id.Provider }); i >= 0 {
			connection.Label = v.providers[i].label
			others = slices.DeleteFunc(others, func(link pages.Link) bool { return link.URL == "/auth/"+v.providers[i].key })
		}
		connected = append(connected, connection)
	}
	return connected, others, err
}

// withProvider connects to the provider that the path names.
func (v *visit) withProvider(use func(context.Context, oauth2.Config, identify) error) error {
	for _, p := range v.providers {
		if p.key != v.id() {
			continue
		}
		ctx, cancel := context.WithTimeout(oidc.ClientContext(v.ctx, &http.Client{Timeout: providerTimeout}), providerTimeout)
		defer cancel()
		config, whose, err := p.connect(ctx)
		if err == nil {
			config.RedirectURL = v.Base(v.r) + "/auth/" + p.key + "/callback"
			err = use(ctx, config, whose)
		}
		if _, isRefusal := errors.AsType[*hub.Error](err); err == nil || isRefusal {
			return err
		}
		slog.WarnContext(ctx, "sign-in failed", "provider", p.key, "error", err)
		return hub.Refuse(hub.Unauthorized, "%s did not confirm who you are; try again", p.label)
	}
	return hub.Refuse(hub.NotFound, "this server has no such way to sign in")
}

// leaveForProvider keeps the attempt in a cookie, so that any copy of the server can finish it.
func (v *visit) leaveForProvider() error {
	return v.withProvider(func(_ context.Context, config oauth2.Config, _ identify) error {
		state := rand.Text()
		nonce := rand.Text()
		verifier := oauth2.GenerateVerifier()
		attempt := url.Values{
			"provider": {v.id()}, "state": {state}, "nonce": {nonce}, "verifier": {verifier}, "next": {v.form("next")},
		}
		v.setCookie(attemptCookie, attempt.Encode(), attemptLifetime)
		return v.redirect(config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oidc.Nonce(nonce)))
	})
}

func (v *visit) returnFromProvider() error {
	return v.withProvider(func(ctx context.Context, config oauth2.Config, whose identify) error {
		attempt, _ := url.ParseQuery(v.cookie(attemptCookie))
		v.setCookie(attemptCookie, "", -time.Hour)
		if attempt.Get("provider") != v.id() || attempt.Get("state") != v.form("state") || v.form("code") == "" {
			return hub.Refuse(hub.Invalid,
				"this sign-in was declined, has expired, or did not start in this browser; start again")
		}
		token, err := config.Exchange(ctx, v.form("code"), oauth2.VerifierOption(attempt.Get("verifier")))
		if err != nil {
			return err
		}
		identity, err := whose(ctx, token, attempt.Get("nonce"))
		if err != nil {
			return err
		}
		account, err := v.Hub.SignInWith(ctx, v.actor, identity)
		if err != nil && v.actor.SignedIn() {
			return v.settings(pages.SettingsView{}, err)
		}
		if err != nil {
			return err
		}
		return v.signIn(account, attempt.Get("next"))
	})
}
