package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"

	"github.com/hotboard/hotboard/app/transfer/table"
	"github.com/hotboard/hotboard/platform/httpapi"
)

// batchBytes of cells fit in a request, however they are escaped.
const batchBytes = 2 << 20

// errSkip is how a conversion leaves a row out.
var errSkip = errors.New("skip the row")

// A pass reads a file once, and sends its rows as batches of T.
type pass[T any] struct {
	label     string
	batchSize int
	convert   func([]table.Cell) (T, error)
	// key, if set, returns what must not be twice in a batch.
	key func(T) string
	// send sends a batch that offset items came before. With onlyCheck it must store nothing.
	send   func(batch []T, offset int64, onlyCheck bool) error
	dryRun bool

	sent, skipped int64
	faults        fileError

	batch []T
	lines []int
	keys  map[string]bool
	bytes int
}

// run returns *fileError for the file's faults. After the first it only looks for more.
func (p *pass[T]) run(ctx context.Context, s *source) error {
	bar := s.to.bar(p.label, s.size)
	defer bar.Close()
	rows, err := table.NewReader(io.TeeReader(s.content(), bar), s.fields)
	if err != nil {
		p.faults.add(err)
		return &p.faults
	}
	p.keys = map[string]bool{}
	for more := true; more && !p.faults.full(); {
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		row, err := rows.Next()
		if err == nil {
			if err := p.add(row); err != nil {
				return err
			}
			continue
		}
		if !errors.Is(err, io.EOF) {
			p.faults.add(err)
		}
		fault, inRow := errors.AsType[*table.LineError](err)
		more = inRow && !fault.Fatal
	}
	if err := p.flush(); err != nil {
		return err
	}
	if s.columns, s.ignored = rows.Columns(), rows.Ignored(); p.faults.any() {
		return &p.faults
	}
	return nil
}

func (p *pass[T]) add(row table.Row) error {
	item, err := p.convert(row.Cells)
	switch {
	case errors.Is(err, errSkip):
		p.skipped++
		return nil
	case err != nil:
		p.faults.add(&table.LineError{Line: row.Line, Err: err})
		return nil //nolint:nilerr // it is reported with the others
	}
	if len(p.batch) == p.batchSize || p.bytes >= batchBytes || (p.key != nil && p.keys[p.key(item)]) {
		if err := p.flush(); err != nil {
			return err
		}
	}
	if p.key != nil {
		p.keys[p.key(item)] = true
	}
	p.batch, p.lines = append(p.batch, item), append(p.lines, row.Line)
	for _, cell := range row.Cells {
		p.bytes += len(cell.Text)
	}
	return nil
}

// itemLocation matches where the server found a fault, such as body.events[3].user_id.
var itemLocation = regexp.MustCompile(`^body\.\w+\[(\d+)\]\.?(.*)`)

func (p *pass[T]) flush() error {
	if len(p.batch) == 0 {
		return nil
	}
	err := p.send(p.batch, p.sent, p.dryRun || p.faults.any())
	if problem, ok := errors.AsType[*httpapi.Problem](err); ok && problem.Status == http.StatusUnprocessableEntity && problem.Errors != nil {
		for _, fault := range problem.Errors {
			match := itemLocation.FindStringSubmatch(fault.Location)
			if match == nil {
				return err
			}
			index, _ := strconv.Atoi(match[1]) // the pattern matched digits
			field := match[2]
			if field == "as_of" {
				field = asOfField
			}
			p.faults.add(&table.LineError{Line: p.lines[index], Err: fmt.Errorf("%s: %s", field, fault.Message)})
		}
	} else if err != nil {
		return err
	}
	p.sent += int64(len(p.batch))
	p.batch, p.lines, p.bytes = p.batch[:0], p.lines[:0], 0
	clear(p.keys)
	return nil
}
