package transfer

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/hotboard/hotboard/app/transfer/table"
)

// Source names a file and says how to read it. Its tags make the command line.
type Source struct {
	File   string            `arg:"" help:"CSV, TSV or NDJSON, plain or gzip."`
	Column map[string]string `env:"-" mapsep:"," placeholder:"FIELD=COLUMN" help:"Read a field from a column of another name, or with FIELD= not at all. Repeatable."`
	Zone   string            `env:"-" placeholder:"ZONE" help:"The zone of times without an offset, such as UTC or Europe/Berlin. By default the site's."`
	Dates  string            `env:"-" enum:",dmy,mdy,unix" default:"" placeholder:"dmy|mdy|unix" help:"Whether 01/02/2026 has the day or the month first, or that 2026030110 is Unix time."`
	DryRun bool              `env:"-" help:"Check every row and store nothing."`
}

// A Console is where a transfer reports. Results go to Out, and notes and progress to Err.
type Console struct{ Out, Err io.Writer }

// printf prints a result, with its numbers grouped in thousands.
func (c Console) printf(format string, args ...any) {
	_, _ = message.NewPrinter(language.English).Fprintf(c.Out, format, args...) // the work is done, whoever listens
}

// bar returns a progress bar, which shows only on a terminal. Close it.
func (c Console) bar(label string, total int64) *progressbar.ProgressBar {
	out := io.Discard
	if file, ok := c.Err.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			out = file
		}
	}
	return progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetPredictTime(true))
}

// A source is an open file, which can be read many times.
type source struct {
	*os.File
	// size is fixed at the start, so that a log which grows reads the same each time.
	size   int64
	fields []table.Field
	times  *timeParser
	to     Console
	// columns are those of the fields in the last reading, and ignored the others.
	columns, ignored []string
}

// open opens the file, to read fields of which the first few are required.
func (s Source) open(site *time.Location, names []string, required int, to Console) (*source, error) {
	fields, err := table.NewFields(names, required, s.Column)
	if err != nil {
		return nil, err
	}
	times := &timeParser{zone: site, order: s.Dates}
	if s.Zone != "" {
		if times.zone, err = time.LoadLocation(s.Zone); err != nil {
			return nil, fmt.Errorf("--zone: %w", err)
		}
	}
	info, err := os.Stat(s.File)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file, and an import reads its file twice", s.File)
	}
	file, err := os.Open(s.File)
	if err != nil {
		return nil, err
	}
	return &source{File: file, size: info.Size(), fields: fields, times: times, to: to}, nil
}

func (s *source) content() io.Reader { return io.NewSectionReader(s.File, 0, s.size) }

// hash names the file's content.
func (s *source) hash() (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, s.content())
	return hex.EncodeToString(hash.Sum(nil)), err
}

// fingerprint names all that decides how the file is read, together with more.
func (s *source) fingerprint(more ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v %q %q %#v", s.fields, s.times.zone, s.times.order, more)))
}

// printNotes tells what was assumed in reading the file, and which flag changes it if it is not too late.
func (s *source) printNotes(changeable bool) {
	note := func(text, advice string) {
		if changeable {
			text += " " + advice
		}
		fmt.Fprintln(s.to.Err, text)
	}
	if len(s.ignored) > 0 {
		note("Ignored columns: "+strings.Join(s.ignored, ", ")+".", "Use --column to read one.")
	}
	if s.times.usedZone {
		note("Times without an offset were read in the zone "+s.times.zone.String()+".", "Use --zone for another.")
	}
}
