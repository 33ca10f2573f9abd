package table

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"

	"github.com/go-faster/jx"
)

// A Date is a date or a time, which a spreadsheet is welcome to read as one.
type Date string

// A Writer writes rows whose values are of type string, int64, Date or json.RawMessage.
type Writer interface {
	Write(values ...any) error
	// Flush must follow the last row.
	Flush() error
}

type csvWriter struct {
	csv    *csv.Writer
	record []string
}

// NewCSVWriter returns a writer of CSV in which text stays text in a spreadsheet.
func NewCSVWriter(out io.Writer, columns []string) Writer {
	// Errors stick to these buffers until Flush.
	buffered := bufio.NewWriter(out)
	_, _ = buffered.WriteRune('\uFEFF') // without it Excel does not read UTF-8
	w := &csvWriter{csv: csv.NewWriter(buffered)}
	_ = w.csv.Write(columns)
	return w
}

func (w *csvWriter) Write(values ...any) error {
	w.record = w.record[:0]
	for _, value := range values {
		switch value := value.(type) {
		case string:
			w.record = append(w.record, guard(value))
		case json.RawMessage:
			w.record = append(w.record, string(value))
		default:
			w.record = append(w.record, fmt.Sprint(value))
		}
	}
	return w.csv.Write(w.record)
}

func (w *csvWriter) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

type ndjsonWriter struct {
	out     *bufio.Writer
	columns []string
	json    jx.Encoder
}

// NewNDJSONWriter returns a writer of one object a line, without its empty values.
func NewNDJSONWriter(out io.Writer, columns []string) Writer {
	return &ndjsonWriter{out: bufio.NewWriter(out), columns: columns}
}

func (w *ndjsonWriter) Write(values ...any) error {
	w.json.Reset()
	w.json.ObjStart()
	for i, value := range values {
		switch value := value.(type) {
		case int64:
			w.json.FieldStart(w.columns[i])
			w.json.Int64(value)
		case json.RawMessage:
			if len(value) > 0 {
				w.json.FieldStart(w.columns[i])
				w.json.Raw(value)
			}
		default:
			if text := fmt.Sprint(value); text != "" {
				w.json.FieldStart(w.columns[i])
				w.json.Str(text)
			}
		}
	}
	w.json.ObjEnd()
	_, err := w.out.Write(append(w.json.Bytes(), '\n'))
	return err
}

func (w *ndjsonWriter) Flush() error { return w.out.Flush() }
