package promptfoo

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/solvers"
	"trapstreet/internal/solvers/service"
)

func (t target) responsePath() item {
	return cmp.Or(t.settings.get("transformResponse"), t.settings.get("responseParser"))
}

// plainPath is a transformResponse that only picks a part of the reply.
var plainPath = lazyregexp.New(`^\s*(?:\(?json\)?\s*=>\s*)?(?:text|(?:json|data)((?:\??\.\w+|(?:\?\.)?\[(?:\d+|'\w+'|"\w+")\])*))\s*;?\s*$`)

// serviceFor returns the words of tp shape http.
func (im *importer) serviceFor(t target) ([]string, error) {
	s := t.settings
	for name := range strings.FieldsSeq("request transformRequest session signatureAuth auth tls multipart") {
		if s.has(name) {
			return nil, fmt.Errorf("it has %s", name)
		}
	}
	im.leaveOthers(s, "url", "method", "headers", "body", "queryParams", "transformResponse", "responseParser")
	answer := "$"
	if written := t.responsePath(); !written.isAbsent() {
		match := plainPath.FindStringSubmatch(written.text())
		if match == nil {
			return nil, errors.New("its transformResponse is more than a path into the reply")
		}
		answer = cmp.Or(strings.TrimPrefix(strings.NewReplacer("?.[", "[", "?", "").Replace(match[1]), "."), answer)
	}
	var failure error
	translated := func(text string) string {
		template, err := im.translateRequest(text)
		failure = cmp.Or(failure, err)
		return template
	}
	address := translated(cmp.Or(s.get("url").text(), t.id.text()))
	var query []string
	for key, value := range s.get("queryParams").entries() {
		template := translated(im.unlessSecret(key, value))
		if !strings.ContainsAny(template, "{$") {
			template = url.QueryEscape(template)
		}
		query = append(query, url.QueryEscape(key.text())+"="+template)
	}
	if query != nil && strings.Contains(address, "?") {
		address += "&" + strings.Join(query, "&")
	} else if query != nil {
		address += "?" + strings.Join(query, "&")
	}
	args := []string{"http", "--url", address, "--method", strings.ToUpper(cmp.Or(s.get("method").text(), "GET")), "--answer", answer}
	for key, value := range s.get("headers").entries() {
		template := translated(im.unlessSecret(key, value))
		args = append(args, "--header", key.text()+": "+template)
	}
	if body := im.inPlace(s.get("body")); body.isScalar() {
		template := translated(dumped.ReplaceAllString(body.text(), `"{{$1}}"`))
		args = append(args, "--body", template)
	} else if !body.isAbsent() {
		template, err := eachText(body.json(), im.translateRequest)
		failure = cmp.Or(failure, err)
		args = append(args, "--body", string(template))
	}
	_, err := solvers.FromCommand(append([]string{"tp", "shape"}, args...), false)
	return args, cmp.Or(failure, err)
}

func (im *importer) translateRequest(template string) (string, error) {
	return rewrite(template, asItIs, func(e expression) (string, error) {
		switch {
		case e.envName() != "":
			return "${" + e.envName() + "}", nil
		case e.path == "prompt" && e.filters == nil:
			return "{prompt}", nil
		case e.path == "sessionId":
			return "{session_id}", nil
		default:
			return im.placeholderFor(e)
		}
	})
}

// unlessSecret puts a variable in the place of a secret that is written out.
func (im *importer) unlessSecret(key, value item) string {
	if !service.IsSecret(key.text(), value.text()) {
		return value.text()
	}
	name := variableFor(key.text())
	im.leave(value, "this secret is not copied\nset the variable %s to it", name)
	return "{{env." + name + "}}"
}
