package store

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

// Backup writes a consistent copy of the live database to a new file: an SQLite database,
// or an archive for pg_restore.
func (s *Store) Backup(ctx context.Context, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w\nname a new file in a folder that exists", err)
	}
	defer file.Close()
	if s.location.URL == "" {
		_, err = s.writer.ExecContext(ctx, `VACUUM INTO $1`, path)
	} else {
		err = s.dump(ctx, file)
	}
	if err = errors.Join(err, file.Sync()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

func (s *Store) dump(ctx context.Context, into *os.File) error {
	address, err := url.Parse(s.location.URL)
	if err != nil {
		return errors.New("--database is not a URL")
	}
	env := os.Environ()
	if password, set := address.User.Password(); set { // ps would show it in an argument
		address.User = url.User(address.User.Username())
		env = append(env, "PGPASSWORD="+password)
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, "pg_dump", "--format=custom", "--no-owner", "--dbname="+address.String())
	cmd.Env, cmd.Stdout, cmd.Stderr = env, into, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("pg_dump failed: %w: %s\ninstall the PostgreSQL client of the server's version", err,
			strings.TrimSpace(complaint.String()))
	}
	return nil
}
