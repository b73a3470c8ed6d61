package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"sagasim/scenarios"
	"sagasim/sim/protocol"
	"sagasim/sim/verify"
	"sagasim/store"
)

// at is the value that a pointer leads to. It does not exist if the body is not JSON.
func at(body string, pointer scenarios.Pointer) gjson.Result {
	if body = strings.TrimPrefix(body, "\ufeff"); !json.Valid([]byte(body)) {
		return gjson.Result{}
	}
	found := gjson.Parse(body)
	for _, key := range pointer.Keys() {
		found = found.Get(gjson.Escape(key))
	}
	return found
}

func taken(body string, pointer scenarios.Pointer) verify.Value {
	switch found := at(body, pointer); found.Type {
	case gjson.Null:
		return verify.Value{}
	case gjson.String:
		return verify.Text(found.Str)
	default:
		compact := found.Get("@ugly").Raw
		return verify.Value{Text: compact, JSON: compact}
	}
}

func (s *Service) getRows(ctx context.Context, same *scenarios.Same, columns []string) ([][]store.Value, error) {
	c := verify.Call{Request: same.Get, Insists: true}
	got, err := s.insist(ctx, c)
	if err != nil {
		return nil, err
	}
	if verdict(c, got.status) != protocol.Succeeded {
		return nil, fmt.Errorf("%s answers %s with %s", s.options.Name, s.request(c), s.said(got))
	}
	rows, err := rowsIn(at(got.body, same.Rows), columns)
	if err != nil {
		return nil, fmt.Errorf("%s answers %s with %s, but %w", s.options.Name, s.request(c), s.said(got), err)
	}
	return rows, nil
}

// rowsIn takes null for no rows, which is how some languages write an empty list.
func rowsIn(list gjson.Result, columns []string) (rows [][]store.Value, err error) {
	if !list.IsArray() && list.Raw != "null" {
		return nil, errors.New(`same needs a JSON list of rows; if that is inside an object, point to it with rows = "/KEY"`)
	}
	for _, item := range list.Array() {
		cells := []gjson.Result{item}
		switch {
		case item.IsArray():
			cells = item.Array()
		case item.IsObject():
			cells = members(item, columns)
		}
		if len(cells) != len(columns) {
			return nil, fmt.Errorf("each row must have the model's columns: %s", strings.Join(columns, ", "))
		}
		var row []store.Value
		for _, cell := range cells {
			row = append(row, valueOf(cell))
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// members gives each column the member of its name. Those with none take the other members in order, if there are just as many.
func members(object gjson.Result, columns []string) []gjson.Result {
	cells := make([]gjson.Result, len(columns))
	var others []gjson.Result
	for key, value := range object.ForEach {
		if i := store.IndexOfName(columns, key.Str); i >= 0 {
			cells[i] = value
		} else {
			others = append(others, value)
		}
	}
	named := slices.DeleteFunc(slices.Clone(cells), func(cell gjson.Result) bool { return !cell.Exists() })
	if len(named) < len(columns) && len(named)+len(others) != len(columns) {
		return nil
	}
	for i := range cells {
		if !cells[i].Exists() {
			cells[i], others = others[0], others[1:]
		}
	}
	return cells
}

func valueOf(cell gjson.Result) store.Value {
	switch cell.Type {
	case gjson.Null:
		return ""
	case gjson.True, gjson.False:
		return store.Int(cell.Int())
	case gjson.Number:
		return number(cell.Raw)
	case gjson.String:
		return store.String(cell.Str)
	}
	return store.String(cell.Get("@ugly").Raw)
}

// number keeps every digit of a whole number. Anything that is no number stays text.
func number(text string) store.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return store.Int(n)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return store.Float(f)
	}
	return store.String(text)
}
