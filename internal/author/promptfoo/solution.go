package promptfoo

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"trapstreet/internal/author"
	"trapstreet/internal/config"
)

// writeSolution writes none where no provider or no prompt can be carried.
func (im *importer) writeSolution(top item, dir string) {
	var providers, prompts object
	for _, each := range im.prompts(top.get("prompts")) {
		label := unlike(each.label, &im.Prompts)
		prompts = prompts.with(label, shellquote.Join(each.flag))
	}
	listed := im.providersIn(cmp.Or(top.get("providers"), top.get("targets")))
	im.parsesOutput = len(listed) > 0
	for _, p := range listed {
		args, err := im.shapeFor(p)
		if err != nil {
			im.leave(p.id, "this provider is not carried: %v", err)
			continue
		}
		im.parsesOutput = im.parsesOutput && p.givesObjects()
		providers = providers.with(unlike(cmp.Or(p.label, p.id.text()), &im.Providers), joined(args))
	}
	if providers == nil || prompts == nil {
		im.leave(top, "no solution is written, as that needs a provider and a prompt")
		im.err = cmp.Or(im.err, os.RemoveAll(filepath.Join(im.aside, solutionFolder)))
		return
	}
	im.SolutionDir = filepath.Join(dir, solutionFolder)
	cmd := "tp shape ${{ provider }} " + prompts[0].value.(string)
	matrix := object{{"provider", providers}}
	if len(prompts) > 1 {
		cmd = "tp shape ${{ provider }} ${{ prompt }}"
		matrix = matrix.with("prompt", prompts)
	}
	alias := author.FolderName(dir)
	file := object{{"name", alias}, {"cmd", cmd}, {"matrix", matrix}, {"tasks", object{{alias, object{{"source", "../" + im.taskFolder}}}}}}
	im.write(solutionFolder, config.SolutionFile, file.yaml())
}

// joined is shellquote.Join with quotes in place of backslashes, which read badly in JSON.
func joined(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if shellquote.Join(arg) != arg {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// unlike adds a label to those that are taken, with a number if need be.
func unlike(label string, taken *[]string) string {
	free := label
	for number := 2; slices.Contains(*taken, free); number++ {
		free = fmt.Sprintf("%s #%d", label, number)
	}
	*taken = append(*taken, free)
	return free
}
