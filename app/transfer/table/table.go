// Package table reads and writes rows with named columns: CSV and TSV as
// people save them, and NDJSON. It holds one row at a time.
package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxRowBytes is the length of the longest row.
const MaxRowBytes = 1 << 20

// headBytes is how much of a file's start decides how it is read.
const headBytes = 64 << 10

var (
	errLongRow = fmt.Errorf("the row is longer than %d MiB; is a closing quote missing?", MaxRowBytes>>20)
	errNotUTF8 = errors.New("the text is not UTF-8; save the file as UTF-8")
)

// A Kind says how far a cell's text can be trusted.
type Kind uint8

// The kinds of cell.
const (
	// Loose is a plain cell, which a program may have reformatted.
	Loose Kind = iota
	// Exact is text that was marked as text: a JSON string, or a cell guarded by an apostrophe.
	Exact
	// Number is a number in NDJSON.
	Number
	// JSON is an array, an object or a boolean in NDJSON.
	JSON
	// Absent is no cell at all: the file has no such column, or the object no such key.
	Absent
)

// A Cell is one value. An empty one has no text.
type Cell struct {
	Text string
	Kind Kind
}

func reset(cells []Cell) {
	for i := range cells {
		cells[i] = Cell{Kind: Absent}
	}
}

// A Row has a cell for each field, in their order. It is valid until the next row is read.
type Row struct {
	Line  int
	Cells []Cell
}

// A LineError is a fault in one row.
type LineError struct {
	Line int
	Err  error
	// Fatal is set if the rows after it cannot be read.
	Fatal bool
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// A Reader yields the rows of a file.
type Reader interface {
	// Next returns the next row that is not blank, a *LineError, or io.EOF.
	Next() (Row, error)
	// Ignored returns the first few columns so far that no field has used.
	Ignored() []string
	// Columns returns for each field the plain name of the column that has held it so far, if any.
	Columns() []string
}

var (
	ndjsonStart = regexp.MustCompile(`^\s*\{`)
	arrayStart  = regexp.MustCompile(`^\s*\[\s*\{`)
)

// NewReader returns a reader of some fields. It tells the format, and whether
// the file is compressed, from the content.
func NewReader(file io.Reader, fields []Field) (Reader, error) {
	raw := bufio.NewReader(file)
	file = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" { // the next Peek reports an error again
		var err error
		if file, err = gzip.NewReader(raw); err != nil {
			return nil, fmt.Errorf("decompress: %w", err)
		}
	}
	// Nop leaves bad UTF-8 to be refused. A decoder would replace it, and so change an id.
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), headBytes)
	head, err := text.Peek(headBytes)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("read the file: %w", err)
	case len(bytes.TrimSpace(head)) == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return nil, errors.New("the file is a workbook or a ZIP archive; save its table as CSV")
	case arrayStart.Match(head):
		return nil, errors.New("the file is one JSON array; put each object on a line of its own, as jq -c '.[]' does")
	}
	if file = text; !bytes.Contains(head, []byte("\n")) {
		file, head = macLines{text}, bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	if ndjsonStart.Match(head) {
		return newNDJSONReader(file, fields), nil
	}
	return newCSVReader(file, head, fields)
}

// macLines reads a file whose lines end in a carriage return alone.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}
