// Package service puts a question to a running service over HTTP, and finds the answer in its reply.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
	"trapstreet/internal/provider"
)

// Endpoint says how a service is to be asked.
type Endpoint struct {
	url, method, body string
	headers           []string
	// answer and session are paths into the reply.
	answer, session string
}

// Question is one turn's.
type Question struct {
	// Messages end with the one that is to be answered.
	Messages  []config.Message
	Vars      vars.Vars
	SessionID string
	// IsFirst is set for the first turn of a case.
	IsFirst bool
}

const defaultBody = `{"input": {prompt}, "messages": {messages}, "session_id": {session_id}, "vars": {vars}}`

// AddFlags adds the flags that describe the endpoint.
func (e *Endpoint) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&e.url, "url", "", "ask the service at this `URL`")
	flags.StringVar(&e.body, "body", "", "the request's body, as a `TEMPLATE` (default: JSON with input, messages, session_id and vars)")
	flags.StringVar(&e.answer, "answer", "", "the `PATH` of the answer in the reply's JSON, such as reply.text (default: the one usual key that it has)")
	flags.StringArrayVar(&e.headers, "header", nil, "send this `'NAME: VALUE'`, with $VARIABLE for a secret; repeatable")
	flags.StringVar(&e.method, "method", "", "the request's `METHOD` (default: POST, or GET if the URL has the question)")
	flags.StringVar(&e.session, "session", "", "the `PATH` in the reply of an id that the service gives a conversation, for {session_id} in later turns")
}

var (
	secretName = lazyregexp.New(`(?i)(?:authorization|auth|key|token|secret|password|cookie)$`)
	variable   = lazyregexp.New(`\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\})`)
	inQuery    = lazyregexp.New(`[?&]([^=&]+)=([^&]*)`)
	inJSON     = lazyregexp.New(`(?i)"(api_?key|(?:access_|auth_)?token|secret|password)"\s*:\s*"([^"]+)"`)
	userInfo   = lazyregexp.New(`^\w+://[^/@:]*:([^/@]+)@`)
)

// IsSecret reports whether a header or a parameter has a secret as it stands.
func IsSecret(name, value string) bool {
	return secretName.MatchString(name) && strings.TrimSpace(value) != "" && !variable.MatchString(value) && !strings.Contains(value, "{")
}

// Validate refuses a secret that is written out, as the flags go into reports and onto boards.
func (e *Endpoint) Validate() error {
	if lower := strings.ToLower(e.url); !strings.HasPrefix(lower, "http://") && !strings.HasPrefix(lower, "https://") && variable.FindStringIndex(e.url) == nil {
		return errors.New("--url must start with http:// or https://\nwrite, for example: --url http://localhost:8000/chat")
	}
	pairs := slices.Concat(inQuery.FindAllStringSubmatch(e.url, -1), inJSON.FindAllStringSubmatch(e.body, -1))
	if match := userInfo.FindStringSubmatch(e.url); match != nil {
		pairs = append(pairs, []string{"", "password", match[1]})
	}
	for _, header := range e.headers {
		name, value, isPair := strings.Cut(header, ":")
		if !isPair || !httpguts.ValidHeaderFieldName(name) {
			return errors.New("a --header is not a name, a colon and a value\nwrite, for example: --header 'X-Team: support'")
		}
		pairs = append(pairs, []string{"", name, value})
	}
	for _, pair := range pairs {
		if IsSecret(pair[1], pair[2]) {
			return fmt.Errorf("the value of %s is written out, and would go into the run's report\n"+
				"name a variable, in single quotes so that the shell leaves it to tp: --header 'Authorization: Bearer $BOT_TOKEN'", pair[1])
		}
	}
	return nil
}

func (e *Endpoint) uses(name string) bool {
	return vars.Uses(strings.Join(append([]string{e.url, e.bodyTemplate()}, e.headers...), " "), name)
}

func (e *Endpoint) isGet() bool {
	return strings.EqualFold(e.method, http.MethodGet) || e.method == "" && e.body == "" && vars.Uses(e.url, "prompt")
}

func (e *Endpoint) bodyTemplate() string {
	if e.isGet() {
		return e.body
	}
	return cmp.Or(e.body, defaultBody)
}

// CanConverse says why the service would not know of earlier messages. Those that a case begins with are in no session of its own.
func (e *Endpoint) CanConverse(hasHistory bool) error {
	switch {
	case e.uses("messages"), !hasHistory && (e.uses("session_id") || e.session == cookieSession):
		return nil
	case hasHistory:
		return errors.New("and the service would not see the messages that it begins with\nadd {messages} to --body")
	default:
		return errors.New("and the service would not see its history\nadd {messages} or {session_id} to --body; if a cookie keeps the session, add --session " + cookieSession)
	}
}

// cookieSession is the --session of a service that needs no id from tp.
const cookieSession = "cookie"

// Reach finds a service that is down, without asking it anything.
func (e *Endpoint) Reach(ctx context.Context, getenv func(string) string) error {
	expanded := variable.ReplaceAllStringFunc(e.url, func(name string) string { return getenv(strings.Trim(name, "${}")) })
	origin := strings.SplitAfterN(expanded, "/", 4)
	address, err := url.Parse(strings.Join(origin[:min(len(origin), 3)], ""))
	if err != nil || address.Host == "" {
		return nil //nolint:nilerr // a case's variables name the host
	}
	settings := provider.ProxySettings(getenv)
	if through, _ := settings.ProxyFunc()(address); through != nil {
		return nil
	}
	dialer := net.Dialer{Timeout: 10 * time.Second}
	connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
	if err != nil {
		return fmt.Errorf("the service at %s cannot be reached: %w\nstart it, or correct --url", address.Host, cmp.Or(errors.Unwrap(err), err))
	}
	return connection.Close()
}
