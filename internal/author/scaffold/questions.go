package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/author"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/vars"
	"trapstreet/internal/config"
	"trapstreet/internal/task"
)

// isHidden reports whether a case's tags keep it from the public.
func isHidden(c task.Case) bool {
	return c.IsFinal() || slices.ContainsFunc(c.Tags, func(tag string) bool { return strings.EqualFold(tag, "hidden") })
}

// publicCase has only the keys that say what a solution is asked.
type publicCase struct {
	ID       string           `json:"id"`
	Vars     jsonval.Value    `json:"vars,omitempty"`
	Messages []config.Message `json:"messages,omitempty"`
	Turns    []string         `json:"turns,omitempty"`
	User     string           `json:"user,omitempty"`
	MaxTurns int              `json:"max_turns,omitempty"`
}

// WriteQuestions writes the public half of a contest: a task's cases and their inputs, with no judge and no answer. It returns their number.
// Tags stay behind too, as they often are the answer.
func WriteQuestions(t *task.Task, dir string) (int, error) {
	inputs := filepath.Join(dir, t.Inputs)
	switch absolute, _ := filepath.Abs(dir); {
	case t.HasEnvironments():
		return 0, fmt.Errorf("the cases of %s have environments of their own, which a server cannot grade\nregister the task as it is", paths.Short(t.Dir))
	case paths.Within(absolute, t.Dir) || paths.Within(t.Dir, absolute) || !filepath.IsLocal(t.Inputs):
		return 0, fmt.Errorf("%s and the task's files lie within one another, so the answers could be published\nchoose a folder apart", dir)
	case paths.Exists(inputs) && filepath.Clean(t.Inputs) != "." || paths.Exists(filepath.Join(dir, config.TaskFile)):
		return 0, fmt.Errorf("%s already holds a task, and tp init never overwrites\nremove its %s and %s, or choose another folder", dir, config.TaskFile, t.Inputs)
	}
	if i := slices.IndexFunc(t.Cases, isHidden); i >= 0 && t.SiteRuns == nil {
		return 0, t.Cases[i].Pos.Problem("case %s has the tag hidden or final, and only a run on site can ask such a question\n"+
			"add site_runs to the task, or remove the tag to publish the question", t.Cases[i].ID)
	}
	cases := slices.DeleteFunc(t.List(t.Cases), isHidden)
	name := t.Name
	if name == "" || name == author.FolderName(t.Dir) { // as tp import names it, which may be just "private"
		name = author.FolderName(dir)
	}
	var list strings.Builder
	fmt.Fprintf(&list, "name: %s\ndirs: {inputs: %s}\ncases:\n", author.Quoted(name), author.Quoted(t.Inputs))
	for _, c := range cases {
		fmt.Fprintf(&list, "  - %s\n", jsonval.Of(publicOf(c)))
		if c.Inline != nil {
			continue
		}
		folder := filepath.Join(inputs, c.ID)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(folder), 0o777), t.CopyInputs(c, folder)); err != nil {
			return 0, err
		}
	}
	return len(cases), writeFile(filepath.Join(dir, config.TaskFile), list.String())
}

// publicOf escapes the texts, in which the variables have been filled already.
func publicOf(c task.Case) publicCase {
	public := publicCase{ID: c.ID}
	if c.Inline == nil {
		return public
	}
	public.Vars = jsonval.Value(c.Inline.Vars)
	for _, message := range c.Inline.History {
		public.Messages = append(public.Messages, config.Message{Role: message.Role, Content: vars.Escape(message.Content)})
	}
	for _, text := range c.Inline.Says {
		public.Turns = append(public.Turns, vars.Escape(text))
	}
	public.User = vars.Escape(c.Inline.Brief)
	public.MaxTurns = c.Inline.MaxTurns
	return public
}
