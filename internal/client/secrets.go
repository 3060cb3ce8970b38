package client

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"trapstreet/internal/report"
)

const shortestSecret = 12

var secretName = regexp.MustCompile(`(?i)_(KEY|TOKEN|SECRET|PASSWORD)$`)

// Secrets are the values that must not be published, by the variables that hold them.
type Secrets map[string]string

// SecretsIn picks the secret-looking variables of an environment.
func SecretsIn(environ []string) Secrets {
	secrets := Secrets{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); secretName.MatchString(name) && len(value) >= shortestSecret {
			secrets[name] = value
		}
	}
	return secrets
}

// Check refuses content that holds a secret. Where says what the content is.
func (s Secrets) Check(where string, content []byte) error {
	for name, value := range s {
		if bytes.Contains(content, []byte(value)) {
			return fmt.Errorf("%s holds the value of %s, so nothing was sent\n"+
				"keep it out of what the solution and the judge print, and run again", where, name)
		}
	}
	return nil
}

// CheckReport refuses a report that holds a secret, however its JSON escapes it.
func (s Secrets) CheckReport(r *report.Report) error {
	for _, c := range r.Cases {
		if err := s.Check(fmt.Sprintf("case %q", c.ID), c.Metrics.Unescaped()); err != nil {
			return err
		}
	}
	if err := s.Check("the grader's output", r.GraderMetrics.Unescaped()); err != nil {
		return err
	}
	return s.Check("the report", r.JSON().Unescaped())
}
