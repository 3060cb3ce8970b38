package container

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"trapstreet/internal/base/filehash"
	"trapstreet/internal/base/lazyregexp"
	"trapstreet/internal/base/paths"
	"trapstreet/internal/env/image"
)

// commandLine is Docker or podman, which take the same commands.
type commandLine struct {
	name, program string
	ui            UI
	// hostNetwork is set once the engine has failed to make a network of its own.
	hostNetwork atomic.Bool
}

func (e *commandLine) Name() string { return e.name }

func (e *commandLine) Prepare(ctx context.Context, source Source) (*image.Image, error) {
	if source.Reference == "" {
		return e.build(ctx, source)
	}
	reference, err := name.ParseReference(source.Reference)
	if err != nil {
		return nil, err
	}
	if found, err := e.inspect(ctx, source.Reference); found != nil {
		return found, err
	}
	args := []string{"pull"}
	// Podman differs from Docker in asking where a short name is from, and in wanting TLS on loopback.
	if host, _, _ := net.SplitHostPort(reference.Context().RegistryStr()); e.name == Podman && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		args = append(args, "--tls-verify=false")
	}
	full := strings.TrimPrefix(reference.Name(), "index.")
	e.ui.Note("pulling " + source.Reference)
	err = e.run(ctx, append(args, "--", full)...)
	// Most benchmarks' images are made for that alone, and the engine may be able to emulate it.
	if err != nil && runtime.GOARCH != "amd64" && e.run(ctx, append(args, "--platform", "linux/amd64", "--", full)...) == nil {
		err = nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w\ncheck its name, and for a private one log in with %s login; or try another --engine", err, e.name)
	}
	return e.inspect(ctx, full)
}

// build leaves it to the engine's own cache to know that nothing has changed.
func (e *commandLine) build(ctx context.Context, source Source) (*image.Image, error) {
	limited, cancel := context.WithTimeout(ctx, source.BuildTimeout)
	defer cancel()
	tag := "localhost/trapstreet-" + filehash.Bytes([]byte(source.Context))[:16]
	e.ui.Note("building " + paths.Short(source.Context))
	err := e.run(limited, "build", "--force-rm", "--tag", tag, "--file", source.Context+"/Dockerfile", source.Context)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("it took more than %v\nraise build_timeout_sec in task.toml", source.BuildTimeout)
	}
	if err != nil {
		return nil, err
	}
	return e.inspect(ctx, tag)
}

// run is for a command that may take long. Several may be under way, so only a failure's last words are shown.
func (e *commandLine) run(ctx context.Context, args ...string) error {
	cmd := exec.CommandContext(ctx, e.program, args...)
	said := &lastWords{}
	cmd.Stdout, cmd.Stderr = said, said
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGINT) }, 5*time.Second
	return said.explain(cmd.Run())
}

// inspect returns nil for an image that the engine does not have.
func (e *commandLine) inspect(ctx context.Context, reference string) (*image.Image, error) {
	var list []struct {
		ID, OS, Architecture string
		RepoDigests          []string
		Config               image.Config
		// Podman has this beside the Config.
		Healthcheck *v1.HealthConfig
	}
	out, err := output(ctx, e.program, "image", "inspect", "--", reference)
	err = cmp.Or(err, json.Unmarshal(out, &list))
	if err != nil || len(list) == 0 {
		return nil, cmp.Or(err, errors.New("the engine does not have it"))
	}
	about := list[0]
	found := &image.Image{Digest: "sha256:" + strings.TrimPrefix(about.ID, "sha256:"), Root: about.ID, Config: about.Config}
	if len(about.RepoDigests) > 0 && !strings.HasPrefix(reference, "localhost/") { // one that was built here has only its id
		_, found.Digest, _ = strings.Cut(about.RepoDigests[0], "@")
	}
	found.Config.Healthcheck = cmp.Or(found.Config.Healthcheck, about.Healthcheck)
	if about.OS == "linux" && about.Architecture != runtime.GOARCH {
		found.Platform = "linux/" + about.Architecture
		return found, nil
	}
	return found, image.CheckPlatform(about.OS, about.Architecture)
}

var networkFailure = lazyregexp.New(`(?i)netavark|slirp4netns|pasta|cni plugin|iptables|nftables`)

func (e *commandLine) Start(ctx context.Context, o Options) (*Container, error) {
	onHost := e.hostNetwork.Load()
	c, err := start(ctx, e.program, o, func(id string, mounts []Mount, command []string) ([]string, error) {
		return append(e.runArgs(o, id, mounts, onHost), append([]string{"--entrypoint", command[0], o.Image.Root}, command[1:]...)...), nil
	})
	if err == nil || !o.Network || onHost || !networkFailure.MatchString(err.Error()) {
		return c, err
	}
	e.hostNetwork.Store(true)
	e.ui.Warn(fmt.Sprintf("%s cannot give a container a network of its own (%v)\n%s", e.name, err, SharedNetwork))
	return e.Start(ctx, o)
}

// SharedNetwork says what follows where containers have the host's network.
const SharedNetwork = "cases with a network share this machine's: they can reach its local services, and with -j each other's ports"

func (e *commandLine) runArgs(o Options, id string, mounts []Mount, onHost bool) []string {
	args := []string{
		"run", "--rm", "--interactive", "--name", id, "--pull", "never", "--log-driver", "none", "--no-healthcheck",
		"--init=false", "--user", "0:0", "--workdir", "/", "--stop-timeout", "0",
		"--security-opt", "label=disable", // or SELinux would hide the mounts
	}
	if o.Image.Platform != "" {
		args = append(args, "--platform", o.Image.Platform)
	}
	if !o.Network {
		args = append(args, "--network", "none")
	} else if onHost {
		args = append(args, "--network", "host")
	}
	if o.CPUs > 0 {
		args = append(args, "--cpus", strconv.FormatFloat(min(o.CPUs, float64(runtime.NumCPU())), 'f', -1, 64))
	}
	if o.MemoryMB > 0 {
		args = append(args, "--memory", fmt.Sprint(o.MemoryMB, "m"), "--memory-swap", fmt.Sprint(o.MemoryMB, "m"))
	}
	quoted := func(field string) string { return `"` + strings.ReplaceAll(field, `"`, `""`) + `"` } // as in CSV
	for _, m := range mounts {
		args = append(args, "--mount", "type=bind,readonly,"+quoted("source="+m.Source)+","+quoted("target="+m.At))
	}
	return args
}
