package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"

	"golang.org/x/net/http/httpguts"
)

// Request fills the templates. Whatever the question and the variables hold stays text in its place.
func (e *Endpoint) Request(ctx context.Context, q Question, getenv func(string) string) (*http.Request, error) {
	if len(q.Messages) > 0 && !e.uses("prompt") && !e.uses("messages") && q.Vars == nil {
		return nil, errors.New("the request has no place for the question\nadd {prompt} to --body")
	}
	with := e.varsFor(q)
	header := http.Header{}
	for _, each := range e.headers {
		name, template, _ := strings.Cut(each, ":")
		value, err := fill(strings.TrimSpace(template), with, getenv, asText)
		if err == nil && !httpguts.ValidHeaderFieldValue(value) {
			err = errors.New("the value would have a line break\nsend it in the body")
		}
		if err != nil {
			return nil, fmt.Errorf("in the header %s, %w", name, err)
		}
		header.Add(name, value)
	}
	address, err := fill(e.url, with, getenv, inURL)
	if err != nil {
		return nil, fmt.Errorf("in --url, %w", err)
	}
	body, err := e.fillBody(with, getenv, header)
	if err != nil {
		return nil, fmt.Errorf("in --body, %w", err)
	}
	method := cmp.Or(strings.ToUpper(e.method), http.MethodPost)
	if e.isGet() {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, errors.New("--url and --method make no request\ncheck them both")
	}
	request.Header = header
	request.Host = cmp.Or(header.Get("Host"), request.Host)
	return request, nil
}

func (e *Endpoint) varsFor(q Question) vars.Vars {
	own := jsonval.Value(q.Vars)
	if own == nil {
		own = jsonval.Value("{}")
	}
	with := q.Vars.With("vars", own).With("session_id", q.SessionID)
	if q.IsFirst && e.session != "" && e.session != cookieSession { // the service is yet to give one
		with = with.With("session_id", nil)
	}
	if last := len(q.Messages) - 1; last >= 0 {
		return with.With("prompt", q.Messages[last].Content).With("messages", q.Messages)
	}
	if e.body == "" && with.Get("prompt") == nil {
		with = with.With("prompt", "")
	}
	return with.With("messages", []config.Message{})
}

// place writes a value where it stands after a template's text so far.
type place = func(before string, value jsonval.Value) string

// envPrefix makes the names under which variables of the environment are filled, in the same pass as all others.
const envPrefix = "__env_"

// envVariable is, in a body, only the form with braces, as $ref and $schema are keys.
var envVariable = lazyregexp.New(`\$\{[A-Za-z_]\w*\}`)

func fill(template string, with vars.Vars, getenv func(string) string, write place) (string, error) {
	return fillWith(variable, template, with, getenv, write)
}

func fillWith(pattern lazyregexp.Regexp, template string, with vars.Vars, getenv func(string) string, write place) (_ string, err error) {
	template = pattern.ReplaceAllStringFunc(template, func(match string) string {
		name := strings.Trim(match, "${}")
		if getenv(name) == "" {
			err = fmt.Errorf("the variable %s is not set\nset it, or give tp run an --env-file that does", name)
		}
		with = with.With(envPrefix+name, getenv(name))
		return "{" + envPrefix + name + "}"
	})
	if err != nil {
		return "", err
	}
	return with.FillAs(template, write)
}

func asText(_ string, value jsonval.Value) string { return value.TextOrEmpty() }

// inURL leaves a value as it is where it is the start of the address, or its host.
func inURL(before string, value jsonval.Value) string {
	if before == "" || strings.HasSuffix(before, "://") {
		return value.TextOrEmpty()
	}
	return inForm(before, value)
}

func inForm(_ string, value jsonval.Value) string {
	return strings.ReplaceAll(url.QueryEscape(value.TextOrEmpty()), "+", "%20")
}

var (
	startsJSON = lazyregexp.New(`^\s*(?:\[|\{\s*["}'])`)
	startsForm = lazyregexp.New(`^[\w.\[\]-]+=`)
	// quotedList is a placeholder that is a whole string, and whose value is no text.
	quotedList = lazyregexp.New(`"(\{\{? *(?:messages|vars) *\}?\})"`)
	// wholeStrings matches JSON that does not end inside a string.
	wholeStrings = lazyregexp.New(`^(?:[^"]|"(?:[^"\\]|\\.)*")*$`)
)

// fillBody goes by the Content-Type, and sets that if it is not set.
func (e *Endpoint) fillBody(with vars.Vars, getenv func(string) string, header http.Header) (string, error) {
	template := e.bodyTemplate()
	switch {
	case template == "", header.Get("Content-Type") != "":
	case startsJSON.MatchString(template):
		header.Set("Content-Type", "application/json")
	case startsForm.MatchString(template):
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	default:
		header.Set("Content-Type", "text/plain; charset=utf-8")
	}
	switch kind := strings.ToLower(header.Get("Content-Type")); {
	case strings.Contains(kind, "json") && template != "":
		body, err := fillWith(envVariable, quotedList.ReplaceAllString(template, "$1"), with, getenv, inJSONText)
		if err == nil && !json.Valid([]byte(body)) {
			err = errors.New(`the text is not JSON` + "\n" + `write, for example: '{"message": "{prompt}"}'`)
		}
		return body, err
	case strings.Contains(kind, "urlencoded"):
		return fillWith(envVariable, template, with, getenv, inForm)
	case strings.Contains(kind, "xml"):
		return fillWith(envVariable, template, with, getenv, func(_ string, value jsonval.Value) string { return html.EscapeString(value.TextOrEmpty()) })
	default:
		return fillWith(envVariable, template, with, getenv, asText)
	}
}

// inJSONText writes a value as JSON, or inside a string as a part of that.
func inJSONText(before string, value jsonval.Value) string {
	if wholeStrings.MatchString(before) {
		return string(value)
	}
	quoted := jsonval.Of(value.TextOrEmpty())
	return string(quoted[1 : len(quoted)-1])
}
