package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"trapstreet/internal/client"
	"trapstreet/internal/env"
	"trapstreet/internal/report"
	"trapstreet/internal/runner"
	"trapstreet/internal/workspace"
)

const (
	liveVar   = "TRAP_LIVE"
	noLiveVar = "TRAP_NO_LIVE"
	// mostLinks keeps a large matrix from filling the screen.
	mostLinks = 6
)

// liveFlags say what is sent while a run lasts. Each is nil unless it was given.
type liveFlags struct {
	progress, answers *bool
	consent           *consent
}

func (f *liveFlags) add(cmd *cobra.Command, c *consent) {
	f.consent = c
	switchFlags(cmd.Flags(), "live", "show the run's progress on the server, to you alone (or "+liveVar+"=1)", func(on bool) { f.progress = &on })
	switchFlags(cmd.Flags(), "site-grading", "hand in each answer as its case ends, for the server to grade", func(on bool) { f.answers = &on })
	addServerFlag(cmd, &c.server)
}

// wanted goes on as a resumed run began, unless a flag says otherwise.
func (f *liveFlags) wanted(run *runner.Run) (progress, answers bool) {
	before := run.Dir.Session()
	byHabit := !env.IsOn(noLiveVar) && (before.Progress || env.IsOn(liveVar) || run.IsLiveByDefault())
	return *cmp.Or(f.progress, &byHabit), *cmp.Or(f.answers, &before.Answers)
}

// sending is the observer that sends runs while they last. With no flags, it does nothing.
type sending struct {
	*app
	ctx   context.Context
	flags *liveFlags

	live *client.Live
	runs map[*runner.Run]*client.LiveRun
	// isOff is set once there has proved to be no server to send to.
	isOff bool
}

func (s *sending) Began(run *runner.Run) {
	if s.flags == nil || s.isOff {
		return
	}
	progress, answers := s.flags.wanted(run)
	if !progress && !answers {
		return
	}
	if s.live == nil {
		c, err := s.connectLoggedIn(s.flags.consent.server)
		s.isOff = err != nil
		if s.isOff {
			s.log.Warn("the run is not sent: " + err.Error())
			return
		}
		s.live, s.runs = c.StartLive(s.ctx, s.flags.consent.hasTimedOut), map[*runner.Run]*client.LiveRun{}
	}
	soFar := workspace.FinishedRun{RunDir: run.Dir, Report: run.SoFar()}
	sent, err := s.live.Add(client.Underway{FinishedRun: soFar, Selected: run.Selected(), WasMasked: run.WasMasked}, progress, answers)
	if err != nil {
		s.log.Warn("the run is not sent: " + err.Error())
		return
	}
	s.runs[run] = sent
	switch {
	case sent.Page == "":
	case len(s.runs) <= mostLinks:
		s.log.Say("live: " + sent.Page)
	case len(s.runs) == mostLinks+1:
		s.log.Say("your own page there lists the others")
	}
}

func (s *sending) CaseStands(run *runner.Run, c report.CaseResult) {
	if sent := s.runs[run]; sent != nil {
		sent.CaseEnded(c)
	}
}

func (s *sending) Finished(run *runner.Run) {
	if sent := s.runs[run]; sent != nil {
		sent.Finish(run.Report)
	}
}

// close says once each thing that went wrong, however many runs it did for.
func (s *sending) close(about target) {
	if s.live == nil {
		return
	}
	said := map[string]bool{}
	for _, run := range s.live.Close() {
		for _, trouble := range troublesOf(run.Outcome, about.command("sync")) {
			if !said[trouble] {
				s.log.Warn(trouble)
			}
			said[trouble] = true
		}
		if run.GradingPage != "" && run.OfAnswers == nil && run.Dir.Finished() {
			s.log.Note(describeHandedIn(run.GradingPage, about))
		}
	}
}

func describeHandedIn(page string, about target) string {
	return fmt.Sprintf("the server has the answers, and only you see their grade; publish it there, or with: %s\n%s", about.command("submit"), page)
}

func troublesOf(outcome client.Outcome, sync string) (troubles []string) {
	add := func(what string, err error) {
		switch {
		case err == nil:
		case client.IsLeftToSync(err):
			troubles = append(troubles, fmt.Sprintf("%s: %v\nsend the rest with: %s", what, err, sync))
		default:
			troubles = append(troubles, fmt.Sprintf("%s: %v", what, err))
		}
	}
	add("not all progress was sent", outcome.OfProgress)
	add("not all answers were handed in", outcome.OfAnswers)
	return troubles
}
