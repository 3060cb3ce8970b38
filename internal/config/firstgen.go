package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// modernFile is a trap.yaml in today's form.
type modernFile struct {
	Name    string    `yaml:"name,omitempty"`
	Cmd     string    `yaml:"cmd"`
	Stdin   string    `yaml:"stdin,omitempty"`
	Timeout yaml.Node `yaml:"timeout,omitempty"`
	Tasks   yaml.Node `yaml:"tasks"`
}

func (m *modernFile) sameSettings(other *modernFile) bool {
	return m.Name == other.Name && m.Cmd == other.Cmd && m.Stdin == other.Stdin && m.Timeout.Value == other.Timeout.Value
}

// refuseFirstGeneration recognises a trap.yaml that has a cmd for each task instead of one
// at the top, and answers with the file to use instead.
func (d *document) refuseFirstGeneration() error {
	// Reading it this way must leave no problems behind for a file that is modern after all.
	old := &document{file: d.file, warned: map[string]bool{}}
	if old.lookUp(d.root, "cmd") != nil {
		return nil
	}
	var files []*modernFile
	for _, task := range old.entries(old.lookUp(d.root, "tasks"), "tasks") {
		file := &modernFile{
			Name:  old.text(old.lookUp(task.value, "solution"), ""),
			Cmd:   old.text(old.lookUp(task.value, "cmd"), ""),
			Stdin: old.text(old.lookUp(old.lookUp(task.value, "inputs"), "stdin"), ""),
			Tasks: yaml.Node{Kind: yaml.MappingNode},
		}
		if file.Cmd == "" {
			continue
		}
		if timeout := old.lookUp(task.value, "timeout"); timeout != nil {
			file.Timeout = yaml.Node{Kind: yaml.ScalarNode, Value: timeout.Value}
		}
		if i := slices.IndexFunc(files, file.sameSettings); i >= 0 {
			file = files[i]
		} else {
			files = append(files, file)
		}
		var alias, ref yaml.Node
		alias.SetString(task.key.Value)
		_ = ref.Encode(map[string]string{"source": old.firstGenerationSource(task.value)})
		file.Tasks.Content = append(file.Tasks.Content, &alias, &ref)
	}
	if len(files) == 0 {
		return nil
	}

	remedy := "replace its content with:"
	if len(files) > 1 {
		remedy = "its tasks have different settings, so each of these needs a trap.yaml of its own:"
	}
	var texts []string
	for _, file := range files {
		text, _ := yaml.Dump(file, yaml.WithIndent(2), yaml.WithLineWidth(-1))
		texts = append(texts, strings.TrimSpace(string(text)))
	}
	return d.pos(d.root).Problem("this is a first-generation %s, with a cmd for each task\n%s\n\n%s",
		SolutionFile, remedy, strings.Join(texts, "\n---\n"))
}

func (d *document) firstGenerationSource(task *yaml.Node) string {
	source := d.lookUp(task, "traptask")
	if nested := d.lookUp(source, "source"); nested != nil {
		source = nested
	}
	if text := d.text(source, ""); text != "" {
		return text
	}
	return "../task"
}

func (d *document) lookUp(mapping *yaml.Node, key string) *yaml.Node {
	for _, e := range d.entries(mapping, "") {
		if e.key.Value == key {
			return e.value
		}
	}
	return nil
}
