package promptfoo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/author"
	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/config"
)

// prompt is one value of the matrix: a label, and the flag of a shape that it stands for.
type prompt struct{ label, flag string }

const solutionFolder = "solution"

func (im *importer) prompts(listed item) (all []prompt) {
	if listed.isAbsent() {
		im.named["prompt"] = true
		return []prompt{im.promptFile("", "txt", "{{prompt}}")}
	}
	if listed.isMap() && !listed.has("raw") && !listed.has("id") { // files, each with its label
		for key, label := range listed.entries() {
			all = append(all, im.promptsAt(key, label.text())...)
		}
		return all
	}
	for _, each := range listed.list() {
		source := cmp.Or(each.get("raw"), each.get("id"), each)
		im.leaveOthers(each, "id", "label", "raw")
		label := each.get("label").text()
		if each.has("raw") {
			label = cmp.Or(label, each.get("id").text())
		}
		all = append(all, im.promptsAt(source, label)...)
	}
	return all
}

var (
	likeAPath = lazyregexp.New(`^file://|^[\w./*-]+\.(?:txt|md|j2|jsonl?|ya?ml|py|[cm]?[jt]s)(?::\w+)?$`)
	separator = lazyregexp.New(`(?m)^---[ \t]*$`)
)

func (im *importer) promptsAt(source item, label string) []prompt {
	made, err := im.readPrompts(source, label)
	if err != nil {
		im.leave(source, "this prompt is not carried: %v", err)
	}
	return made
}

func (im *importer) readPrompts(source item, label string) (made []prompt, _ error) {
	text := source.text()
	switch {
	case !source.isScalar():
		return im.chatPrompt(label, source.json())
	case !likeAPath.MatchString(text):
		return im.textPrompt(label, text)
	case namesCode(text):
		function, err := im.findCode(source, text)
		if err != nil {
			return nil, err
		}
		adapter := im.adapter("prompt", function, nil)
		return []prompt{{cmp.Or(label, strings.TrimSuffix(filepath.Base(function.path)+":"+function.function, ":")), "--template-function=" + adapter}}, nil
	}
	found, err := im.find(source, text)
	for _, path := range found {
		some, errFile := im.promptsIn(path, cmp.Or(label, filepath.Base(path)))
		made = append(made, some...)
		err = cmp.Or(err, errFile)
	}
	return made, err
}

func (im *importer) promptsIn(path, label string) (made []prompt, _ error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	parts := []string{text}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml":
		if loaded, err := load(path); err == nil {
			parts = []string{string(loaded.json())}
		}
	case ".jsonl":
		parts = strings.Split(strings.TrimSpace(text), "\n")
	case ".txt":
		parts = separator.Compiled().Split(text, -1)
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
	case ".csv":
		return nil, errors.New("it is a table of prompts")
	}
	for _, part := range parts {
		if part != "" {
			some, errPart := im.textPrompt(label, part)
			made = append(made, some...)
			err = cmp.Or(err, errPart)
		}
	}
	return made, err
}

// dumped is how a template puts a variable into JSON as a string.
var dumped = lazyregexp.New(`\{\{\s*([\w.]+)\s*\|\s*dump\s*(?:\|\s*safe\s*)?\}\}`)

func (im *importer) textPrompt(label, text string) ([]prompt, error) {
	for _, form := range []string{text, dumped.ReplaceAllString(text, `"{{$1}}"`)} {
		if value, _ := jsonval.Clean([]byte(form), jsonval.MaxDepth); value.Len() > 0 && value.At("0.role") != nil {
			return im.chatPrompt(label, value)
		}
	}
	if looksLikeChat.MatchString(text) {
		return nil, errors.New("it is a list of messages only once it has been filled in")
	}
	template, err := im.translate(text)
	if err != nil {
		return nil, err
	}
	return []prompt{im.promptFile(label, "txt", template)}, nil
}

var looksLikeChat = lazyregexp.New(`^\s*\[\s*\{\s*"role"`)

func (im *importer) chatPrompt(label string, list jsonval.Value) ([]prompt, error) {
	var messages []config.Message
	if json.Unmarshal(list, &messages) != nil || len(messages) == 0 {
		return nil, errors.New("it is not a list of messages that are each one text")
	}
	for i, message := range messages {
		var err error
		if messages[i].Content, err = im.translate(message.Content); err != nil {
			return nil, err
		}
		if message.Role == "developer" { // OpenAI's newer name, for which it takes the older
			messages[i].Role = config.System
		} else if !slices.Contains([]string{config.System, config.User, config.Assistant}, message.Role) {
			return nil, fmt.Errorf("it has a message with the role %q", message.Role)
		}
	}
	if messages[len(messages)-1].Role != config.User {
		return nil, errors.New("its last message is not the user's")
	}
	return []prompt{im.promptFile(label, "json", jsonval.Of(messages).Indented())}, nil
}

func (im *importer) promptFile(label, extension, template string) prompt {
	name := im.write(solutionFolder, "prompts/*."+extension, template+"\n")
	return prompt{cmp.Or(label, name), "--template-file=" + name}
}

// adapter writes a file that calls some code of the config's as a prompt or a provider, and returns it as FILE:FUNCTION.
func (im *importer) adapter(role string, c code, settings jsonval.Value) string {
	arguments := author.Quoted(c.path) + ", " + author.Quoted(c.function)
	if c.isPython() || role == "command" || role == "echo" {
		im.helper(solutionFolder, pythonHelper)
		return im.write(solutionFolder, role+"_*.py", fmt.Sprintf("import promptfoo_calls\n\ncall = promptfoo_calls.%s(%s, %s)\n",
			role, arguments, author.Quoted(cmp.Or(string(settings), "{}")))) + ":call"
	}
	return im.write(solutionFolder, role+"_*.mjs", fmt.Sprintf("import { %s } from \"./%s\";\n\nexport const call = await %[1]s(%[3]s, %s);\n",
		role, im.helper(solutionFolder, nodeHelper), arguments, cmp.Or(string(settings), "{}"))) + ":call"
}

const (
	pythonHelper = "promptfoo_calls.py"
	nodeHelper   = "promptfoo_calls.mjs"
	inlineHelper = "promptfoo.js"
)
