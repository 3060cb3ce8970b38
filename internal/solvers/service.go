package solvers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/cookiejar"

	"github.com/spf13/pflag"

	"trapstreet/internal/config"
	"trapstreet/internal/provider"
	"trapstreet/internal/report"
	"trapstreet/internal/solvers/service"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// mostServiceJobs bounds -j auto, as a service may be a small one that others use too.
const mostServiceJobs = 16

// Service asks a running service over HTTP.
type Service struct {
	prompting
	endpoint service.Endpoint
}

// Help implements Shape.
func (*Service) Help() Help {
	return Help{
		Use:   "http --url URL",
		Short: "Ask a running service the case's question",
		Long: `Ask a running service the case's question, and print its answer.

The URL, the headers and the body may have {prompt}, {messages}, {session_id},
{vars} and each of the case's vars. In the URL and the headers, $NAME is a
variable of the environment.

Exit codes: 23 the service gave no answer, 24 the request cannot be made.`,
		Example: `  cmd: >
    tp shape http --url http://localhost:8000/chat --answer reply.text
    --body '{"message": "{prompt}", "session": "{session_id}"}'
    --header 'Authorization: Bearer $BOT_TOKEN'`,
	}
}

// AddFlags implements Shape.
func (s *Service) AddFlags(flags *pflag.FlagSet) {
	s.addFlags(flags)
	s.endpoint.AddFlags(flags)
}

func (s *Service) validate() error { return cmp.Or(s.endpoint.Validate(), s.prompting.validate()) }

// Traits implements Spec.
func (*Service) Traits() Traits {
	return Traits{OnlyAnswers: true, Converses: true, HidesCost: true, AutoJobs: true, MostJobs: mostServiceJobs}
}

// Files implements Spec.
func (s *Service) Files(dir string) []string { return s.files(dir) }

func (*Service) profile() (report.Profile, error) { return report.Profile{}, nil }

// Prepare implements Spec.
func (s *Service) Prepare(ctx context.Context, setting Setting) (Prepared, error) {
	if err := s.prepare(setting); err != nil {
		return Prepared{}, err
	}
	err := s.tryOnAll(setting)
	if err == nil && !setting.IsEstimate {
		err = s.endpoint.Reach(ctx, setting.Getenv)
	}
	if err != nil {
		return Prepared{}, setting.Program.Pos.Problem("%v", err)
	}
	return Prepared{Solver: inProcess{setting, s, &s.prompting}, InProcess: true}, setting.checkFirstCase(s)
}

func (s *Service) tryOnAll(setting Setting) error {
	if setting.IsConfined {
		return errors.New("a service runs outside any sandbox\nleave that out")
	}
	for _, c := range setting.Cases {
		var asked []config.Message
		if c.IsConversation() || c.Inputs.Has(s.promptFile) || c.Inputs.Vars() == nil || s.parsed != nil || s.templateFunction != "" {
			asked = []config.Message{{Role: config.User}}
		}
		question := service.Question{Messages: asked, Vars: c.Inputs.Vars()}
		if _, err := s.endpoint.Request(context.Background(), question, setting.Getenv); err != nil {
			return fmt.Errorf("on case %q, %w", c.ID, err)
		}
		if !c.IsConversation() && !c.Inputs.Has(task.MessagesFile) {
			continue
		}
		if err := s.endpoint.CanConverse(!c.IsConversation() || len(c.Inline.History) > 0); err != nil {
			return fmt.Errorf("case %q is a conversation, %w", c.ID, err)
		}
	}
	return nil
}

func (s *Service) check(c Case) error {
	_, err := s.asked(c)
	return err
}

// Run implements Shape.
func (s *Service) Run(ctx context.Context, c Case) (int, error) {
	messages, err := s.messages(ctx, c)
	if err = cmp.Or(s.validate(), err); err != nil {
		return ExitConfiguration, err
	}
	l := newLine(messages, c)
	question := service.Question{Messages: l.Messages, Vars: c.Inputs.Vars(), SessionID: l.SessionID, IsFirst: c.session.cookies == nil}
	if question.IsFirst {
		c.session.cookies, _ = cookiejar.New(nil)
	}
	client := service.Client(c.link.Paced(provider.Client(c.Getenv).Transport), c.session.cookies)
	return s.untilDeadline(ctx, func(ctx context.Context) (int, error) {
		reply, err := s.endpoint.Ask(ctx, client, question, c.Getenv)
		if err != nil {
			return ExitProvider, err
		}
		c.session.id = cmp.Or(reply.SessionID, c.session.id)
		_, err = fmt.Fprintln(c.Stdout, reply.Answer)
		if err == nil && reply.Data != nil {
			err = workspace.WriteOutput(c.Outputs, workspace.DataFile, reply.Data)
		}
		if err != nil {
			return ExitConfiguration, err
		}
		return 0, nil
	})
}

func (*Service) ending(e exit) Ending {
	if e.Code != ExitProvider {
		return endingByCode(e)
	}
	message, _ := e.ownError()
	return Ending{Fault: report.ServiceFault, Trouble: &report.CallError{Kind: service.KindOf(message), Message: message}}
}
