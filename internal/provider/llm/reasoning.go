package llm

import (
	"encoding/json"
	"strings"

	"trapstreet/internal/base/lazyregexp"
)

const thoughts = `(?:\w+:)?(?:think|(?:thinking|thoughts?|reasoning)(?:[_-]process)?|reflection|analysis|inner[_-]monologue|scratch_?pad)`

// The marks that models put around their reasoning.
var (
	reasoningStart = lazyregexp.New(`(?i)<` + thoughts + `(?: [^<>\n]{0,80}[^/<>\n])?>|<details type="reasoning"[^<>]*>|\[think\]|◁think▷|` +
		`<\|(?:begin_of_thought|start_thinking|think|thinking)\|>|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>|<\|channel>thought`)
	reasoningEnd = lazyregexp.New(`(?i)</` + thoughts + ` *>|(?m:^\.\.\.done thinking\.)|\[BEGIN FINAL RESPONSE\]|\[/think\]|◁/think▷|` +
		`<\|(?:end_of_thought|end_thinking|/think|/thinking|end_think)\|>|<\|channel\|>final<\|message\|>|<channel\|>|(?-i:assistantfinal)`)
	// bareAnalysis is how a channel of reasoning begins once a server has dropped its special tokens.
	bareAnalysis = lazyregexp.New(`^analysis[A-Z]`)
	mentioned    = lazyregexp.New(`^ (?:tags?|blocks?|sections?|tokens?|and|or)\b`)
	// answerMarks are what the same models put around the rest.
	answerMarks = strings.NewReplacer("<|begin_of_solution|>", "", "<|end_of_solution|>", "",
		"<|START_RESPONSE|>", "", "<|END_RESPONSE|>", "", "<|return|>", "", "[END FINAL RESPONSE]", "", "<think />", "", "<think/>", "")
)

// OpensReasoning reports whether a text has a mark that starts it.
func OpensReasoning(text string) bool { return reasoningStart.MatchString(text) }

// NamesReasoning reports whether a task's own text has such a mark, and so is about them.
func NamesReasoning(text string) bool {
	return reasoningStart.MatchString(text) || reasoningEnd.MatchString(text)
}

// WithoutReasoning removes a model's reasoning blocks. One that was cut off runs to the end. One whose
// start was in the prompt, as some models have it, runs from the beginning.
func WithoutReasoning(text string) string {
	if bareAnalysis.MatchString(text) && !strings.Contains(text, "assistantfinal") {
		return ""
	}
	mayHaveMarks := strings.ContainsAny(text, "<[◁") || strings.Contains(text, "...done thinking.") || strings.Contains(text, "assistantfinal")
	if !mayHaveMarks || json.Valid([]byte(text)) {
		return text
	}
	var kept strings.Builder
	for inFence, quoted := false, false; ; {
		start := reasoningStart.FindStringIndex(text)
		upTo := len(text)
		if start != nil {
			upTo = start[0]
		}
		if ends := reasoningEnd.FindAllStringSubmatchIndex(text[:upTo], -1); ends != nil && !quoted {
			if end := ends[len(ends)-1]; !isQuoted(text, end[0]) || strings.IndexAny(text[end[1]:], "`'\"") != 0 {
				kept.Reset()
				text = text[end[1]:]
				continue
			}
		}
		if start == nil {
			return answerMarks.Replace(kept.String() + text)
		}
		before := text[:start[0]]
		mark := text[start[0]:start[1]]
		rest := text[start[1]:]
		kept.WriteString(before)
		inFence = inFence != (strings.Count(before, "```")%2 == 1)
		inASentence := strings.HasSuffix(before, " ") && mentioned.MatchString(rest[:min(len(rest), 20)])
		quoted = inFence || isQuoted(text, start[0]) || inASentence
		if quoted {
			kept.WriteString(mark)
			text = rest
		} else {
			text = afterBlock(mark, rest)
		}
	}
}

// isQuoted recognises a mark that code or prose only mentions.
func isQuoted(text string, at int) bool {
	return at > 0 && strings.ContainsRune("`'\"", rune(text[at-1])) && !strings.HasSuffix(text[:at], "```")
}

// afterBlock returns what follows the block that a mark opened. A tag is closed by its own name, as blocks may nest.
func afterBlock(mark, rest string) string {
	if strings.HasPrefix(mark, "<details") {
		_, after, _ := strings.Cut(rest, "</details>")
		return after
	}
	name, _, _ := strings.Cut(strings.Trim(strings.ToLower(mark), "<>"), " ")
	isTag := mark[0] == '<' && mark[1] != '|'
	afterOther := ""
	for first := true; ; first = false {
		end := reasoningEnd.FindStringIndex(rest)
		if end == nil {
			return afterOther
		}
		closes := !isTag || strings.EqualFold(strings.Trim(rest[end[0]:end[1]], "</ >"), name)
		rest = rest[end[1]:]
		if closes {
			return rest
		}
		if first && !reasoningStart.MatchString(rest) {
			afterOther = rest
		}
	}
}
