package pages

import (
	"cmp"
	"strings"

	"trapstreet/internal/model"
)

// The three ways in, which share a form.
const (
	SignInPath = "/signin"
	SignUpPath = "/signup"
	SetUpPath  = "/setup"
)

var doorTitles = map[string]string{SignInPath: "Sign in", SignUpPath: "Sign up", SetUpPath: "Create the first administrator"}

// SignInView is the form for signing in or making an account, as far as it has been filled in.
type SignInView struct {
	Name, Email, Next, Token string
	Providers                []Link
	Problem                  string
}

// SettingsView is an account's own page.
type SettingsView struct {
	Balance model.Money
	Tokens  []model.Token
	// NewToken is the secret of one that was just made.
	NewToken string
	// Providers are those that are not Connected yet.
	Providers []Link
	Connected []Connection
	Teams     []model.Membership
	// FormID keeps a reload from making a second token.
	FormID string
}

// Connection is an identity, with the name of its provider.
type Connection struct {
	model.Identity
	Label string
}

// comeBack is where signing in from this page should lead.
func (f Frame) comeBack() string {
	if doorTitles[f.URL.Path] != "" {
		return f.query("next")
	}
	if strings.HasPrefix(f.URL.Path, "/auth/") { // whose attempt is over
		return "/"
	}
	return cmp.Or(f.Back, f.URL.RequestURI())
}
