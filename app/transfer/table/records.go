package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
)

const quotingAdvice = "put a cell with quotes in quotes, and double those inside"

// A parser splits text into records.
type parser interface {
	// next returns a record and the line on which it begins, a *LineError, or what reading failed with.
	next() (record []string, line int, err error)
}

func newParser(input io.Reader, separator rune) parser {
	if separator == '\t' {
		return newTSVParser(input)
	}
	p := &csvParser{limit: &io.LimitedReader{R: input}}
	p.csv = csv.NewReader(p.limit)
	p.csv.Comma, p.csv.FieldsPerRecord, p.csv.ReuseRecord, p.csv.TrimLeadingSpace = separator, -1, true, true
	return p
}

type csvParser struct {
	csv *csv.Reader
	// limit ends the input a little after a row's greatest length, or an open quote would swallow the file.
	limit *io.LimitedReader
}

func (p *csvParser) next() (record []string, line int, err error) {
	start := p.csv.InputOffset()
	p.limit.N = 2 * MaxRowBytes
	record, err = p.csv.Read()
	switch bad, malformed := errors.AsType[*csv.ParseError](err); {
	case malformed:
		line, err = bad.StartLine, fmt.Errorf("%w; %s", bad.Err, quotingAdvice)
	case err != nil:
		return nil, 0, err
	default:
		line, _ = p.csv.FieldPos(0)
	}
	if p.csv.InputOffset()-start > MaxRowBytes {
		err = errLongRow
	}
	if err != nil {
		return nil, 0, &LineError{Line: line, Err: err, Fatal: true}
	}
	return record, line, nil
}
