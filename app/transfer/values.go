package transfer

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/hotboard/hotboard/app/transfer/table"
	"github.com/hotboard/hotboard/platform/ident"
)

// A row converts the cells of one row, and keeps the first fault.
type row struct {
	*source
	cells []table.Cell
	err   error
}

func (r *row) cell(field string) table.Cell {
	return r.cells[slices.IndexFunc(r.fields, func(f table.Field) bool { return f.Name == field })]
}

func (r *row) refuse(field string, cause error) {
	if r.err == nil {
		r.err = fmt.Errorf("%s: %.60q %w", field, r.cell(field).Text, cause)
	}
}

func (r *row) require(fields ...string) {
	for _, field := range fields {
		if r.cell(field).Text == "" && r.err == nil {
			r.err = fmt.Errorf("%s: is required", field)
		}
	}
}

func (r *row) text(field string) string {
	cell := r.cell(field)
	if cell.Kind == table.JSON {
		r.refuse(field, errors.New("must be a string"))
	}
	return cell.Text
}

// mangledID matches an integer that went through floating point: 1.3E+18, 1,3E+18, 1E+18 or 42.0.
var mangledID = regexp.MustCompile(`(?i)^-?(\d[.,]\d+e\+?\d+|\de\+\d+|\d+\.0)$`)

func (r *row) id(field string) string {
	id, kind := r.text(field), r.cell(field).Kind
	if (kind == table.Number && !ident.IsInteger([]byte(id))) || (kind == table.Loose && strings.ContainsAny(id, ".,+") && mangledID.MatchString(id)) {
		r.refuse(field, errors.New("is an id that was turned into a number, and may have lost digits; export the file again with ids as text"))
	}
	return id
}

// placeholders are what logs and programs print where they have no value.
var placeholders = []string{"-", "Null", "(null)", "None", "nil", "<nil>", "undefined", "NaN", "nan", "NA", "<NA>", "N/A", "n/a", "#N/A"}

// optionalID is id for a field that may be empty. Taken for an id, a placeholder would make many events one.
func (r *row) optionalID(field string) string {
	if cell := r.cell(field); cell.Kind == table.Loose && slices.Contains(placeholders, cell.Text) {
		return ""
	}
	return r.id(field)
}

// time returns the zero time for an empty cell.
func (r *row) time(field string) time.Time {
	text := strings.TrimSpace(r.text(field))
	if text == "" {
		return time.Time{}
	}
	t, err := r.times.parse(text)
	if err != nil {
		r.refuse(field, err)
	}
	return t
}

var (
	// 1,204 can only be in thousands, since a count is whole; but 12.000 may be 12.
	zeroDecimals = regexp.MustCompile(`^(\d+)[.,]00?$`)
	thousands    = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|([ \x{a0}\x{202f}]\d{3})+)$`)
	twoWays      = regexp.MustCompile(`^\d+\.000$`)
	exponent     = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[eE]\+?(\d\d?)$`)
	notDigit     = regexp.MustCompile(`\D`)
)

// count returns nil for an empty cell.
func (r *row) count(field string) *int64 {
	text := strings.TrimSpace(r.text(field))
	switch {
	case text == "":
		return nil
	case ident.IsInteger([]byte(text)):
	case thousands.MatchString(text) && !twoWays.MatchString(text):
		text = notDigit.ReplaceAllString(text, "")
	default:
		text = zeroDecimals.ReplaceAllString(withoutExponent(text), "$1")
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		r.refuse(field, errors.New("must be a count in plain digits, such as 1204"))
	}
	return &n
}

// withoutExponent writes out 1.204E+03, but not 1.2E+03, whose other digits may be lost.
func withoutExponent(text string) string {
	parts := exponent.FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	decimals := parts[2]
	power, _ := strconv.Atoi(parts[3]) // the pattern matched digits
	if power > len(decimals) || strings.Trim(decimals[power:], "0") != "" {
		return text
	}
	return parts[1] + decimals[:power]
}

// list reads a JSON array, a PostgreSQL array, or words between commas.
func (r *row) list(field string) any {
	text := r.cell(field).Text
	if strings.HasPrefix(text, "[") || r.cell(field).Kind == table.JSON {
		return r.json(field, "[", `must be a JSON array, such as ["rail", "night"], or words between commas`)
	}
	parts := strings.Split(text, ",")
	if strings.HasPrefix(text, "{") {
		parts = r.postgresArray(field)
	}
	var words []string
	for _, word := range parts {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, word)
		}
	}
	if words == nil {
		return nil
	}
	return words
}

const arrayElement = `("([^"\\]|\\.)*"|[^",{}]+)`

// flatArray is stricter than pgtype, which would also take a JSON object.
var flatArray = regexp.MustCompile(`^\{(` + arrayElement + `(,` + arrayElement + `)*)?\}$`)

// postgresArray reads {rail,"night train",NULL}.
func (r *row) postgresArray(field string) (words []string) {
	var elements []pgtype.Text
	text := r.cell(field).Text
	if !flatArray.MatchString(text) || pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(text), &elements) != nil {
		r.refuse(field, errors.New(`must be an array, such as {rail,night} or ["rail", "night"], or words between commas`))
	}
	for _, element := range elements {
		words = append(words, element.String)
	}
	return words
}

// json reads a JSON value that starts with a bracket, keeping its numbers exact.
func (r *row) json(field, bracket, complaint string) json.RawMessage {
	text := r.cell(field).Text
	if text != "" && (!strings.HasPrefix(text, bracket) || !json.Valid([]byte(text))) {
		r.refuse(field, errors.New(complaint))
	}
	return json.RawMessage(text)
}
