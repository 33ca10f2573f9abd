package behaviorevent

import (
	"fmt"
	"slices"
	"strings"
)

// This file lays aggregates out as rows, for the modules that keep them in tables.

// AppendValues appends the counts, in order, to a row to be written.
func (c Counts) AppendValues(row ...any) []any {
	return append(row, c.Views, c.Likes, c.Comments, c.Collections, c.Shares)
}

// AppendFields appends pointers to the counts, in order, to a row to be read.
func (c *Counts) AppendFields(row ...any) []any {
	return append(row, &c.Views, &c.Likes, &c.Comments, &c.Collections, &c.Shares)
}

// EachSignal repeats a piece of SQL for every signal, with its name in the
// place of each #, and joins the pieces with commas.
func EachSignal(template string) string {
	pieces := make([]string, len(Signals))
	for i, s := range Signals {
		pieces[i] = strings.ReplaceAll(template, "#", s.String())
	}
	return strings.Join(pieces, ", ")
}

// rowsOf makes a table of arrays of some types, whose placeholders start at first.
// Unnesting them side by side spares PostgreSQL a temporary table for each.
func rowsOf(first int, types string) string {
	var arrays []string
	for i, name := range strings.Split(types, ", ") {
		arrays = append(arrays, fmt.Sprintf("unnest($%d::%s[])", first+i, name))
	}
	return "(SELECT " + strings.Join(arrays, ", ") + ")"
}

var countTypes = EachSignal("bigint")

// AggregateColumns names what Aggregate.Values returns.
var AggregateColumns = "article_id, version, " + EachSignal("#") + ", day, " + EachSignal("day_#") + ", quarter, " + EachSignal("quarter_#")

// AggregateRows is a table named n of an array of each of AggregateColumns, from $1 on.
var AggregateRows = rowsOf(1, "text, bigint, "+countTypes+", int, "+countTypes+", int, "+countTypes) + " AS n (" + AggregateColumns + ")"

// Values returns the article's id, the version, the total and the newest
// periods as a row to be written.
func (a *Aggregate) Values() []any {
	row := append(make([]any, 0, 19), a.ArticleID, a.Version)
	row = a.Total.AppendValues(row...)
	row = a.Day.AppendValues(append(row, a.Day.Number)...)
	return a.Quarter.AppendValues(append(row, a.Quarter.Number)...)
}

// Fields returns pointers to what Values returns, as a row to be read.
func (a *Aggregate) Fields() []any {
	row := a.Total.AppendFields(&a.ArticleID, &a.Version)
	row = a.Day.AppendFields(append(row, &a.Day.Number)...)
	return a.Quarter.AppendFields(append(row, &a.Quarter.Number)...)
}

// A Cell is one earlier period of one aggregate.
type Cell struct {
	ArticleID string
	Version   int64
	Period
}

// CellColumns names what Cell.Values returns.
var CellColumns = "article_id, version, period, " + EachSignal("#")

// CellRows returns a table named n of an array of each of CellColumns, from the placeholder first on.
func CellRows(first int) string {
	return rowsOf(first, "text, bigint, int, "+countTypes) + " AS n (" + CellColumns + ")"
}

// Values returns the cell as a row to be written.
func (c Cell) Values() []any { return c.AppendValues(c.ArticleID, c.Version, c.Number) }

// Fields returns the cell as a row to be read.
func (c *Cell) Fields() []any { return c.AppendFields(&c.ArticleID, &c.Version, &c.Number) }

// A Horizon is the first day and the first quarter hour of interest.
type Horizon struct{ Day, Quarter int32 }

// A Grain is a length of period. It lets one piece of code serve days and quarter hours.
type Grain struct {
	// Name is the plural in the names of tables.
	Name    string
	Earlier func(*Aggregate) *[]Period
	First   func(Horizon) int32
}

// The grains.
var (
	Days     = Grain{"days", func(a *Aggregate) *[]Period { return &a.EarlierDays }, func(h Horizon) int32 { return h.Day }}
	Quarters = Grain{"quarters", func(a *Aggregate) *[]Period { return &a.EarlierQuarters }, func(h Horizon) int32 { return h.Quarter }}
	Grains   = []Grain{Days, Quarters}
)

// Cells returns the earlier periods of aggregates.
func (g Grain) Cells(aggregates []Aggregate) []Cell {
	var cells []Cell
	for i := range aggregates {
		a := &aggregates[i]
		for _, period := range *g.Earlier(a) {
			cells = append(cells, Cell{a.ArticleID, a.Version, period})
		}
	}
	return cells
}

// SetCells makes cells the earlier periods of aggregates, which are in the order of their ids.
func (g Grain) SetCells(aggregates []Aggregate, cells []Cell) {
	for i := range aggregates {
		*g.Earlier(&aggregates[i]) = nil
	}
	for _, cell := range cells {
		i, found := slices.BinarySearchFunc(aggregates, cell.ArticleID, func(a Aggregate, id string) int { return strings.Compare(a.ArticleID, id) })
		if found {
			earlier := g.Earlier(&aggregates[i])
			*earlier = append(*earlier, cell.Period)
		}
	}
}
