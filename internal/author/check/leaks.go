package check

import (
	"slices"
	"strings"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/config"
	"trapstreet/internal/task"
)

const longestAnswer = 1 << 20

// checkFiles finds what is wrong without running anything.
func (c *Checked) checkFiles(t *task.Task, cases []task.Case, areTests bool) {
	if unlisted := task.UnlistedFolders(t); len(unlisted) > 0 {
		c.add(Warning, "unlisted-folder", unlisted, "no case lists these folders of "+t.Inputs,
			"list them under cases, or remove them")
	}
	c.checkSharedInputs(cases)
	var repeated, contradictory, linked, copied, named []string
	first := map[string]task.Case{}
	expectedRoot := paths.Resolved(t.ExpectedDir())
	for _, each := range cases {
		if len(each.Inputs.Files) > 0 {
			hash := each.Inputs.Hash()
			if twin, seen := first[hash]; !seen {
				first[hash] = each
			} else if areTests || t.HasChecks || answerHash(twin) == answerHash(each) { // other tests are no other answer
				repeated = append(repeated, twin.ID+" = "+each.ID)
			} else {
				contradictory = append(contradictory, twin.ID+" = "+each.ID)
			}
		}
		switch {
		case linksInto(each, expectedRoot):
			linked = append(linked, each.ID)
		case holdsCopy(each):
			copied = append(copied, each.ID)
		}
		if idTells(each) {
			named = append(named, each.ID)
		}
	}
	report := func(severity, code string, ids []string, message, remedy string) {
		if len(ids) > 0 {
			c.add(severity, code, ids, message, remedy)
		}
	}
	report(Warning, "identical-inputs", repeated,
		"cases have identical inputs, so they count twice and narrow the interval falsely",
		"keep one of each, and use --repeat for repeats")
	report(Error, "identical-inputs", contradictory, "cases have identical inputs but different answers",
		"correct or remove one of each pair")
	report(Error, "answer-linked", linked, "the expected files can be reached from the inputs",
		"remove the link, or move the answers out of the inputs")
	// One answer that happens to equal its question or its id is chance; many are a pattern.
	report(byShare(len(copied), len(cases)), "answer-copied", copied, "an input is a copy of an expected file",
		"remove the copy from the inputs")
	report(byShare(len(named), len(cases)), "answer-in-id", named,
		"the case's id, which a solution sees in its paths, holds the answer", "use ids that say nothing, such as case_0001")
}

// answerHash leaves out an imported row's other columns, which differ also between twins.
func answerHash(c task.Case) string {
	return c.Expected.HashBy(func(file filehash.File) string {
		if file.Name == config.RowFile {
			return ""
		}
		return c.Expected.HashOf(file.Name)
	})
}

func byShare(count, of int) string {
	if 2*count > of {
		return Error
	}
	return Warning
}

func linksInto(c task.Case, expectedRoot string) bool {
	return c.Inputs.Dir != "" && slices.ContainsFunc(c.Inputs.Files, func(file filehash.File) bool {
		return paths.Within(expectedRoot, paths.Resolved(c.Inputs.Path(file.Name)))
	})
}

func holdsCopy(c task.Case) bool {
	for _, expected := range c.Expected.Files {
		for _, input := range c.Inputs.Files {
			if input.Size == expected.Size && input.Size > 0 &&
				c.Inputs.HashOf(input.Name) == c.Expected.HashOf(expected.Name) {
				return true
			}
		}
	}
	return false
}

func idTells(c task.Case) bool {
	answer := spaced(likelyAnswer(c))
	return answer != " " && strings.Contains(spaced(c.ID), answer)
}
