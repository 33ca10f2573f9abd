package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// headerLines is how far down the header may be.
const headerLines = 30

type csvReader struct {
	*matcher
	parser    parser
	separator rune
	// above is the number of lines above the header, and line the last one on which a row began.
	above, line int
	// columns has the fields of each column, up to the last that has a name.
	columns [][]int
	cells   []Cell
}

func newCSVReader(text io.Reader, head []byte, fields []Field) (*csvReader, error) {
	header := findHeader(head, fields)
	_, _ = io.CopyN(io.Discard, text, int64(header.offset)) // those bytes are buffered
	r := &csvReader{matcher: newMatcher(fields), separator: header.separator, above: header.above, cells: make([]Cell, len(fields))}
	r.parser = newParser(text, header.separator)
	reset(r.cells)
	names, err := r.record()
	if err != nil {
		return nil, err
	}
	for _, name := range names[:width(names)] {
		matched := r.match(name)
		if matched != nil && slices.ContainsFunc(r.columns, func(other []int) bool { return slices.Equal(other, matched) }) {
			return nil, &LineError{Line: r.line, Err: fmt.Errorf("two columns are named %.60q; rename one", name)}
		}
		r.columns = append(r.columns, matched)
	}
	return r, r.missing()
}

// A header is where the columns' names are, and what separates them.
type header struct {
	above, offset int
	separator     rune
}

// findHeader picks the line and separator that name the most fields, or
// failing that give the most cells, so that a message can list the columns.
func findHeader(head []byte, fields []Field) header {
	best, bestScore := header{separator: ','}, []int{0, 0}
	var at header
	for line := range bytes.Lines(head) {
		for _, at.separator = range ",;\t|" {
			names, _, _ := newParser(bytes.NewReader(line), at.separator).next() // a title may be bad CSV
			m, matched := newMatcher(fields), 0
			for _, name := range names {
				matched += len(m.match(name))
			}
			if score := []int{matched, width(names)}; slices.Compare(score, bestScore) > 0 {
				best, bestScore = at, score
			}
		}
		if at.above, at.offset = at.above+1, at.offset+len(line); at.above == headerLines {
			break
		}
	}
	return best
}

// width returns the number of cells without the empty ones at the end.
func width(record []string) int {
	n := len(record)
	for n > 0 && strings.TrimSpace(record[n-1]) == "" {
		n--
	}
	return n
}

// record returns the next record that is not blank.
func (r *csvReader) record() ([]string, error) {
	for {
		record, line, err := r.parser.next()
		switch fault, inRow := errors.AsType[*LineError](err); {
		case inRow:
			fault.Line += r.above
			return nil, fault
		case errors.Is(err, io.EOF):
			return nil, io.EOF
		case err != nil:
			return nil, fmt.Errorf("the file breaks off after line %d: %w", r.line, err)
		}
		if r.line = r.above + line; width(record) > 0 {
			return record, nil
		}
	}
}

// Next implements Reader.
func (r *csvReader) Next() (Row, error) {
	record, err := r.record()
	if err != nil {
		return Row{}, err
	}
	if err := r.check(record); err != nil {
		return Row{}, &LineError{Line: r.line, Err: err}
	}
	for column, fields := range r.columns {
		for _, field := range fields {
			if !utf8.ValidString(record[column]) {
				return Row{}, &LineError{Line: r.line, Err: errNotUTF8, Fatal: true}
			}
			r.cells[field] = cellOf(record[column])
		}
	}
	return Row{r.line, r.cells}, nil
}

// check refuses a record whose cells may not be under their names.
func (r *csvReader) check(record []string) error {
	switch {
	case len(record) < len(r.columns):
		return fmt.Errorf("the header has %d cells, and this row only %d", len(r.columns), len(record))
	case width(record) > len(r.columns):
		return fmt.Errorf("the header has %d cells, and this row %d; put a cell that holds %q in quotes", len(r.columns), width(record), r.separator)
	}
	return nil
}
