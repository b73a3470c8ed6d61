package live

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"sagasim/sim/verify"
	"sagasim/store"
)

// postgres has one connection, in which nothing can be written.
type postgres struct {
	config *pgx.ConnConfig
	// conn is nil until the first query.
	conn *pgx.Conn
}

// namesPostgres matches a URL, or libpq's keywords.
var namesPostgres = regexp.MustCompile(`^postgres(ql)?://|^[a-z_]+ *=`)

// newPostgres never quotes the address, nor pgx's error, which does.
func newPostgres(address string, remote bool) (*postgres, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil || strings.ContainsAny(config.Database+config.Host, "=;@") || !namesPostgres.MatchString(address) {
		return nil, errors.New("it must be the path of an SQLite file, or an address such as postgres://user@localhost/name, with its password percent-encoded")
	}
	hosts := []string{config.Host}
	for _, fallback := range config.Fallbacks {
		hosts = append(hosts, fallback.Host)
	}
	for _, host := range slices.DeleteFunc(hosts, isSocket) {
		if err := checkHost(host, remote); err != nil {
			return nil, err
		}
	}
	config.RuntimeParams["default_transaction_read_only"] = "on"
	return &postgres{config: config}, nil
}

func isSocket(host string) bool {
	network, _ := pgconn.NetworkAddress(host, 0)
	return network == "unix"
}

func (p *postgres) String() string {
	c, port := p.config, strconv.Itoa(int(p.config.Port))
	u := url.URL{Scheme: "postgres", User: url.User(c.User), Host: net.JoinHostPort(c.Host, port), Path: "/" + c.Database}
	query := url.Values{}
	if isSocket(c.Host) {
		u.Host, query = "", url.Values{"host": {c.Host}, "port": {port}}
	}
	if path := c.RuntimeParams["search_path"]; path != "" {
		query.Set("search_path", path)
	}
	u.RawQuery = query.Encode()
	return u.String()
}

func (p *postgres) close() {
	if p.conn != nil {
		_ = p.conn.Close(context.Background()) // Nothing was written.
	}
}

// lowerRights gives up a superuser's, which reach the server's files. The other role must see the same tables, and all their rows or an error.
const lowerRights = `SELECT set_config('search_path', string_agg(quote_ident(name), ','), false) FROM unnest(current_schemas(false)) AS name;
SET row_security = off; SET ROLE pg_read_all_data`

func (p *postgres) connect(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	if conn.PgConn().ParameterStatus("is_superuser") == "on" {
		if _, err := conn.Exec(ctx, lowerRights); err != nil {
			return errors.Join(fmt.Errorf("connect as a user who is no superuser: %w", err), conn.Close(ctx))
		}
	}
	p.conn = conn
	return nil
}

func (p *postgres) rows(ctx context.Context, sql string) ([][]store.Value, error) {
	if p.conn == nil || p.conn.IsClosed() {
		if err := p.connect(ctx); err != nil {
			return nil, err
		}
	}
	// As a subquery it can only select. The rollback takes back any setting that it makes.
	query := fmt.Sprintf("SELECT * FROM (%s\n) AS same LIMIT %d", strings.TrimRight(sql, "; \t\r\n"), verify.MaxRows+1)
	batch := &pgconn.Batch{}
	for _, statement := range []string{"BEGIN READ ONLY", query, "ROLLBACK"} {
		batch.ExecParams(statement, nil, nil, nil, nil)
	}
	results, err := p.conn.PgConn().ExecBatch(ctx, batch).ReadAll()
	if err != nil {
		p.close()
		return nil, classify(err)
	}
	var rows [][]store.Value
	for _, cells := range results[1].Rows {
		var row []store.Value
		for i, cell := range cells {
			row = append(row, postgresValue(cell, results[1].FieldDescriptions[i].DataTypeOID))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// classify tells SQL that is wrong from a server that is in trouble, by the class of the error's code.
func classify(err error) error {
	const unsupported, badData, writes, badSyntax = "0A", "22", "25", "42"
	if e, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{unsupported, badData, writes, badSyntax}, e.Code[:min(2, len(e.Code))]) {
		return queryError{errors.New(e.Message)}
	}
	return err
}

// postgresValue reads a cell that has come as text.
func postgresValue(cell []byte, oid uint32) store.Value {
	text := string(cell)
	switch {
	case cell == nil:
		return ""
	case oid == pgtype.BoolOID:
		return store.Int(int64(strings.Count(text, "t")))
	case slices.Contains([]uint32{pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID}, oid):
		return number(text)
	case oid == pgtype.JSONOID || oid == pgtype.JSONBOID:
		return valueOf(at(text, ""))
	case oid == pgtype.BPCharOID:
		return store.String(strings.TrimRight(text, " "))
	}
	return store.String(text)
}
