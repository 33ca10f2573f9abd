package transfer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hotboard/hotboard/app/transfer/table"
	"github.com/hotboard/hotboard/platform/httpapi"
)

// linesOfFault is how many lines are named for one fault.
const linesOfFault = 5

// badRows are the faults of a file. One that is in every row takes one place, and hides no other.
type badRows struct{ faults []fault }

type fault struct {
	cause string
	// lines has one more than is shown, if there are more. It is empty for a fault of the whole file.
	lines []int
}

func (b *badRows) any() bool  { return len(b.faults) > 0 }
func (b *badRows) full() bool { return len(b.faults) == httpapi.MaxFaults }

func (b *badRows) add(err error) {
	found := fault{cause: err.Error()}
	if inRow, ok := errors.AsType[*table.LineError](err); ok {
		found = fault{inRow.Err.Error(), []int{inRow.Line}}
	}
	switch i := slices.IndexFunc(b.faults, func(f fault) bool { return f.cause == found.cause }); {
	case i < 0 && !b.full():
		b.faults = append(b.faults, found)
	case i >= 0 && len(b.faults[i].lines) <= linesOfFault:
		b.faults[i].lines = append(b.faults[i].lines, found.lines...)
	}
}

func (b *badRows) Error() string {
	text := []string{"nothing was imported:"}
	for _, f := range slices.SortedStableFunc(slices.Values(b.faults), func(a, b fault) int { return slices.Compare(a.lines, b.lines) }) {
		text = append(text, f.String())
	}
	if b.full() {
		text = append(text, "and maybe more")
	}
	return strings.Join(text, "\n  ")
}

func (f fault) String() string {
	var places []string
	for i, line := range f.lines {
		if places = append(places, "line "+strconv.Itoa(line)); i == linesOfFault {
			places[i] = "and more"
		}
	}
	if places == nil {
		return f.cause
	}
	return fmt.Sprintf("%s: %s", strings.Join(places, ", "), f.cause)
}
