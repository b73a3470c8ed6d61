package main

import (
	"context"
	"database/sql"
	"errors"
	"net/http"
)

const schema = `
CREATE TABLE IF NOT EXISTS accounts (holder TEXT PRIMARY KEY, balance INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS entries (order_id TEXT NOT NULL, amount INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS inbox (request TEXT PRIMARY KEY, status INTEGER);
CREATE TABLE IF NOT EXISTS barrier (order_id TEXT PRIMARY KEY, charged BOOLEAN NOT NULL, refunded BOOLEAN NOT NULL);
` + firstRows

// firstRows empties the inbox and the barrier too, since every sequence has the same ids.
const firstRows = `
DELETE FROM accounts; DELETE FROM entries; DELETE FROM inbox; DELETE FROM barrier;
INSERT INTO accounts VALUES ('c1', 1000), ('c2', 0);
`

type service struct {
	db    *sql.DB
	flaws map[flaw]bool
}

type payment struct {
	order    string
	Customer string `json:"customer"`
	Amount   int    `json:"amount"`
}

func (s *service) charge(ctx context.Context, tx *sql.Tx, p payment) (status int, err error) {
	_, refunded, err := barrier(ctx, tx, p.order)
	if err != nil {
		return 0, err
	}
	if refunded && !s.flaws[noBarrier] {
		return http.StatusConflict, nil
	}
	if booked, err := book(ctx, tx, p); !booked || err != nil {
		return http.StatusPaymentRequired, err
	}
	_, err = tx.ExecContext(ctx, "UPDATE barrier SET charged = true WHERE order_id = $1", p.order)
	return http.StatusCreated, err
}

func (s *service) refund(ctx context.Context, tx *sql.Tx, p payment) (status int, err error) {
	charged, _, err := barrier(ctx, tx, p.order)
	if err != nil {
		return 0, err
	}
	if s.flaws[wrongRefund] {
		p.Amount -= p.Amount / 10
	}
	if p.Amount = -p.Amount; charged || s.flaws[noBarrier] {
		if _, err := book(ctx, tx, p); err != nil {
			return 0, err
		}
	}
	// Even with nothing to refund, this must be kept: the charge may still be on its way.
	_, err = tx.ExecContext(ctx, "UPDATE barrier SET refunded = true WHERE order_id = $1", p.order)
	return http.StatusOK, err
}

// barrier says what has become of an order. It locks that row, so that a charge and its refund take turns.
func barrier(ctx context.Context, tx *sql.Tx, order string) (charged, refunded bool, err error) {
	const lock = `INSERT INTO barrier VALUES ($1, false, false)
		ON CONFLICT (order_id) DO UPDATE SET order_id = excluded.order_id RETURNING charged, refunded`
	err = tx.QueryRowContext(ctx, lock, order).Scan(&charged, &refunded)
	return charged, refunded, err
}

// book takes an amount from an account, unless that has too little.
func book(ctx context.Context, tx *sql.Tx, p payment) (booked bool, err error) {
	const debit = "UPDATE accounts SET balance = balance - $1 WHERE holder = $2 AND balance >= $1 RETURNING true"
	if err := tx.QueryRowContext(ctx, debit, p.Amount, p.Customer).Scan(&booked); errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO entries VALUES ($1, $2)", p.order, p.Amount)
	return true, err
}

func (s *service) allEntries(ctx context.Context) ([]entry, error) {
	rows, err := s.db.QueryContext(ctx, "SELECT order_id, amount FROM entries")
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // Err tells of a failure.
	all := []entry{}
	for rows.Next() {
		var e entry
		if err := rows.Scan(&e.Order, &e.Amount); err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, rows.Err()
}
