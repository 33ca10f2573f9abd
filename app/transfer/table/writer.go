package table

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"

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
	out    *bufio.Writer
	record []string
}

// NewCSVWriter returns a writer of CSV in which text stays text in a spreadsheet.
func NewCSVWriter(out io.Writer, columns []string) Writer {
	w := &csvWriter{out: bufio.NewWriter(out)}
	// Without the mark Excel does not read UTF-8. An error sticks to the buffer until Flush.
	_, _ = w.out.WriteString("\uFEFF" + strings.Join(columns, ",") + "\n")
	return w
}

func (w *csvWriter) Write(values ...any) error {
	w.record = w.record[:0]
	for _, value := range values {
		switch value := value.(type) {
		case string:
			w.record = append(w.record, quote(guard(value)))
		case json.RawMessage:
			w.record = append(w.record, quote(guard(string(value))))
		default:
			w.record = append(w.record, fmt.Sprint(value))
		}
	}
	_, err := w.out.WriteString(strings.Join(w.record, ",") + "\n")
	return err
}

// quote keeps a cell whole, also in a spreadsheet that splits at several separators.
func quote(text string) string {
	if !strings.ContainsAny(text, `",`+cellBreaks) {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}

func (w *csvWriter) Flush() error { return w.out.Flush() }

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
