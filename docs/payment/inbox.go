package main

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
	"time"
)

// work is what a request does in its transaction. It gives the status to answer with.
type work func(context.Context, *sql.Tx, payment) (status int, err error)

// once does a request's work in one transaction with its inbox row, so that a copy gets the first answer and does nothing.
func (s *service) once(ctx context.Context, key string, p payment, do work) (status int, err error) {
	const answered = "SELECT status FROM inbox WHERE request = $1"
	if s.flaws[checkThenInsert] {
		// Two copies can both get past this before either has written.
		if err := s.db.QueryRowContext(ctx, answered, key).Scan(&status); !errors.Is(err, sql.ErrNoRows) {
			return status, err
		}
		// A real service's own work takes a moment too.
		time.Sleep(time.Millisecond)
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to roll back.

	// The insert is the check: a copy waits here until the first has committed, and then finds its row.
	claimed, err := changes(ctx, tx, "INSERT INTO inbox (request) VALUES ($1) ON CONFLICT DO NOTHING", key)
	if err != nil {
		return 0, err
	}
	if !claimed && !s.flaws[noInbox] && !s.flaws[checkThenInsert] {
		err := tx.QueryRowContext(ctx, answered, key).Scan(&status)
		return status, err
	}
	if status, err = do(ctx, tx, p); err != nil {
		return 0, err
	}
	if status == http.StatusPaymentRequired && s.flaws[forgetRefusal] {
		return status, tx.Rollback()
	}
	if _, err := tx.ExecContext(ctx, "UPDATE inbox SET status = $1 WHERE request = $2", status, key); err != nil {
		return 0, err
	}
	return status, tx.Commit()
}

// changes runs a statement for one key, and says whether it has written a row.
func changes(ctx context.Context, tx *sql.Tx, statement, key string) (bool, error) {
	result, err := tx.ExecContext(ctx, statement, key)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
