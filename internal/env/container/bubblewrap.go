package container

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"trapstreet/internal/env/guest"
	"trapstreet/internal/env/image"
)

// bubblewrap needs no daemon and no root. Each container is an overlay in memory on the unpacked image,
// so nothing of it outlasts its processes. The user who runs tp is root inside, and the only user.
type bubblewrap struct {
	program string
	ui      UI
}

func (bubblewrap) Name() string { return Bubblewrap }

// capabilities are those of root in a Docker container that mean anything with one user.
var capabilities = []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "SETGID", "SETUID", "NET_BIND_SERVICE", "SYS_CHROOT"}

// sysDirs are the parts of /sys in which programs look up the processors and the memory. The rest tells of the host's hardware.
var sysDirs = []string{"/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm"}

func (e bubblewrap) probe(ctx context.Context) error {
	_, err := output(ctx, e.program, "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--overlay-src", "/usr/bin", "--tmp-overlay", "/usr/bin",
		"--", "/bin/sh", "-c", ":")
	if err != nil && strings.Contains(err.Error(), "Unknown option") {
		return errors.New("it is too old to make an overlay")
	}
	return err
}

func (e bubblewrap) Prepare(ctx context.Context, source Source) (*image.Image, error) {
	return image.Pull(ctx, source.Reference, e.ui.Note)
}

func (e bubblewrap) Start(ctx context.Context, o Options) (*Container, error) {
	c, err := start(ctx, e.program, o, func(_ string, mounts []Mount, command []string) ([]string, error) {
		args := []string{
			"--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0", "--hostname", "localhost", "--as-pid-1", "--new-session", "--clearenv",
			"--cap-drop", "ALL", "--overlay-src", o.Image.Root, "--tmp-overlay", "/", "--proc", "/proc", "--dev", "/dev", "--chdir", "/",
		}
		for _, capability := range slices.Concat(capabilities, guest.Secluding) {
			args = append(args, "--cap-add", "CAP_"+capability)
		}
		for _, dir := range sysDirs {
			args = append(args, "--ro-bind-try", dir, dir)
		}
		if o.Network {
			args = append(args, "--share-net")
		}
		points := append([]string{"/proc", "/dev"}, sysDirs...)
		for _, m := range mounts {
			args = append(args, "--ro-bind", m.Source, m.At)
			points = append(points, m.At)
		}
		return slices.Concat(args, []string{"--"}, command), checkMountPoints(o.Image.Root, points)
	})
	if err != nil {
		return nil, err
	}
	if err := c.SetUp(ctx, systemFiles(o.Network)); err != nil {
		c.Close()
		return nil, err
	}
	c.CanSeclude = true
	c.Env = []string{"TAR_OPTIONS=--no-same-owner"}
	return c, nil
}

// checkMountPoints refuses an image whose links would have bubblewrap make its mount points on the host.
func checkMountPoints(dir string, points []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, point := range points {
		if _, err := root.Stat(point[1:]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("nothing can be mounted at %s, as the image has a link or a file on the way there", point)
		}
	}
	return nil
}

// systemFiles are those that other engines put in, and one without which apt would try to become another user.
func systemFiles(network bool) guest.Setup {
	files := map[string][]byte{
		"/etc/hosts":                     []byte("127.0.0.1 localhost\n::1 localhost\n"),
		"/etc/apt/apt.conf.d/99one-user": []byte(`APT::Sandbox::User "root";` + "\n"),
	}
	if network {
		files["/etc/resolv.conf"], _ = os.ReadFile("/etc/resolv.conf")
	}
	return guest.Setup{Files: files}
}
