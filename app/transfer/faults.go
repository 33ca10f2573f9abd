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

// A fileError holds the faults of a file. One that is in every row takes one place, and hides no other.
type fileError struct{ faults []fault }

type fault struct {
	cause string
	// lines has one more than is shown, if there are more. It is empty for a fault of the whole file.
	lines []int
}

func (e *fileError) any() bool  { return len(e.faults) > 0 }
func (e *fileError) full() bool { return len(e.faults) == httpapi.MaxFaults }

func (e *fileError) add(err error) {
	found := fault{cause: err.Error()}
	if inRow, ok := errors.AsType[*table.LineError](err); ok {
		found = fault{inRow.Err.Error(), []int{inRow.Line}}
	}
	switch i := slices.IndexFunc(e.faults, func(f fault) bool { return f.cause == found.cause }); {
	case i < 0 && !e.full():
		e.faults = append(e.faults, found)
	case i >= 0 && len(e.faults[i].lines) <= linesOfFault:
		e.faults[i].lines = append(e.faults[i].lines, found.lines...)
	}
}

func (e *fileError) Error() string {
	text := []string{"nothing was imported:"}
	for _, f := range slices.SortedStableFunc(slices.Values(e.faults), func(a, b fault) int { return slices.Compare(a.lines, b.lines) }) {
		text = append(text, f.String())
	}
	if e.full() {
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
