package guest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"

	"trapstreet/internal/base/paths"
	"trapstreet/internal/base/tarball"
)

func (s *server) setUp(setup Setup) error {
	if setup.Pause {
		_ = syscall.Kill(-1, syscall.SIGSTOP) // there may be none
	}
	if err := setup.apply(); err != nil {
		return err
	}
	if setup.Seclude {
		var err error
		s.jobs = startThread()
		s.jobs.do(func() { err = seclude(setup.Folders) })
		if err != nil {
			return fmt.Errorf("the tests cannot be kept from the solution's processes: %w", err)
		}
	}
	var err error
	if setup.Save != "" && paths.IsDir(setup.Save) {
		err = s.save(setup.Save)
	}
	if setup.Restore != "" && s.saved != nil {
		err = put(io.NewSectionReader(s.saved, 0, math.MaxInt64), setup.Restore, true)
	}
	return err
}

func (s *server) save(folder string) (err error) {
	if s.saved, err = os.CreateTemp("/", ".tp-"); err != nil {
		return err
	}
	return errors.Join(os.Remove(s.saved.Name()), tarball.Pack(s.saved, folder, nil))
}

func (s Setup) apply() error {
	if s.Remove != "" {
		tarball.Remove(s.Remove, s.Spare)
	}
	for _, dir := range s.Folders {
		if parent := filepath.Dir(dir); !paths.IsDir(parent) || (s.Seclude || s.Pause) && paths.Resolved(parent) != parent { // a file or a link may have been put there
			_ = os.Remove(parent)
		}
		if err := cmp.Or(os.RemoveAll(dir), os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o777)); err != nil {
			return err
		}
	}
	for file, content := range s.Files {
		_ = os.Remove(file) // it may be a link to nowhere
		if err := os.WriteFile(file, content, 0o644); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
