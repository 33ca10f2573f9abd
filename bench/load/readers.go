package load

import (
	"slices"
	"strconv"
)

func (e Event) readerID() string { return "u" + strconv.Itoa(int(e.reader)) }

// Collector returns the id of a reader who has collected an article, or "" if there is none.
func (w *Workload) Collector() string {
	for _, e := range w.Events {
		if e.kind == collect {
			return e.readerID()
		}
	}
	return ""
}

// Erase drops the events that stop counting when a reader is erased: all but views and shares.
func (w *Workload) Erase(reader string) {
	w.Events = slices.DeleteFunc(w.Events, func(e Event) bool { return e.kind >= like && e.readerID() == reader })
}
