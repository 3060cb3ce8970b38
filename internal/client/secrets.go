package client

import (
	"fmt"
	"os"

	"trapstreet/internal/base/redact"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/workspace"
)

// secrets are the values that must not be published.
type secrets struct{ *redact.Keys }

// secretsOf includes the variables of the run's dotenv file, which this process does not have.
func (c *Client) secretsOf(run workspace.FinishedRun) secrets {
	header, _ := run.Header()
	vars, err := env.Inherit(header.EnvFile)
	if err != nil {
		vars = os.Environ()
	}
	known := secrets{&redact.Keys{}}
	known.AddVars(append(vars, TokenVar+"="+c.Token))
	return known
}

// check refuses what a step has printed if it holds a secret. Where says what the content is.
func (s secrets) check(where string, content []byte) error {
	return s.checkIn(redact.Report, where, content)
}

func (s secrets) checkIn(place redact.Place, where string, content []byte) error {
	name, found := s.Find(place, content)
	if !found {
		return nil
	}
	return fmt.Errorf("%s holds the value of %s, so nothing was sent\n"+
		"keep it out of what the solution and the judge print, and run again; if it is no secret, unset it", where, name)
}

// checkReport refuses a report that holds a secret, however its JSON escapes it.
func (s secrets) checkReport(r *report.Report) error {
	for _, c := range r.Cases {
		if err := s.check(fmt.Sprintf("case %q", c.ID), append(c.Metrics.Unescaped(), c.Crash...)); err != nil {
			return err
		}
	}
	if err := s.check("the grader's output", r.GraderMetrics.Unescaped()); err != nil {
		return err
	}
	// A name in the rest may well be a word that is some password too.
	return s.checkIn(redact.Answer, "the report", r.JSON().Unescaped())
}

func (s secrets) checkAnswer(answer report.Answer) error {
	if err := s.check(fmt.Sprintf("stdout of case %q", answer.CaseID), append([]byte(answer.Stdout), answer.RawStdout...)); err != nil {
		return err
	}
	if err := s.check(fmt.Sprintf("stderr of case %q", answer.CaseID), []byte(answer.Crash)); err != nil {
		return err
	}
	for name, content := range answer.Files {
		if err := s.check(fmt.Sprintf("%s of case %q", name, answer.CaseID), append([]byte(name+"\n"), content...)); err != nil {
			return err
		}
	}
	return nil
}
