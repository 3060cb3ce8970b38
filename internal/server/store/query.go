package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"trapstreet/internal/base/jsonval"

	"github.com/riverqueue/river"
)

// The outcomes that callers act on.
var (
	ErrNotFound = errors.New("not found")
	ErrExists   = errors.New("exists already")
)

// Queries runs statements on the pool of readers, or within a transaction.
type Queries struct {
	db interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	queue *river.Client[*sql.Tx]
}

// portable turns arguments into values that both engines take alike.
func portable(args []any) []any {
	for i, arg := range args {
		switch value := arg.(type) {
		case string: // PostgreSQL refuses NUL and bytes that are not UTF-8
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(value, "\uFFFD"), "\x00", "\uFFFD")
		case time.Time:
			args[i] = value.UnixMicro()
		}
	}
	return args
}

func (q Queries) exec(ctx context.Context, statement string, args ...any) error {
	_, err := q.db.ExecContext(ctx, statement, portable(args)...)
	return err
}

// change runs a statement that must touch a row, and returns otherwise when it touches none.
func (q Queries) change(ctx context.Context, otherwise error, statement string, args ...any) error {
	result, err := q.db.ExecContext(ctx, statement, portable(args)...)
	if err != nil {
		return err
	}
	if count, err := result.RowsAffected(); err != nil || count > 0 {
		return err
	}
	return otherwise
}

// insert returns ErrExists when a unique key is taken.
func (q Queries) insert(ctx context.Context, statement string, args ...any) error {
	return q.change(ctx, ErrExists, statement+` ON CONFLICT DO NOTHING`, args...)
}

// all reads rows into the places that fields names in each new T.
func all[T any](ctx context.Context, q Queries, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.db.QueryContext(ctx, query, portable(args)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var list []T
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, rows.Err()
}

func one[T any](ctx context.Context, q Queries, fields func(*T) []any, query string, args ...any) (item T, err error) {
	list, err := all(ctx, q, fields, query, args...)
	switch {
	case err != nil:
		return item, err
	case len(list) == 0:
		return item, ErrNotFound
	}
	return list[0], nil
}

func column[T any](into *T) []any { return []any{into} }

// scanner reads a column through a function.
type scanner func(any) error

func (s scanner) Scan(value any) error { return s(value) }

// asTime leaves the zero time for a 0.
func asTime(into *time.Time) scanner {
	return func(value any) error {
		micros, ok := value.(int64)
		if !ok {
			return fmt.Errorf("a time is stored as %T", value)
		}
		if micros != 0 {
			*into = time.UnixMicro(micros).UTC()
		}
		return nil
	}
}

func asValue(into *jsonval.Value) scanner {
	return func(value any) error {
		text, _ := value.(string)
		*into = jsonval.Value(text)
		return nil
	}
}

func asJSON(into any) scanner {
	return func(value any) error {
		text, _ := value.(string)
		return json.Unmarshal([]byte(text), into)
	}
}
