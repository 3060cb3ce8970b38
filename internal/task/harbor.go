package task

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"trapstreet/internal/base/textfile"
	"trapstreet/internal/config"
)

// The files of a case in Harbor's format, which brings its own environment and verifier.
const (
	harborFile      = "task.toml"
	instructionFile = "instruction.md"
	// maxHarborBytes limits a task.toml.
	maxHarborBytes = 1 << 20
)

// harborInputs are the entries of such a case's folder that decide what a solution is given.
var harborInputs = []string{instructionFile, harborFile, "environment"}

// harbor is a task.toml, with its defaults filled in.
type harbor struct {
	Environment
	Verifier    Verifier
	Name        string
	Description string
	Tags        []string
}

// parseHarbor reads the task.toml of the case in a folder. Has reports whether that folder has a file or a folder.
func parseHarbor(dir string, raw []byte, has func(name string) bool) *harbor {
	h := &harbor{Environment: Environment{Dir: dir}}
	here := config.Pos{File: path.Join(dir, harborFile)}
	top := table{problem: new(error)}
	text, err := textfile.Decode(raw)
	if err == nil {
		err = toml.Unmarshal(text, &top.values)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		here.Line, here.Column = syntax.Position()
	}
	if err != nil {
		h.Problem = new(here.Problem("not valid TOML: %s", tomlFault(err, string(text), here)))
		return h
	}
	h.describe(top)
	h.readPhases(top, has)
	h.readArtifacts(top)
	for key, what := range map[string]string{"steps": "several steps", "agents": "several agents"} {
		h.lacks(top.isFilled(key), what)
	}
	slices.Sort(h.Unsupported)
	h.Unsupported = slices.Compact(h.Unsupported)
	if *top.problem != nil {
		h.Problem = new(here.Problem("%v", *top.problem))
	} else if missing := h.missing(has); missing != "" && len(h.Unsupported) == 0 {
		h.Problem = new(config.Pos{File: dir}.Problem("this case has no %s\nadd it", missing))
	}
	return h
}

func (h *harbor) lacks(needed bool, what string) {
	if needed {
		h.Unsupported = append(h.Unsupported, what)
	}
}

func (h *harbor) missing(has func(string) bool) string {
	switch {
	case !has(instructionFile):
		return instructionFile
	case h.Container.Image == "" && h.Container.Context == "":
		return "environment/Dockerfile, and no docker_image under [environment]"
	case (h.Verifier.Separate == nil || !h.Verifier.Separate.HasTests) && !has("tests/test.sh"):
		return "tests/test.sh"
	default:
		return ""
	}
}

// describe takes what it can, as the metadata is free in form.
func (h *harbor) describe(top table) {
	about, _ := top.values["task"].(map[string]any)
	metadata, _ := top.values["metadata"].(map[string]any)
	h.Name, _ = about["name"].(string)
	h.Description, _ = about["description"].(string)
	for _, value := range []any{metadata["category"], metadata["difficulty"], metadata["tags"], about["keywords"]} {
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		for _, item := range list[:min(len(list), 100)] {
			if tag, _ := item.(string); tag != "" && len(tag) <= 100 && !slices.Contains(h.Tags, tag) {
				h.Tags = append(h.Tags, tag)
			}
		}
	}
}

func (h *harbor) readPhases(top table, has func(string) bool) {
	agent := top.table("agent")
	verifier := top.table("verifier")
	environment := top.table("environment")
	h.Agent = Phase{Timeout: agent.seconds("timeout_sec", 0), User: agent.text("user")}
	h.Verifier.Phase = Phase{Timeout: verifier.seconds("timeout_sec", 600), User: verifier.text("user"), Env: verifier.variables("env")}
	h.ReferenceVars = top.table("solution").variables("env")
	h.Container = h.container(environment, "environment", has)
	if h.Container.Image != "" && !has("environment/Dockerfile") && has("environment") {
		h.Container.Upload = "environment"
	}
	own := verifier.table("environment")
	switch mode := verifier.choice("environment_mode", "shared", "separate"); {
	case mode == "shared" && own.values != nil:
		verifier.fail("environment_mode", `"separate", as there is a [verifier.environment]`)
	case mode == "separate", own.values != nil:
		h.Verifier.Separate = h.separate(own, has)
	}
	verifiesOnline := h.network(verifier, cmp.Or(h.Verifier.Separate, &h.Container).Network)
	h.Container.Network = h.network(agent, h.Container.Network)
	if h.Verifier.Separate != nil {
		h.Verifier.Separate.Network = verifiesOnline
	}
	h.lacks(h.Verifier.Separate == nil && verifiesOnline != h.Container.Network, "a network that changes between the agent and a shared verifier")
}

// separate takes the verifier's own image, else its Dockerfile, else the agent's image.
func (h *harbor) separate(own table, has func(string) bool) *Container {
	c := h.Container
	built := h.container(own, "tests", has)
	if own.values != nil {
		c = built
	}
	c.HasTests = built.Image != "" || built.Context != ""
	if c.HasTests {
		c.Image, c.Context, c.Upload = built.Image, built.Context, ""
	} else {
		c.Image = h.Container.Image
		c.Context = h.Container.Context
		c.Upload = h.Container.Upload
	}
	return &c
}

func (h *harbor) container(t table, folder string, has func(string) bool) Container {
	c := Container{
		Image: t.text("docker_image"), BuildTimeout: t.seconds("build_timeout_sec", 600), CPUs: t.number("cpus", 0),
		MemoryMB: t.megabytes("memory"), StorageMB: t.megabytes("storage"), Workdir: t.text("workdir"), Env: t.variables("env"),
		Network: h.network(t, t.boolean("allow_internet", true)),
	}
	if has(folder + "/Dockerfile") {
		c.Context = folder
	}
	if check := t.table("healthcheck"); check.values != nil {
		c.Healthcheck = &Healthcheck{
			Command: check.required("command"), Interval: check.seconds("interval_sec", 5), Timeout: check.seconds("timeout_sec", 30),
			StartPeriod: check.seconds("start_period_sec", 0), StartInterval: check.seconds("start_interval_sec", 5), Retries: int(check.number("retries", 3)),
		}
	}
	h.lacks(has(folder+"/docker-compose.yaml") || has(folder+"/docker-compose.yml"), "Docker Compose")
	h.lacks(t.number("gpus", 0) > 0 || t.isFilled("tpu"), "GPUs")
	h.lacks(t.isFilled("mcp_servers"), "MCP servers")
	h.lacks(t.isFilled("skills_dir"), "skills from the image")
	h.lacks(t.choice("os", "linux", "windows") == "windows", "Windows")
	return c
}

func (h *harbor) network(t table, otherwise bool) bool {
	mode := t.choice("network_mode", "public", "no-network", "allowlist")
	h.lacks(mode == "allowlist" || t.isFilled("allowed_hosts"), "a list of allowed hosts")
	return mode == "public" || mode == "" && otherwise
}

func (h *harbor) readArtifacts(top table) {
	ofService := func(t table) { h.lacks(!slices.Contains([]string{"", "main"}, t.text("service")), "Docker Compose") }
	for _, t := range top.table("verifier").tables("collect", "command") {
		ofService(t)
		h.Collect = append(h.Collect, Hook{t.required("command"), t.text("user"), t.seconds("timeout_sec", 60)})
	}
	for _, t := range top.tables("artifacts", "source") {
		ofService(t)
		a := Artifact{Source: t.required("source"), Destination: t.text("destination")}
		a.Destination = path.Clean(strings.TrimLeft(cmp.Or(a.Destination, a.Source), "/"))
		if config.LeadsUp(a.Source) || config.LeadsUp(a.Destination) || a.Destination == "." {
			t.fail("source", "a path below the root, without .., as must its destination")
		}
		if slices.ContainsFunc(h.Artifacts, func(other Artifact) bool {
			return other.Destination == a.Destination && path.Clean(other.Source) != path.Clean(a.Source)
		}) {
			t.fail("destination", "another than that of an earlier artifact")
		}
		for _, pattern := range t.tables("exclude", "pattern") {
			a.Exclude = append(a.Exclude, pattern.text("pattern"))
		}
		h.Artifacts = append(h.Artifacts, a)
	}
}

// tomlFault names a character outside ASCII itself, as the library would name its first byte.
func tomlFault(err error, text string, at config.Pos) string {
	var found rune
	if lines := strings.Split(text, "\n"); at.Line > 0 && at.Line <= len(lines) && at.Column > 0 && at.Column <= len(lines[at.Line-1]) {
		found, _ = utf8.DecodeRuneInString(lines[at.Line-1][at.Column-1:])
	}
	switch {
	case found < utf8.RuneSelf || found == utf8.RuneError:
		return strings.TrimPrefix(err.Error(), "toml: ") + "\ncorrect the file"
	case unicode.IsSpace(found):
		return fmt.Sprintf("here is a no-break space or its like (%U), as text copied from a page has\nreplace it with a plain one", found)
	default:
		return fmt.Sprintf("%#U cannot stand here\nuse plain quotes and signs outside of texts", found)
	}
}
