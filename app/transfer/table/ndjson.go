package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// maxKeys bounds the keys whose fields are remembered, in a file that keeps inventing new ones.
const maxKeys = 1000

var errNotObject = errors.New("is not one JSON object")

type ndjsonReader struct {
	*matcher
	lines *bufio.Scanner
	line  int
	json  jx.Decoder
	keys  map[string][]int
	cells []Cell
}

func newNDJSONReader(text io.Reader, fields []Field) *ndjsonReader {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, headBytes), MaxRowBytes)
	return &ndjsonReader{matcher: newMatcher(fields), lines: lines, keys: map[string][]int{}, cells: make([]Cell, len(fields))}
}

// Next implements Reader.
func (r *ndjsonReader) Next() (Row, error) {
	for r.lines.Scan() && r.lines.Err() == nil {
		r.line++
		text := bytes.TrimSpace(r.lines.Bytes())
		if len(text) == 0 {
			continue
		}
		if err := r.decode(text); err != nil {
			return Row{}, &LineError{Line: r.line, Err: err}
		}
		return Row{r.line, r.cells}, nil
	}
	switch err := r.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Row{}, &LineError{Line: r.line + 1, Err: errLongRow, Fatal: true}
	case err != nil:
		return Row{}, fmt.Errorf("the file breaks off after line %d: %w", r.line, err)
	}
	// Any object may omit a key, so only the end shows that a column is not there.
	if err := r.missing(); err != nil {
		return Row{}, err
	}
	return Row{}, io.EOF
}

func (r *ndjsonReader) decode(text []byte) error {
	if !utf8.Valid(text) {
		return errNotUTF8
	}
	reset(r.cells)
	r.json.ResetBytes(text)
	var twice error
	err := r.json.ObjBytes(func(_ *jx.Decoder, key []byte) error {
		fields := r.fieldsOf(key)
		if fields == nil {
			return r.json.Skip()
		}
		cell, err := r.cell()
		for _, field := range fields {
			if r.cells[field].Text != "" {
				twice = fmt.Errorf("%s is given twice", r.fields[field].Column)
			}
			r.cells[field] = cell
		}
		return err
	})
	if err != nil || !errors.Is(r.json.Skip(), io.EOF) {
		return errNotObject
	}
	return twice
}

func (r *ndjsonReader) fieldsOf(key []byte) []int {
	fields, known := r.keys[string(key)]
	if !known {
		if fields = r.match(string(key)); len(r.keys) < maxKeys {
			r.keys[string(key)] = fields
		}
	}
	return fields
}

func (r *ndjsonReader) cell() (Cell, error) {
	kind := JSON
	switch r.json.Next() {
	case jx.String:
		text, err := r.json.Str()
		return Cell{text, Exact}, err
	case jx.Null:
		return Cell{}, r.json.Null()
	case jx.Number:
		kind = Number
	default:
	}
	raw, err := r.json.Raw()
	return Cell{string(bytes.TrimSpace(raw)), kind}, err
}
