package config

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"trapstreet/internal/base/lazyregexp"

	"go.yaml.in/yaml/v4"
)

// text returns a scalar as it was typed, and "" for one that is absent.
func (d *document) text(node *yaml.Node, key string) string {
	node = follow(node)
	if isNull(node) {
		return ""
	}
	if node.Kind != yaml.ScalarNode {
		d.fail(node, "%s must be text, not %s\nwrite it as one line, in quotes if need be", key, describe(node))
	}
	return node.Value
}

func (d *document) texts(node *yaml.Node, key string) []string {
	list, known := d.lists[node]
	if known {
		return list
	}
	for _, item := range asList(node) {
		if text := d.text(item, key); text != "" {
			list = append(list, text)
		}
	}
	if len(list) > 4 {
		d.lists[node] = slices.Clip(list)
	}
	return list
}

func (d *document) boolean(node *yaml.Node, key string) bool {
	switch strings.ToLower(d.text(node, key)) {
	case "true", "yes", "on", "y", "t", "1":
		return true
	case "false", "no", "off", "n", "f", "0", "":
	default:
		d.fail(node, "%s must be true or false, not %s", key, describe(node))
	}
	return false
}

func (d *document) jobs(node *yaml.Node) int {
	text := d.text(node, "jobs")
	jobs, err := ParseJobs(text)
	if err != nil && text != "" {
		d.fail(node, "jobs must be a whole number, 1 or more, or auto, not %s", describe(node))
	}
	return jobs
}

func (d *document) timeout(node *yaml.Node, fallback time.Duration) time.Duration {
	text := d.text(node, "timeout")
	if text == "" {
		return fallback
	}
	timeout, err := ParseTimeout(text)
	if err != nil {
		d.fail(node, "timeout %s %v", describe(node), err)
	}
	return timeout
}

var variableName = lazyregexp.New(`^[^=\s\x00]+$`)

// IsVariableName reports whether a process can be given a variable of this name.
func IsVariableName(name string) bool { return variableName.MatchString(name) }

func (d *document) variable(node *yaml.Node, fallback string) string {
	name := d.text(node, "manifest_envvar")
	if name == "" {
		return fallback
	}
	if !variableName.MatchString(name) {
		d.fail(node, "manifest_envvar %s cannot name a variable\nuse letters, digits and _", describe(node))
	}
	return name
}

// LongestTimeout stands for any longer one, which would overflow.
const LongestTimeout = 100 * 365 * 24 * time.Hour

// ParseTimeout reads seconds ("90", "1.5") or a duration with units ("10m", "1h30m").
func ParseTimeout(text string) (time.Duration, error) {
	text = strings.NewReplacer(" ", "", "_", "").Replace(strings.ToLower(text))
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil {
		var duration time.Duration
		duration, err = time.ParseDuration(text)
		seconds = duration.Seconds()
	}
	switch {
	case err != nil || math.IsNaN(seconds):
		return 0, errors.New("is not a length of time\nwrite seconds, such as 90 or 1.5, or add a unit, such as 10m")
	case seconds <= 0:
		return 0, errors.New("must be more than zero\nfor a long limit write, for example, 24h")
	}
	return time.Duration(max(math.Round(min(seconds, LongestTimeout.Seconds())*1e9), 1)), nil
}
