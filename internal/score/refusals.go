package score

import (
	"path/filepath"
	"slices"
	"strings"

	"trapstreet/internal/config"
	"trapstreet/internal/env"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/task"
	"trapstreet/internal/workspace"
)

// misplaced finds a built-in program in a role that it cannot play, which would otherwise fail only once the answers were paid for.
func misplaced(t *task.Task) (problems config.Problems) {
	for _, command := range t.Commands() {
		switch {
		case len(command.Args) > 1 && slices.Equal(command.Args[:2], []string{"tp", "shape"}):
			problems = append(problems, command.Pos.Problem("tp shape answers cases, and scores none\nit belongs in a trap.yaml; a judge can be tp judge"))
		case command == t.Grader && judges.IsBuiltIn(command.Args):
			problems = append(problems, command.Pos.Problem("tp judge scores one case, and cannot grade a run\nput it under judge; with no grader, the score is the mean"))
		}
	}
	return problems
}

// payloadVar is where first-generation judges and graders looked. One that finds nothing there may score every answer 0.
const payloadVar = "TRAPTASK_PAYLOAD"

// outdated finds a program that reads only that variable: by its own code, or else by the code beside that.
func outdated(t *task.Task) (problems config.Problems) {
	for _, command := range t.Commands() {
		files := command.NamedFiles(t.Dir)
		code := strings.Join(command.Args, " ") + codeOf(files)
		if !strings.Contains(code, payloadVar) && !strings.Contains(code, config.TaskManifestVar) && len(files) > 0 {
			beside, _ := filepath.Glob(filepath.Join(filepath.Dir(files[0]), "*"+filepath.Ext(files[0])))
			code = codeOf(beside)
		}
		if strings.Contains(code, payloadVar) && !strings.Contains(code, command.ManifestVar) && !strings.Contains(code, env.ManifestFileVar) {
			problems = append(problems, command.Pos.Problem("this first-generation program reads %s, which tp no longer sets\n"+
				"have it read %s: a judge finds inputs_dir, expected_dir, outputs_dir and run.stdout there, and a grader its list", payloadVar, command.ManifestVar))
		}
	}
	return problems
}

func codeOf(files []string) string {
	var code strings.Builder
	for _, file := range files {
		if config.IsCode(file) {
			code.WriteString(workspace.Head(file, 1<<20).Text)
		}
	}
	return code.String()
}
