// Package web serves the HTML pages. It only translates to and from the hub.
package web

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"trapstreet/internal/gitsrc"
	"trapstreet/internal/model"
	"trapstreet/internal/server/hub"
	"trapstreet/internal/server/site"
	"trapstreet/internal/ui/pages"
)

const maxFormBytes = 64 << 10

type web struct {
	*site.Site
	providers []*Provider
	sameSite  *http.CrossOriginProtection
}

// access says who may use a route at all. The hub decides the rest.
type access int

const (
	// anyone is for the ways in, which stay open under --require-signin.
	anyone access = iota
	readers
	members
)

// Register adds the pages' routes.
func Register(s *site.Site, providers []*Provider) error {
	w := &web{Site: s, providers: providers, sameSite: http.NewCrossOriginProtection()}
	if s.BaseURL != "" {
		if err := w.sameSite.AddTrustedOrigin(s.BaseURL); err != nil {
			return err
		}
	}
	s.HandleFunc(pages.AssetRoute, pages.ServeAsset)
	w.addTaskRoutes()
	w.addRegisterRoutes()
	w.addSettingsRoutes()
	w.addTeamRoutes()
	w.addRunRoutes()
	w.addEntryRoutes()
	w.addAccountRoutes()
	w.addAdminRoutes()
	w.route("/", anyone, func(*visit) error { return hub.Refuse(hub.NotFound, "there is no such page") })
	return nil
}

// visit is one request for a page.
type visit struct {
	*web
	w     http.ResponseWriter
	r     *http.Request
	ctx   context.Context
	actor model.Account
}

func (w *web) route(pattern string, who access, handle func(*visit) error) {
	w.HandleFunc(pattern, func(writer http.ResponseWriter, r *http.Request) {
		v := &visit{web: w, w: writer, r: r, ctx: r.Context()}
		err := v.admit(who)
		if err == nil {
			err = handle(v)
		}
		switch {
		case err == nil:
		case errors.Is(err, hub.ErrSignIn) && r.Method != http.MethodPost:
			_ = v.redirect("/signin?next=" + url.QueryEscape(r.URL.RequestURI()))
		case errors.Is(err, hub.ErrSignIn):
			_ = v.again(hub.Refuse(hub.Unauthorized, "you are signed out; sign in, and then send the form again"), v.signInAgain)
		default:
			_ = v.again(err, func(problem string) templ.Component { return pages.Refusal(v.frame(), problem) })
		}
	})
}

func (v *visit) admit(who access) (err error) {
	v.actor, err = v.Hub.SessionHolder(v.ctx, v.cookie(sessionCookie))
	// A token reads pages and exports too, but it cannot change the account that it belongs to.
	if token := site.BearerToken(v.r); token != "" && who == readers && !v.actor.SignedIn() && err == nil {
		v.actor, err = v.Hub.TokenHolder(v.ctx, token)
	}
	// The holder of a disabled account can do what a stranger can, and hears why there is no more.
	refusal := hub.ErrSignIn
	if errors.Is(err, hub.ErrDisabled) {
		refusal = hub.ErrDisabled
	} else if err != nil {
		return err
	}
	if v.sameSite.Check(v.r) != nil {
		return hub.Refuse(hub.Forbidden, "this form was sent from another site; open the page here and try again")
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	if err := v.r.ParseForm(); err != nil {
		return hub.Refuse(hub.Invalid, "the form is malformed, or larger than 64 KiB")
	}
	if !v.actor.SignedIn() && (who == members || who == readers && v.Hub.RequireSignIn) {
		return refusal
	}
	return nil
}

func (v *visit) form(name string) string { return v.r.Form.Get(name) }
func (v *visit) id() string              { return v.r.PathValue("id") }

func (v *visit) frame() pages.Frame {
	return pages.Frame{Viewer: v.actor, CanSignUp: v.Hub.OpenSignUp, Base: v.Base(v.r), URL: v.r.URL, Back: v.back()}
}

// back is the page on which a form was filled in, as a form's own address cannot be opened. It is "" for any other request.
func (v *visit) back() string {
	if v.r.Method != http.MethodPost {
		return ""
	}
	switch path, ref := v.r.URL.Path, "?traptask_ref="+url.QueryEscape(gitsrc.Redact(v.form("traptask_ref"))); {
	case path == "/tasks" || path == "/tasks/new":
		return "/tasks/new" + ref
	case path == "/tasks/"+v.id()+"/entries":
		return "/tasks/" + url.PathEscape(v.id())
	case strings.HasPrefix(path, "/tasks/"):
		typed := pages.TaskForm(v.r.PostForm).Query().Encode()
		return "/tasks/" + url.PathEscape(v.id()) + "/settings" + strings.TrimSuffix(ref+"&"+typed, "&")
	case path == "/cli/authorize":
		return path + "?return=" + url.QueryEscape(v.form("return"))
	case strings.HasPrefix(path, "/runs/"), strings.HasPrefix(path, "/solutions/"), strings.HasPrefix(path, "/teams/"):
		return "/" + strings.Split(path, "/")[1] + "/" + url.PathEscape(v.id())
	case strings.HasPrefix(path, "/admin"):
		return "/admin"
	case strings.HasPrefix(path, "/settings"), path == "/teams":
		return "/settings"
	default:
		return "/"
	}
}

// answer reads a field that is true or false, and is nil without one. Of a hidden field and a checkbox after it, the last counts.
func (v *visit) answer(name string) *bool {
	if values := v.r.PostForm[name]; len(values) > 0 && values[len(values)-1] != "" {
		return new(values[len(values)-1] == "true")
	}
	return nil
}

// showOrAgain shows a page, with the reason if what its form asked for was refused.
func (v *visit) showOrAgain(refusal error, page func(problem string) templ.Component) error {
	if refusal != nil {
		return v.again(refusal, page)
	}
	return v.show(page(""))
}

// allowCopying lets a page have buttons that copy lines.
func (v *visit) allowCopying() { v.w.Header().Set("Content-Security-Policy", pages.CopyPolicy) }

// allowUpdates lets a page keep itself up to date.
func (v *visit) allowUpdates() { v.w.Header().Set("Content-Security-Policy", pages.LivePolicy) }

func (v *visit) show(page templ.Component) error {
	pages.Serve(v.w, v.r, http.StatusOK, page)
	return nil
}

// again shows a page with the reason why what it asked for was refused.
func (v *visit) again(err error, page func(problem string) templ.Component) error {
	refusal := hub.Explain(v.ctx, err)
	if refusal.RetrySeconds > 0 {
		v.w.Header().Set("Retry-After", strconv.Itoa(refusal.RetrySeconds))
	}
	pages.Serve(v.w, v.r, site.StatusOf(refusal.Kind), page(refusal.Message))
	return nil
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// localPath keeps a "next" address on this site.
func localPath(next string) string {
	if target, err := url.Parse(next); err != nil || target.Host != "" || target.Scheme != "" ||
		!strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(next, `\`) {
		return "/"
	}
	return next
}
