package testkit

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the pgx driver
)

// nobody is who PostgreSQL runs as when the tests run as root, which it refuses.
const nobody = 65534

// Postgres is a throw-away database server on loopback.
type Postgres struct {
	bin, dir string
	port     int
}

// StartPostgres makes and starts a server. Remove it when done.
func StartPostgres() (*Postgres, error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil && len(found) == 0 {
		found = []string{path}
	}
	if len(found) == 0 {
		return nil, errors.New("needs PostgreSQL's initdb, which is not on PATH")
	}
	dir, err := os.MkdirTemp("", "tp-postgres-")
	if err != nil {
		return nil, err
	}
	_ = os.Chown(dir, nobody, nobody) // which works for root alone
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Postgres{filepath.Dir(found[len(found)-1]), dir, listener.Addr().(*net.TCPAddr).Port}
	if err := errors.Join(listener.Close(),
		p.run("initdb", "--username=tp", "--auth=trust", "--encoding=UTF8", "--no-sync")); err != nil {
		return nil, err
	}
	return p, p.Start()
}

func (p *Postgres) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	cmd.Dir = p.dir
	cmd.Env = append(Env(p.dir), "PGDATA="+filepath.Join(p.dir, "data"))
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// Start starts the server, and waits for it.
func (p *Postgres) Start() error {
	return p.run("pg_ctl", "start", "--wait", "--log=log", fmt.Sprintf("--options=-h 127.0.0.1 -p %d -k '' -N 300", p.port))
}

// Crash stops the server without warning.
func (p *Postgres) Crash() error { return p.run("pg_ctl", "stop", "--mode=immediate") }

// Remove ends the server and deletes its data.
func (p *Postgres) Remove() {
	_ = p.Crash()
	_ = os.RemoveAll(p.dir)
}

// NewDatabase returns the address of an empty database.
func (p *Postgres) NewDatabase(ctx context.Context) (string, error) {
	server := fmt.Sprintf("postgres://tp@127.0.0.1:%d/", p.port)
	name := "db_" + strings.ToLower(rand.Text())
	db, err := sql.Open("pgx", server+"postgres")
	if err != nil {
		return "", err
	}
	_, err = db.ExecContext(ctx, "CREATE DATABASE "+name)
	return server + name, errors.Join(err, db.Close())
}

var shared struct {
	once sync.Once
	*Postgres
	err error
}

// Database returns an empty database on a server that the package's tests share.
func Database(t testing.TB) string {
	shared.once.Do(func() { shared.Postgres, shared.err = StartPostgres() })
	if shared.err != nil {
		Lacking(t, shared.err.Error())
	}
	url, err := shared.NewDatabase(t.Context())
	Must(t, err)
	return url
}

// RemoveDatabases is for TestMain to call after tests that use Database.
func RemoveDatabases() {
	if shared.Postgres != nil {
		shared.Remove()
	}
}

// OnBothEngines runs a test with no database address, which means SQLite, and with one.
func OnBothEngines(t *testing.T, test func(t *testing.T, database string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, "") })
	t.Run("postgres", func(t *testing.T) { test(t, Database(t)) })
}
