package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"trapstreet/internal/base/jsonval"
	"trapstreet/internal/config"
	"trapstreet/internal/env/proc"
	"trapstreet/internal/report"
	"trapstreet/internal/score/judges"
	"trapstreet/internal/workspace"
)

// Limits on what a step may print.
const (
	DefaultMaxOutput = 1 << 30
	maxJudgeOutput   = 16 << 20
	maxGraderOutput  = 64 << 20
)

// Scorer runs a task's judge and grader.
type Scorer struct {
	// BuiltIn is the judge, when it is tp judge.
	BuiltIn *judges.Judge

	task          *config.Task
	judge, grader *program

	hooksLock sync.Mutex
	hooks     string
}

// Verdict is how a judge or grader ended, and what it printed.
type Verdict struct {
	workspace.Meta
	StdoutBytes int64
	Metrics     jsonval.Value
}

// NewScorer finds the task's programs. Close it when done.
func NewScorer(task *config.Task, env Environ) (*Scorer, config.Problems) {
	s := &Scorer{task: task}
	var ofJudge, ofGrader config.Problems
	if task.Judge != nil {
		s.judge, ofJudge = findProgram(*task.Judge, task.Dir, env)
	}
	if task.Judge != nil && judges.IsBuiltIn(task.Judge.Args) {
		var err error
		if s.BuiltIn, err = judges.Parse(task.Judge.Args[2:]); err != nil {
			ofJudge = append(ofJudge, task.Judge.Pos.Problem("%v", err))
		}
	}
	if task.Grader != nil {
		s.grader, ofGrader = findProgram(*task.Grader, task.Dir, env)
	}
	return s, slices.Concat(ofJudge, ofGrader)
}

// Close removes the scorer's temporary files.
func (s *Scorer) Close() { _ = os.RemoveAll(s.hooks) }

// Judge scores the answer that a run holds for a case. As with proc, an error means that the
// judge did not get its turn.
func (s *Scorer) Judge(ctx context.Context, procs *proc.Supervisor, run workspace.RunDir, c Case) (Verdict, error) {
	answer, step := run.Solution(c.ID), run.Judge(c.ID)
	if err := os.Mkdir(string(step), 0o777); err != nil && !errors.Is(err, os.ErrExist) {
		return Verdict{}, err
	}
	manifest := judgeManifest(c.inputsDir(s.task), c.Expected.Dir, answer)
	if s.BuiltIn != nil {
		return s.judgeInProcess(ctx, manifest, step)
	}
	env := append(s.judge.env, s.judge.ManifestVar+"="+string(jsonval.Of(manifest)))
	switch files := payload(c, answer); {
	case s.judge.ManifestVar == payloadVar:
	case fitsInVariable(payloadVar, files):
		env = append(env, payloadVar+"="+string(files))
	default:
		path := string(step) + "/payload.json"
		defer os.Remove(path)
		err := os.WriteFile(path, files, 0o666)
		if err == nil {
			env, err = s.withHooks(env, map[string]string{payloadVar: path})
		}
		if err != nil {
			return Verdict{}, err
		}
	}
	return s.run(ctx, procs, s.judge, env, step, maxJudgeOutput)
}

// Grade sums up a run from its cases_results list.
func (s *Scorer) Grade(ctx context.Context, procs *proc.Supervisor, run workspace.RunDir, list jsonval.Value) (Verdict, error) {
	step, path := run.Grader(), run.StatePath("cases_results.json")
	defer os.Remove(path)
	err := errors.Join(os.MkdirAll(string(step), 0o777), os.MkdirAll(run.StatePath(""), 0o777), os.WriteFile(path, list, 0o666))
	if err != nil {
		return Verdict{}, err
	}
	env := s.grader.env.With(manifestFileVar, path)
	if name := s.grader.ManifestVar; s.passesWhole(list) {
		env = env.With(name, string(list)).With(payloadVar, string(list))
	} else if env, err = s.withHooks(env, map[string]string{name: path, payloadVar: path}); err != nil {
		return Verdict{}, err
	}
	return s.run(ctx, procs, s.grader, env, step, maxGraderOutput)
}

func (s *Scorer) passesWhole(list jsonval.Value) bool {
	return fitsInVariable(s.grader.ManifestVar, list) && fitsInVariable(payloadVar, list)
}

func (s *Scorer) run(
	ctx context.Context, procs *proc.Supervisor, p *program, env Environ, step workspace.Step, maxStdout int64,
) (Verdict, error) {
	result, err := procs.Run(ctx, proc.Spec{
		Path: p.path, Args: p.Args, Dir: p.dir, Env: env, Timeout: p.Timeout,
		Stdout: step.Stdout(), Stderr: step.Stderr(), MaxStdout: maxStdout, MaxStderr: DefaultMaxOutput,
	})
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Meta: metaOf(result), StdoutBytes: result.StdoutBytes}
	if verdict.ExitCode == 0 {
		verdict.Metrics, err = readMetrics(step)
		if _, notJSON := errors.AsType[*jsonval.SyntaxError](err); notJSON {
			verdict.ExitCode, err = report.ExitNotJSON, nil
		}
	}
	return verdict, err
}

func metaOf(result proc.Result) workspace.Meta {
	return workspace.Meta{ExitCode: result.ExitCode, Duration: float64(result.Duration.Microseconds()) / 1e6}
}

func readMetrics(step workspace.Step) (jsonval.Value, error) {
	text, err := os.ReadFile(step.Stdout())
	if err != nil {
		return nil, err
	}
	return jsonval.Clean(text, jsonval.MaxDepth)
}

// ExplainFailure says why a judge or grader gave no result, from what it left in its folder.
func ExplainFailure(step workspace.Step, exitCode int) string {
	how := report.DescribeJudgeExit(exitCode)
	if exitCode != report.ExitNotJSON {
		if line := workspace.LastLine(step.Stderr()); line != "" {
			return fmt.Sprintf("%s: %.300s", how, line)
		}
		return how
	}
	text, _ := os.ReadFile(step.Stdout())
	_, err := jsonval.Clean(text, jsonval.MaxDepth)
	syntax, isSyntax := errors.AsType[*jsonval.SyntaxError](err)
	switch {
	case !isSyntax || strings.TrimSpace(string(text)) == "":
		return `printed nothing` + "\n" + `it must print one JSON value, such as {"score": 1}`
	case errors.Is(err, jsonval.ErrTooDeep):
		return how + ": " + jsonval.ErrTooDeep.Error() + "\nprint flatter metrics"
	}
	line := strings.SplitN(string(text), "\n", syntax.Line+1)[syntax.Line-1]
	return fmt.Sprintf("%s; line %d of its stdout is: %.200s\nlogs belong on stderr", how, syntax.Line, strings.TrimSpace(line))
}
