package dataset

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/score/judges"
)

const mostShots = 100

// example is a question with its worked answer.
type example struct {
	question, answer string
	// key is equal for a case that is this example.
	key string
}

// shots are the examples that go before each question: the first in their files, so that every import gives the same.
type shots struct {
	count int
	// byTag has one more than count for each tag, as one may be the case itself. Under "" are those of any tag.
	byTag map[string][]example
	// hasGroups is set where tags tell the examples apart.
	hasGroups bool
}

func (s Settings) checkShots() error {
	switch {
	case s.Shots < 0 || s.Shots > mostShots:
		return errors.New("--shots must be from 1 to 100")
	case s.Shots > 0 && s.ShotsFrom == "":
		return errors.New("--shots needs examples\nname their file with --shots-from, such as the dataset's train or dev split")
	case s.Shots == 0 && s.ShotsFrom != "":
		return errors.New("--shots-from needs a number of examples\nadd, for example, --shots 5")
	}
	return nil
}

// shotsFromTask names the examples as the task's notes do: by their path from its folder, or by their address without any key.
func shotsFromTask(name, taskDir string) string {
	if name == "" || isAddress(name) {
		return withoutSecrets(name)
	}
	from, _ := filepath.Abs(taskDir)
	to, _ := filepath.Abs(name)
	name, _ = filepath.Rel(from, to)
	return name
}

// readShots takes the examples to be laid out as the cases are.
func (l *layout) readShots(ctx context.Context, files sources, s Settings) (*shots, error) {
	t, err := openRows(files, s, true)
	if err != nil {
		return nil, err
	}
	defer t.close()
	examples := *l
	examples.rows, examples.id, examples.shots = t, nil, nil
	found := &shots{count: s.Shots, byTag: map[string][]example{}}
	err = examples.eachCase(ctx, func(c Case, r row) error {
		answer, err := examples.workedAnswer(c, r)
		key := examples.keyOf(r)
		for _, tag := range append(c.tags, "") {
			have := found.byTag[tag]
			if len(have) <= s.Shots && !slices.ContainsFunc(have, func(e example) bool { return e.key == key }) {
				found.byTag[tag] = append(have, example{c.asked, answer, key})
			}
		}
		found.hasGroups = found.hasGroups || len(c.tags) > 0
		return err
	})
	return found, t.located(err)
}

// keyOf is equal for rows that ask the same, whatever their spacing, letter case and order of options.
func (l *layout) keyOf(r row) string {
	var texts []string
	for _, c := range l.inputs {
		texts = append(texts, r.get(c.name).text)
	}
	if l.chat() != nil {
		asked, _, _ := l.splitChat(r)
		texts = []string{asText(asked)}
	}
	if l.options != nil {
		for _, o := range slices.SortedFunc(slices.Values(l.options.read(r)), func(a, b option) int { return strings.Compare(a.text, b.text) }) {
			texts = append(texts, o.text)
		}
	}
	for i, text := range texts {
		texts[i] = strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(text)), ""), "?.!:？。")
	}
	return strings.Join(texts, "\n")
}

// workedAnswer keeps the working that the expected value leaves out.
func (l *layout) workedAnswer(c Case, r row) (string, error) {
	switch {
	case c.tests[judges.ReferenceFile] != "":
		return "```python\n" + strings.Trim(c.tests[judges.ReferenceFile], "\n") + "\n```", nil
	case len(c.Accepted) == 0:
		return "", errors.New("an example needs an answer, and this has none\nname its column with --expected")
	case l.options == nil && (l.pattern != nil || l.isWorked(l.expected[0])):
		content, err := l.answerCell(r, 0)
		return content.trimmed(), err
	}
	if working := r.get("solution"); l.options == nil && judges.Results(working.text) != nil {
		return working.trimmed(), nil
	}
	return c.Accepted[0], nil
}

// pick takes those that share a tag with a case, and others only if these are too few.
func (s *shots) pick(tags []string, key string) (picked []example, areMixed bool, err error) {
	for _, tag := range append(slices.DeleteFunc(tags, func(tag string) bool { return tag == "" }), "") {
		areMixed = tag == "" && s.hasGroups
		for _, e := range s.byTag[tag] {
			if e.key != key && !slices.Contains(picked, e) {
				picked = append(picked, e)
			}
			if len(picked) == s.count {
				return picked, areMixed, nil
			}
		}
	}
	return nil, false, fmt.Errorf("--shots-from has only %s besides this case\nlower --shots", words.Count(len(picked), "example"))
}

// addShots writes them as the common harnesses do, or in a conversation as earlier turns.
func (l *layout) addShots(c *Case, r row) error {
	tags := append([]string{r.from.subject}, c.tags...) // one file alone gives no tag, but its name may be that of some examples
	picked, areMixed, err := l.shots.pick(tags, l.keyOf(r))
	c.hasMixedShots = areMixed
	var text strings.Builder
	var turns []config.Message
	for _, e := range picked {
		text.WriteString(l.awaitingAnswer(e.question) + " " + e.answer + "\n\n")
		turns = append(turns, config.Message{Role: config.User, Content: e.question}, config.Message{Role: config.Assistant, Content: e.answer})
	}
	if l.chat() == nil {
		c.Question = text.String() + l.awaitingAnswer(c.Question)
		c.endsInCue = true
		return err
	}
	opening := slices.IndexFunc(c.messages(), func(m config.Message) bool { return m.Role != config.System })
	c.history = slices.Insert(slices.Clip(c.history), opening, turns...)
	return err
}

// awaitingAnswer leaves a question alone whose template has its own cue, such as "A:".
func (l *layout) awaitingAnswer(question string) string {
	switch question = strings.TrimSpace(question); {
	case l.template != nil && strings.HasSuffix(strings.TrimSpace(l.template.texts[len(l.template.texts)-1]), ":"):
		return question
	case l.template != nil, len(l.inputs) > 1:
		return question + "\nAnswer:"
	default:
		return "Question: " + question + "\nAnswer:"
	}
}
