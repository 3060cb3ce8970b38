package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/ui/pages"
)

const sessionCookie = "trapstreet_session"

func (w *web) addAccountRoutes() {
	for path, enter := range map[string]func(*visit) (model.Account, error){
		pages.SignInPath: func(v *visit) (model.Account, error) {
			return v.Hub.SignIn(v.ctx, v.From(v.r), v.form("name"), v.form("password"))
		},
		pages.SignUpPath: func(v *visit) (model.Account, error) { return v.Hub.SignUp(v.ctx, v.From(v.r), v.newAccount()) },
		pages.SetUpPath: func(v *visit) (model.Account, error) {
			return v.Hub.SetUp(v.ctx, v.From(v.r), v.form("token"), v.newAccount())
		},
	} {
		w.route("GET "+path, anyone, func(v *visit) error {
			if path == pages.SetUpPath {
				if err := v.Hub.CheckSetupLink(v.ctx, v.form("token")); err != nil {
					return err
				}
			}
			return v.show(v.door(""))
		})
		w.route("POST "+path, anyone, func(v *visit) error {
			account, err := enter(v)
			if err != nil {
				return v.again(err, v.door)
			}
			return v.signIn(account, v.form("next"))
		})
	}
	w.route("GET /auth/{id}", anyone, (*visit).leaveForProvider)
	w.route("GET /auth/{id}/callback", anyone, (*visit).returnFromProvider)
	w.route("POST /signout", members, (*visit).signOut)
	w.route("GET /settings", members, func(v *visit) error { return v.settings(pages.SettingsView{}, nil) })
	w.route("POST /settings/password", members, (*visit).changePassword)
	w.route("POST /settings/delete", members, (*visit).deleteAccount)
	w.route("POST /settings/disconnect", members, (*visit).disconnect)
	w.route("POST /settings/tokens", members, (*visit).createToken)
	w.route("POST /settings/tokens/{id}/revoke", members, (*visit).revokeToken)
	w.route("GET /cli/authorize", members, (*visit).authorize)
	w.route("POST /cli/authorize", members, (*visit).authorize)
}

func (v *visit) newAccount() hub.NewAccount {
	return hub.NewAccount{Name: v.form("name"), Email: v.form("email"), Password: v.form("password")}
}

func (v *visit) door(problem string) templ.Component {
	return pages.Door(v.frame(), pages.SignInView{
		Name: v.form("name"), Email: v.form("email"), Next: localPath(v.form("next")), Token: v.form("token"),
		Providers: v.providerLinks(), Problem: problem,
	})
}

// signInAgain is for a form that was sent after its session had ended.
func (v *visit) signInAgain(problem string) templ.Component {
	f := v.frame()
	f.URL = &url.URL{Path: pages.SignInPath, RawQuery: "next=" + url.QueryEscape(f.Back)}
	return pages.Door(f, pages.SignInView{Next: f.Back, Providers: v.providerLinks(), Problem: problem})
}

func (v *visit) cookie(name string) string {
	if cookie, err := v.r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie removes the cookie when its lifetime is negative.
func (v *visit) setCookie(name, value string, lifetime time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(v.BaseURL, "https:"),
	})
}

func (v *visit) signIn(account model.Account, next string) error {
	secret, err := v.Hub.StartSession(v.ctx, account)
	if err != nil {
		return err
	}
	v.setCookie(sessionCookie, secret, hub.SessionLifetime)
	return v.redirect(localPath(next))
}

func (v *visit) signOut() error {
	if err := v.Hub.EndSession(v.ctx, v.cookie(sessionCookie)); err != nil {
		return err
	}
	v.setCookie(sessionCookie, "", -time.Hour)
	return v.redirect("/")
}

func (v *visit) settings(view pages.SettingsView, refusal error) error {
	var errs [4]error
	view.Tokens, errs[0] = v.Hub.Tokens(v.ctx, v.actor)
	view.Teams, errs[1] = v.Hub.Teams(v.ctx, v.actor)
	view.Connected, view.Providers, errs[2] = v.connections()
	view.Balance, errs[3] = v.Hub.Balance(v.ctx, v.actor)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	view.FormID = rand.Text()
	v.allowCopying()
	return v.showOrAgain(refusal, func(problem string) templ.Component { return pages.Settings(v.frame(), view, problem) })
}

func (v *visit) changePassword() error {
	if err := v.Hub.ChangePassword(v.ctx, v.actor, v.form("current"), v.form("password"), v.form("revoke_tokens") != ""); err != nil {
		return v.settings(pages.SettingsView{}, err)
	}
	return v.signIn(v.actor, "/settings?changed=password")
}

func (v *visit) deleteAccount() error {
	review, err := v.Hub.DeleteAccount(v.ctx, v.actor, v.form("password"), v.consent())
	switch {
	case mustAsk(v.consent(), err), errors.Is(err, hub.ErrWrongPassword):
		return v.confirm(pages.Question{Title: "Delete your account?", Button: "Delete it", Review: review, NeedsPassword: v.actor.PasswordHash != ""}, err)
	case err != nil:
		return err
	}
	v.setCookie(sessionCookie, "", -time.Hour)
	return v.redirect("/?deleted=account")
}

func (v *visit) disconnect() error {
	if err := v.Hub.Disconnect(v.ctx, v.actor, model.Identity{Provider: v.form("provider"), Subject: v.form("subject")}); err != nil {
		return v.settings(pages.SettingsView{}, err)
	}
	return v.redirect("/settings")
}

func (v *visit) createToken() error {
	token, err := v.Hub.CreateTokenOnce(v.ctx, v.actor, v.form("label"), cmp.Or(v.form("form"), rand.Text()))
	return v.settings(pages.SettingsView{NewToken: token}, err)
}

func (v *visit) revokeToken() error {
	if err := v.Hub.RevokeToken(v.ctx, v.actor, v.id()); err != nil {
		return err
	}
	return v.redirect("/settings")
}

// authorize hands a new token to a tp auth login that waits on the user's own machine.
func (v *visit) authorize() error {
	target, err := url.Parse(v.form("return"))
	if err != nil || target.Scheme != "http" || target.User != nil ||
		!slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, target.Hostname()) {
		return hub.Refuse(hub.Invalid, "return must be an http address on localhost; start again with tp auth login")
	}
	if v.r.Method != http.MethodPost {
		// Browsers hold the redirect that follows a form to form-action too.
		v.w.Header().Set("Content-Security-Policy", pages.SecurityPolicy+" http:")
		return v.show(pages.Authorize(v.frame(), target))
	}
	token, err := v.Hub.CreateToken(v.ctx, v.actor, "tp auth login")
	if err != nil {
		return err
	}
	query := target.Query()
	query.Set("api_key", token)
	query.Set("account", v.actor.Name)
	target.RawQuery = query.Encode()
	return v.redirect(target.String())
}
