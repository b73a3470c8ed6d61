// Payment is a small real service to try `sagasim verify` on. It plays the shop's `payment`, on PostgreSQL or SQLite.
package main

import (
	"database/sql"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/mattn/go-sqlite3"
)

// flaw is a classic mistake that the service can be told to make.
type flaw string

const (
	noInbox         flaw = "no-inbox"
	noBarrier       flaw = "no-barrier"
	checkThenInsert flaw = "check-then-insert"
	forgetRefusal   flaw = "forget-refusal"
	wrongRefund     flaw = "wrong-refund"
)

var knownFlaws = []flaw{noInbox, noBarrier, checkThenInsert, forgetRefusal, wrongRefund}

func main() {
	s := &service{flaws: map[flaw]bool{}}
	listen := flag.String("listen", "127.0.0.1:8081", "the `ADDRESS` to listen on")
	database := flag.String("database", "payment.db", "postgres://... or an SQLite `FILE`; its tables are emptied")
	flag.Func("flaw", fmt.Sprintf("make a `MISTAKE`, one of %s (repeatable)", knownFlaws), func(name string) error {
		if !slices.Contains(knownFlaws, flaw(name)) {
			return fmt.Errorf("it must be one of %s", knownFlaws)
		}
		s.flaws[flaw(name)] = true
		return nil
	})
	flag.Parse()
	log.Fatal(s.serve(*listen, *database))
}

func (s *service) serve(address, database string) (err error) {
	if s.db, err = open(database); err != nil {
		return err
	}
	if _, err := s.db.Exec(schema); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("listening on http://%s\n", listener.Addr())
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	return server.Serve(listener)
}

func open(database string) (*sql.DB, error) {
	if strings.Contains(database, "://") {
		return sql.Open("pgx", database)
	}
	// Each transaction takes the write lock as it begins, and waits its turn for that.
	return sql.Open("sqlite3", database+"?_txlock=immediate&_busy_timeout=5000&_journal_mode=WAL")
}
