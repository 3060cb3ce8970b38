// Package store keeps the server's data in SQLite or PostgreSQL, with one set of queries.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the pgx driver
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the sqlite driver

	"github.com/jackc/pgx/v5/pgconn"

	"trapstreet/internal/base/filelock"
	"trapstreet/internal/base/paths"
)

// FileName is the SQLite database's name in the data folder.
const FileName = "trapstreet.db"

// Location says where the data is: in PostgreSQL if there is a URL, otherwise in a folder.
type Location struct {
	Dir, URL string
	// MustExist refuses a place that has no database yet.
	MustExist bool
}

// String names the database, without any password.
func (l Location) String() string {
	if l.URL == "" {
		path, _ := filepath.Abs(filepath.Join(l.Dir, FileName))
		return path
	}
	config, err := pgconn.ParseConfig(l.URL)
	if err != nil {
		return "PostgreSQL"
	}
	return fmt.Sprintf("%s on PostgreSQL at %s:%d", config.Database, config.Host, config.Port)
}

func (l Location) errAbsent() error {
	return fmt.Errorf("there is no leaderboard in %s\ngive the --data or --database that the server has", l)
}

// Store is an open database. Its embedded queries are for reading; write through Write.
type Store struct {
	Queries
	// IsNew is set when opening it has made it.
	IsNew          bool
	location       Location
	reader, writer *sql.DB
	groupCommit    groupCommit
}

// Open connects to the database and brings its schema up to date.
func Open(ctx context.Context, location Location) (*Store, error) {
	s := &Store{location: location, groupCommit: groupCommit{turn: make(chan struct{}, 1)}}
	var err error
	if location.URL == "" {
		err = s.openSQLite(ctx)
	} else {
		err = s.openPostgres(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.db = s.reader
	return s, nil
}

func (s *Store) openSQLite(ctx context.Context) (err error) {
	path := s.location.String()
	if s.location.MustExist && !paths.Exists(path) {
		return s.location.errAbsent()
	}
	if err := os.MkdirAll(s.location.Dir, 0o700); err != nil {
		return fmt.Errorf("cannot make the data folder: %w\nchoose another with --data", err)
	}
	dsn := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(20000)&_pragma=foreign_keys(1)"
	// FULL syncs each commit, so that an acknowledged run survives a power cut.
	if s.writer, err = sql.Open("sqlite",
		dsn+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate"); err != nil {
		return err
	}
	if s.reader, err = sql.Open("sqlite", dsn+"&_pragma=query_only(1)"); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	s.reader.SetMaxOpenConns(8)
	s.reader.SetMaxIdleConns(8)
	return filelock.With(ctx, s.location.Dir, func() error {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			_ = os.WriteFile(path, nil, 0o600) // SQLite would let everyone read it
		}
		if err := s.migrate(ctx, goose.DialectSQLite3); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}

// migrationLock is an arbitrary number, which servers that start together take turns to hold.
const migrationLock = 7_472_617

func (s *Store) openPostgres(ctx context.Context) (err error) {
	if !strings.HasPrefix(s.location.URL, "postgres://") && !strings.HasPrefix(s.location.URL, "postgresql://") {
		return errors.New("--database must start with postgres://\nfor SQLite, leave it out and name a folder with --data")
	}
	if s.writer, err = sql.Open("pgx", s.location.URL); err != nil {
		return err
	}
	s.reader = s.writer
	s.writer.SetMaxOpenConns(16)
	s.writer.SetMaxIdleConns(16)
	s.writer.SetConnMaxLifetime(time.Hour)
	lock, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("cannot reach PostgreSQL: %w\ncheck --database, and that the database exists", err)
	}
	defer func() { _ = lock.Rollback() }()
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectPostgres)
}

//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context, dialect goose.Dialect) error {
	files, _ := fs.Sub(migrations, "migrations")
	provider, err := goose.NewProvider(dialect, s.writer, files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	s.IsNew = current == 0
	if s.IsNew && s.location.MustExist {
		return s.location.errAbsent()
	}
	if current > known {
		return fmt.Errorf("the database is newer than this tp: its schema is at %d, and this build knows %d\n"+
			"upgrade tp, or restore a backup", current, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	return s.openQueue(ctx)
}

// Close ends the connections.
func (s *Store) Close() {
	for _, db := range []*sql.DB{s.reader, s.writer} {
		if db != nil {
			_ = db.Close()
		}
	}
}

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := one(ctx, s.Queries, column[int], `SELECT 1`)
	return err
}

// Write runs a transaction. When it returns nil, the change is on disk.
func (s *Store) Write(ctx context.Context, change func(Queries) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(Queries{tx, s.queue}); err != nil {
		return err
	}
	return tx.Commit()
}
