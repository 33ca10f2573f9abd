package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxListed is the most columns that a message names.
const maxListed = 20

// A Field is a value to be read from each row.
type Field struct {
	Name string
	// Column is where it is, and empty if it is not to be read.
	Column string
	// Required fields must have their column in the file.
	Required bool
}

// NewFields returns fields that are in the columns of their own names, unless
// mapping names others. The first few, as many as required, are required.
func NewFields(names []string, required int, mapping map[string]string) ([]Field, error) {
	taken := map[string]bool{}
	for name, column := range mapping {
		switch i := slices.Index(names, name); {
		case i < 0:
			return nil, fmt.Errorf("--column: there is no field %q; the fields are %s", name, strings.Join(names, ", "))
		case i < required && column == "":
			return nil, fmt.Errorf("--column: %s needs a column", name)
		}
		taken[fold(column)] = true
	}
	fields := make([]Field, len(names))
	for i, name := range names {
		column, mapped := mapping[name]
		// A column "id" that is mapped to the article is not also the event's id.
		if !mapped && (i < required || !taken[fold(name)]) {
			column = name
		}
		fields[i] = Field{Name: name, Column: column, Required: i < required || (mapped && column != "")}
	}
	return fields, nil
}

// fold makes article_id, articleId and "Article ID" one name.
func fold(column string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, column)
	return cmp.Or(letters, strings.TrimSpace(column))
}

// A matcher finds the fields that a file's columns hold.
type matcher struct {
	fields         []Field
	found          []bool // by field
	names, ignored []string
}

func newMatcher(fields []Field) *matcher {
	return &matcher{fields: fields, found: make([]bool, len(fields))}
}

// match returns the indexes of the fields in a column.
func (m *matcher) match(column string) (fields []int) {
	folded := fold(column)
	if folded == "" {
		return nil
	}
	for i, field := range m.fields {
		if fold(field.Column) == folded {
			fields, m.found[i] = append(fields, i), true
		}
	}
	m.names = listed(m.names, column)
	if fields == nil {
		m.ignored = listed(m.ignored, column)
	}
	return fields
}

func listed(names []string, column string) []string {
	name := fmt.Sprintf("%.60q", strings.TrimSpace(column))
	if len(names) == maxListed || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// Ignored implements Reader.
func (m *matcher) Ignored() []string { return m.ignored }

// Columns implements Reader.
func (m *matcher) Columns() []string {
	columns := make([]string, len(m.fields))
	for i, field := range m.fields {
		if m.found[i] {
			columns[i] = fold(field.Column)
		}
	}
	return columns
}

// missing reports the required fields that no column so far has held.
func (m *matcher) missing() error {
	var columns, flags []string
	for i, field := range m.fields {
		if field.Required && !m.found[i] {
			columns, flags = append(columns, fmt.Sprintf("%q", field.Column)), append(flags, "--column "+field.Name+"=COLUMN")
		}
	}
	if columns == nil {
		return nil
	}
	return fmt.Errorf("there is no column %s among %s; name the right one with %s",
		strings.Join(columns, " or "), strings.Join(m.names, ", "), strings.Join(flags, " "))
}
