package solvers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/textfile"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
	"trapstreet/internal/task"
)

// prompting makes the messages that a solution is to answer, from a case and any template.
type prompting struct {
	options
	template, templateFile, templateFunction string

	// mayAskNothing is set for a program that may go by the case's files alone.
	mayAskNothing bool

	// parsed is set once the template has been read for all cases.
	parsed  []config.Message
	builder builder
}

func (p *prompting) addFlags(flags *pflag.FlagSet) {
	p.options.addFlags(flags)
	flags.StringVar(&p.template, "template", "", "the user's message, as `TEXT` with {prompt} for the question and {NAME} for the case's vars")
	flags.StringVar(&p.templateFile, "template-file", "", "the same in a `FILE`, which as JSON or YAML may list several messages")
	flags.StringVar(&p.templateFunction, "template-function", "", "have this `FILE:FUNCTION` of Python or JavaScript make the message, or the list")
}

func (p *prompting) validate() error {
	if given := slices.DeleteFunc([]string{p.template, p.templateFile, p.templateFunction}, func(flag string) bool { return flag == "" }); len(given) > 1 {
		return errors.New("--template, --template-file and --template-function each make the whole message\nuse one of them")
	}
	return nil
}

func (p *prompting) files(dir string) (files []string) {
	for _, name := range []string{p.templateFile, parseFunction(p.templateFunction).file} {
		if name != "" {
			files = append(files, paths.From(dir, name))
		}
	}
	return files
}

// prepare tries the template on every case.
func (p *prompting) prepare(s Setting) (err error) {
	if p.templateFunction != "" {
		err = p.builder.prepare(parseFunction(p.templateFunction), s.Program)
	} else {
		p.parsed, err = p.readTemplate(s.Program.Dir)
	}
	for _, c := range s.Cases {
		if err == nil && p.parsed != nil {
			err = p.tryOn(c)
		}
	}
	if err != nil {
		return s.Program.Pos.Problem("%v", err)
	}
	return nil
}

func (p *prompting) tryOn(c task.Case) error {
	var asked []config.Message
	if c.IsConversation() || c.Inputs.Has(p.promptFile) || c.Inputs.Vars() == nil {
		asked = []config.Message{{Role: config.User}}
	}
	if _, err := fillTemplate(p.parsed, asked, c.Inputs.Vars()); err != nil {
		return fmt.Errorf("on case %q, %w", c.ID, err)
	}
	return nil
}

// Start starts any function that makes the messages, so that this is in no case's time.
func (p *prompting) Start(ctx context.Context) error { return p.builder.start(ctx) }

// Close stops it.
func (p *prompting) Close() { p.builder.close() }

func (p *prompting) readTemplate(dir string) (_ []config.Message, err error) {
	text := p.template
	if p.templateFile != "" {
		if text, err = readText(paths.From(dir, p.templateFile), "--template-file"); err != nil {
			return nil, err
		}
		text = strings.TrimSuffix(text, "\n")
	} else if text == "" {
		return nil, nil
	}
	if !slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(p.templateFile))) {
		return []config.Message{{Role: config.User, Content: text}}, nil
	}
	var list []config.Message
	if err = textfile.DecodeYAML([]byte(text), &list); err == nil {
		err = checkMessages(list)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", p.templateFile, err, messagesExample)
	}
	return list, nil
}

const messagesExample = `write, for example: [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{prompt}"}]`

func checkMessages(list []config.Message) error {
	for _, message := range list {
		if !slices.Contains([]string{config.System, config.User, config.Assistant}, message.Role) {
			return fmt.Errorf("a role is system, user or assistant, and not %.40q", message.Role)
		}
	}
	if len(list) == 0 || list[len(list)-1].Role != config.User {
		return errors.New("the messages must end with one of the user's")
	}
	return nil
}

// asked returns the case's own messages. One that is made of variables alone has none.
func (p *prompting) asked(c Case) (messages []config.Message, err error) {
	if c.Inputs.Has(task.MessagesFile) {
		text, err := c.Inputs.Text(task.MessagesFile, maxPromptBytes)
		if err = cmp.Or(err, json.Unmarshal([]byte(text), &messages), checkMessages(messages)); err != nil {
			return nil, fmt.Errorf("the case's %s: %w", task.MessagesFile, err)
		}
		return messages, nil
	}
	if !c.Inputs.Has(p.promptFile) && (p.mayAskNothing || c.Inputs.Vars() != nil) {
		return nil, nil
	}
	question, err := p.question(c)
	return []config.Message{{Role: config.User, Content: question}}, err
}

// messages are none only for a case that asks nothing, where there is no template either.
func (p *prompting) messages(ctx context.Context, c Case) ([]config.Message, error) {
	asked, err := p.asked(c)
	if err != nil {
		return nil, err
	}
	if p.templateFunction != "" {
		return p.builder.build(ctx, parseFunction(p.templateFunction), c, asked)
	}
	template := p.parsed
	if template == nil {
		template, err = p.readTemplate(c.Dir)
	}
	if template == nil {
		return asked, err
	}
	return fillTemplate(template, asked, c.Inputs.Vars())
}

// promptVar stands for the question.
const promptVar = "prompt"

// fillTemplate has the template's last message wrap each of the user's. Its others come once, before them all.
func fillTemplate(template, asked []config.Message, with vars.Vars) (messages []config.Message, err error) {
	if asked != nil && !slices.ContainsFunc(template, func(m config.Message) bool { return vars.Uses(m.Content, promptVar) }) {
		return nil, errors.New("the template has no place for the question\nadd {prompt} to it")
	}
	fill := func(part config.Message, said *config.Message) config.Message {
		all := with
		if said != nil {
			all = with.With(promptVar, strings.TrimRight(said.Content, "\r\n"))
		}
		var errPart error
		part.Content, errPart = all.Fill(part.Content)
		err = cmp.Or(err, errPart)
		return part
	}
	var latest *config.Message
	lead := template
	if asked != nil {
		latest = &asked[len(asked)-1]
		lead = template[:len(template)-1]
	}
	for _, part := range lead {
		messages = append(messages, fill(part, latest))
	}
	for _, said := range asked {
		if said.Role == config.User {
			said = fill(template[len(template)-1], &said)
		}
		messages = append(messages, said)
	}
	if err != nil {
		return nil, fmt.Errorf("in the template, %w", err)
	}
	return messages, nil
}

// lastText is the message that is to be answered, without the line end of its file.
func lastText(messages []config.Message) string {
	if len(messages) == 0 {
		return ""
	}
	return strings.TrimSuffix(messages[len(messages)-1].Content, "\n")
}
