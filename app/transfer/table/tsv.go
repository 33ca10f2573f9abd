package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
)

var errOpenQuote = errors.New("a cell opens with a quote that only a later row closes; " + quotingAdvice)

// A tsvParser reads both kinds of TSV. Spreadsheets quote cells and databases
// do not, so a cell that is not properly quoted is taken as it stands.
type tsvParser struct {
	rows   *bufio.Scanner
	record []string
	// lines is how many have been read.
	lines int
}

func newTSVParser(input io.Reader) *tsvParser {
	p := &tsvParser{rows: bufio.NewScanner(input)}
	p.rows.Buffer(nil, 2*MaxRowBytes) // a row, and the search for a closing quote
	p.rows.Split(p.split)
	return p
}

func (p *tsvParser) next() (record []string, line int, err error) {
	line = p.lines + 1
	found := p.rows.Scan()
	switch err := p.rows.Err(); {
	case errors.Is(err, bufio.ErrTooLong) || len(p.rows.Bytes()) > MaxRowBytes:
		return nil, 0, &LineError{Line: line, Err: errLongRow, Fatal: true}
	case err != nil || !found:
		return nil, 0, cmp.Or(err, io.EOF)
	case slices.ContainsFunc(p.record, swallowsRows):
		return nil, 0, &LineError{Line: line, Err: errOpenQuote, Fatal: true}
	}
	p.lines += bytes.Count(p.rows.Bytes(), []byte("\n"))
	return p.record, line, nil
}

// split is a bufio.SplitFunc that also fills p.record.
func (p *tsvParser) split(data []byte, atEOF bool) (advance int, row []byte, err error) {
	p.record = p.record[:0]
	for len(data) > 0 {
		rest := data[advance:]
		n, quoted := cellLength(rest, atEOF)
		if n == len(rest) && !atEOF {
			break
		}
		cell := strings.TrimSuffix(string(rest[:n]), "\r")
		if quoted {
			cell = strings.ReplaceAll(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`), "\r\n", "\n")
		}
		p.record, advance = append(p.record, cell), min(advance+n+1, len(data))
		if n == len(rest) || rest[n] == '\n' {
			return advance, data[:advance], nil
		}
	}
	return 0, nil, nil
}

// cellLength returns the length of the cell that data starts with, or that of data if the cell may go on.
func cellLength(data []byte, atEOF bool) (n int, quoted bool) {
	if len(data) > 0 && data[0] == '"' {
		n, quoted = quotedLength(data)
		if quoted && n < len(data) && data[n] == '\r' {
			n++
		}
		switch {
		case n == len(data) && !atEOF && n <= MaxRowBytes:
			return n, false
		case quoted && (n == len(data) || data[n] == '\t' || data[n] == '\n'):
			return n, true
		}
	}
	if n = bytes.IndexAny(data, "\t\n"); n < 0 {
		n = len(data)
	}
	return n, false
}

// quotedLength returns the length of data up to and with the quote that closes its first, if there is one.
func quotedLength(data []byte) (n int, closed bool) {
	for n = 1; ; n++ {
		i := bytes.IndexByte(data[n:], '"')
		if i < 0 {
			return len(data), false
		}
		if n += i + 1; n == len(data) || data[n] != '"' {
			return n, true
		}
	}
}

// swallowsRows reports whether a quoted cell may as well be parts of unquoted rows.
func swallowsRows(cell string) bool {
	return strings.Contains(cell, "\n") && strings.Contains(cell, "\t")
}
