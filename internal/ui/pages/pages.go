// Package pages holds the HTML that the server and tp view share. No page needs a script. One keeps a page up to date, one copies lines,
// and one gives buttons their keys.
package pages

//go:generate go run github.com/a-h/templ/cmd/templ@v0.3.1118 generate -log-level error

import (
	"embed"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/a-h/templ"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/model"
	"trapstreet/internal/report"
)

// SecurityPolicy allows no script, no inline style and nothing from another host.
// It ends with form-action, so that one page can add to that.
const SecurityPolicy = "default-src 'none'; style-src 'self'; img-src 'self' data:; " +
	"base-uri 'none'; frame-ancestors 'none'; form-action 'self'"

// LivePolicy also allows the script of a Live page, and its requests.
const LivePolicy = "script-src 'self'; connect-src 'self'; " + SecurityPolicy

// CopyPolicy also allows the script that copies lines.
const CopyPolicy = "script-src 'self'; " + SecurityPolicy

// ReadmePolicy is that for a page with a README, whose badges are on other hosts.
var ReadmePolicy = strings.Replace(CopyPolicy, "img-src", "img-src https:", 1)

// Protect sets the headers that every reply has.
func Protect(h http.Header) {
	h.Set("Content-Security-Policy", SecurityPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
}

// Serve writes a page.
func Serve(w http.ResponseWriter, r *http.Request, status int, page templ.Component) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	// Whole, so that a page is one write and not one for each few kilobytes.
	buffer := templ.GetBuffer()
	defer templ.ReleaseBuffer(buffer)
	if err := page.Render(r.Context(), buffer); err != nil {
		http.Error(w, "the page could not be drawn", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
	w.WriteHeader(status)
	_, _ = w.Write(buffer.Bytes())
}

// ServeReport writes a report.json.
func ServeReport(w http.ResponseWriter, r *report.Report) {
	w.Header().Set("Content-Type", "application/json")
	_ = r.Write(w) // it fails only when the reader has gone
}

// AssetRoute is the pattern that ServeAsset is to be routed under.
const AssetRoute = "GET /assets/{name}"

//go:embed assets
var assets embed.FS

// ServeAsset writes the stylesheet, the icon or a script.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=86400")
	http.ServeFileFS(w, r, assets, "assets/"+r.PathValue("name"))
}

var (
	stylesheet = versioned("site.css")
	liveScript = versioned("live.js")
	copyScript = versioned("copy.js")
	keysScript = versioned("keys.js")
)

// inlineStyle is the stylesheet of a standalone page.
func inlineStyle() templ.Component {
	content, _ := assets.ReadFile("assets/site.css")
	return templ.Raw("<style>" + string(content) + "</style>")
}

// versioned gives an asset an address that changes with its content, as browsers keep assets for a day.
func versioned(name string) func() string {
	return sync.OnceValue(func() string {
		content, _ := assets.ReadFile("assets/" + name)
		return "/assets/" + name + "?v=" + filehash.Bytes(content)[:8]
	})
}

// Frame is what every page knows of its request.
type Frame struct {
	URL *url.URL
	// Base is the server's address, for lines that people copy.
	Base string
	// Back is set in the answer to a form, to the page that has the form.
	Back      string
	Viewer    model.Account
	CanSignUp bool
	// Local is set in tp view, which has no accounts.
	Local bool
	// Standalone is set for a page that is a file by itself. It has no links, forms or further pages.
	Standalone bool
	// Waiting has the page reload itself. Live has a script update it, for a page with parts that a reader opens.
	Waiting, Live bool
	copies        bool
}

// copying is the frame of a page with lines to copy.
func (f Frame) copying() Frame {
	f.copies = true
	return f
}

// Link is a piece of text that leads somewhere.
type Link struct{ Text, URL string }

const rowsPerPage = 100

func (f Frame) query(name string) string { return f.URL.Query().Get(name) }

func (f Frame) page() int {
	page, _ := strconv.Atoi(f.query("page"))
	return min(max(page, 1), 1_000_000)
}

func (f Frame) window(size int) model.Window {
	if f.Standalone {
		return model.Window{Limit: math.MaxInt32}
	}
	return model.Window{Offset: (f.page() - 1) * size, Limit: size}
}

// WindowAndOne is the page's rows and one more, which shows that there is a next page.
func (f Frame) WindowAndOne() model.Window {
	w := f.window(rowsPerPage)
	w.Limit++
	return w
}

// with is this page's address with parameters changed, back on the first page. An empty value removes one.
func (f Frame) with(namesAndValues ...string) string {
	query := f.URL.Query()
	query.Del("page")
	for i := 0; i < len(namesAndValues); i += 2 {
		query.Set(namesAndValues[i], namesAndValues[i+1])
		if namesAndValues[i+1] == "" {
			query.Del(namesAndValues[i])
		}
	}
	return (&url.URL{Path: f.URL.Path, RawQuery: query.Encode()}).String()
}
