package config

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/report"
)

// Check is one entry of checks. Package checks knows what its keys mean.
type Check struct {
	// Fields is an object.
	Fields jsonval.Value
	// Turn is the reply that it is about, from 1, or 0 for the case as a whole.
	Turn int
	// Command is set for a program.
	Command *Command
	Pos     Pos
}

// MaxChecks limits one list of checks.
const MaxChecks = 1000

func (d *document) checks(t *Task, node *yaml.Node, turn int) (checks []Check) {
	list := asList(node)
	if len(list) > MaxChecks {
		d.fail(node, "these checks are more than the limit of 1,000\nsplit the case")
		return nil
	}
	for _, item := range list {
		item = follow(item)
		check := Check{Turn: turn, Pos: d.pos(item)}
		switch {
		case item.Kind == yaml.MappingNode:
			check.Fields = d.value(item, 0)
		case item.Kind == yaml.ScalarNode && !isNull(item): // a kind that needs no value
			check.Fields = jsonval.Of(map[string]any{item.Value: nil})
		default:
			d.fail(item, "a check must be a kind and its value, not %s\nwrite, for example: - contains: refund", describe(item))
		}
		if check.Fields.Get("cmd") != nil {
			check.Command = d.checkCommand(t, item)
		}
		checks = append(checks, check)
	}
	t.HasChecks = t.HasChecks || len(checks) > 0
	return checks
}

// checkCommand notes each different command once, as many cases may name it.
func (d *document) checkCommand(t *Task, node *yaml.Node) *Command {
	fields := map[string]*yaml.Node{}
	for _, e := range d.entries(node, "a check") {
		fields[e.key.Value] = e.value
	}
	command := d.command(node, fields, judgeDefaults)
	if !d.commands[command.line] {
		d.commands[command.line] = true
		t.checkCommands = append(t.checkCommands, &command)
	}
	return &command
}

// vetForChecks refuses the settings that would have a task's checks count for nothing, or the wrong way round.
func (d *document) vetForChecks(t *Task, f map[string]*yaml.Node, ofUnknownKeys Problems) {
	d.warnings = slices.DeleteFunc(d.warnings, func(warning Problem) bool { return slices.Contains(ofUnknownKeys, warning) })
	d.strictFields(d.root, TaskFile, slices.Concat(TaskKeys, anchorKeys(d.root))...)
	if t.Judge != nil {
		d.fail(f["judge"], "a task has a judge or checks, and not both\nmake the judge one of the checks, as in: checks: [cmd: python3 judge.py]")
	}
	if t.Direction == report.LowerIsBetter {
		d.fail(f["direction"], "a case that passes its checks scores 1, so higher is better\nremove direction")
	}
}

// anchorKeys are those that hold something for aliases to name.
func anchorKeys(mapping *yaml.Node) (keys []string) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if HasAnchor(pair[1]) {
			keys = append(keys, pair[0].Value)
		}
	}
	return keys
}
