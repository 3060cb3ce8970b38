package judges

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/base/words"
	"trapstreet/internal/config"
	"trapstreet/internal/provider/llm"
	"trapstreet/internal/stats"
)

const mostCriteria = 50

// criteria are a rubric's named parts. The model reads the rubric as it is written, so only names and weights are needed here.
type criteria []criterion

type criterion struct {
	name   string
	weight float64
}

// readCriteria returns none for a rubric that is not YAML or JSON, or whose criteria have no names.
func readCriteria(file, text string) (list criteria, err error) {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))) || !strings.Contains(strings.ToLower(text), "criteria") {
		return nil, nil
	}
	root, err := config.ParseYAML(file, []byte(text))
	if err != nil {
		return nil, err
	}
	at := func(node *yaml.Node) config.Pos { return config.Pos{File: file, Line: node.Line, Column: node.Column} }
	parts := member(root, "criteria")
	percentages := 0
	if parts != nil && parts.Kind != yaml.ScalarNode && len(parts.Content) == 0 {
		return nil, at(parts).Problem("criteria is empty\nadd some, such as: tone: {weight: 2, description: Polite}")
	}
	for name, node := range namedParts(parts) {
		c := criterion{strings.TrimSpace(name), 1}
		weight, typo := weightOf(node)
		switch {
		case typo != nil:
			return nil, at(typo).Problem("%q is not read as the criterion's weight\nwrite weight", typo.Value)
		case weight != nil:
			digits, isPercentage := strings.CutSuffix(weight.Value, "%")
			c.weight, err = strconv.ParseFloat(digits, 64)
			if err != nil || !(c.weight >= 0 && c.weight < 1e9) {
				return nil, at(weight).Problem("a weight must be a number, 0 or more, not %.40q", weight.Value)
			}
			if isPercentage {
				percentages++
			}
		case c.name == "" && len(list) == 0:
			return nil, nil
		}
		switch {
		case c.name == "":
			return nil, at(node).Problem("this criterion has no name\nadd one, such as: name: tone")
		case slices.Contains(list.names(), c.name):
			return nil, at(node).Problem("two criteria are named %q\nrename one", c.name)
		case len(list) == mostCriteria:
			return nil, at(node).Problem("there are more than the limit of 50 criteria\nleave some out")
		}
		list = append(list, c)
	}
	if percentages > 0 && percentages < len(list) {
		return nil, at(parts).Problem("only some weights are percentages\ngive every criterion one, or none")
	}
	if list != nil && !slices.ContainsFunc(list, func(c criterion) bool { return c.weight > 0 }) {
		return nil, at(root).Problem("every weight is 0\ngive at least one criterion a weight")
	}
	return list, nil
}

// weightOf returns a criterion's weight, which may be all that it has. Without one, it returns any key that was probably meant as that.
func weightOf(node *yaml.Node) (weight, typo *yaml.Node) {
	if _, err := strconv.ParseFloat(strings.TrimSuffix(node.Value, "%"), 64); err == nil {
		return node, nil
	}
	weight = member(node, "weight")
	if weight != nil {
		return weight, nil
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if words.Nearest(strings.ToLower(node.Content[i].Value), []string{"weight", "points"}) != "" || node.Content[i].Value == "points" {
			return nil, node.Content[i]
		}
	}
	return nil, nil
}

// member returns the value of a mapping's key, in any letter case, or nil.
func member(node *yaml.Node, key string) *yaml.Node {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if strings.EqualFold(node.Content[i].Value, key) {
			return cmp.Or(node.Content[i+1].Alias, node.Content[i+1])
		}
	}
	return nil
}

// namedParts yields a mapping's values with their keys, or a list's items with any names that they have.
func namedParts(node *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; node != nil && i < len(node.Content); i++ {
			name := cmp.Or(member(node.Content[i], "name"), &yaml.Node{})
			if node.Kind == yaml.MappingNode {
				name, i = node.Content[i], i+1
			}
			if !yield(name.Value, cmp.Or(node.Content[i].Alias, node.Content[i])) {
				return
			}
		}
	}
}

func (list criteria) names() (names []string) {
	for _, c := range list {
		names = append(names, c.name)
	}
	return names
}

// object has a member for each criterion, in their order.
func (list criteria) object(value func(name string) string) string {
	var members []string
	for _, c := range list {
		members = append(members, string(jsonval.Of(c.name))+":"+value(c.name))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// scores writes the given ones. An answer that never reached the model has 0 for all.
func (list criteria) scores(given map[string]float64) jsonval.Value {
	if list == nil {
		return nil
	}
	return jsonval.Value(list.object(func(name string) string { return string(jsonval.Of(given[name])) }))
}

func (list criteria) replyForm() string {
	return `{"reason": "one sentence for each criterion", "scores": ` + list.object(func(string) string { return " a number from 0 to 1" }) + "}"
}

func (list criteria) schema() jsonval.Value {
	return fmt.Appendf(nil, `{"type":"object","properties":{"reason":{"type":"string"},`+
		`"scores":{"type":"object","properties":%s,"required":%s,"additionalProperties":false}},"required":["reason","scores"],"additionalProperties":false}`,
		list.object(func(string) string { return `{"type":"number"}` }), jsonval.Of(list.names()))
}

// readScore takes the weighted mean. Like that for one score, it refuses a reply with two gradings.
func (list criteria) readScore(reply string, v *Metrics) error {
	gradings := map[string]bool{}
	for _, object := range jsonObjectsIn(llm.WithoutReasoning(reply)) {
		grading, _ := jsonval.Clean([]byte(object), jsonval.MaxDepth)
		if grading.Get("scores") == nil {
			continue
		}
		given, sum, weights := map[string]float64{}, 0.0, 0.0
		for _, c := range list {
			score, err := strconv.ParseFloat(grading.Get("scores").Get(c.name).Text(), 64)
			if err != nil || !stats.InUnitRange([]float64{score}) {
				return fmt.Errorf("the model gave %s no score from 0 to 1; it said: %s", c.name, indented(reply))
			}
			given[c.name] = score
			sum += score * c.weight
			weights += c.weight
		}
		v.Score = math.Round(sum/weights*1e12) / 1e12
		v.Scores = list.scores(given)
		v.Reason = cmp.Or(words.Short(grading.Get("reason").TextOrEmpty(), longestShown), noReason)
		gradings[string(v.Scores)] = true
	}
	if len(gradings) != 1 {
		return errors.New("the model did not give one set of scores; it said: " + indented(reply))
	}
	return nil
}
