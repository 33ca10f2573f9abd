package hotboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"
)

// retryFor is well within the hour for which a server is sure to remember an
// id. Past that hour, a resend could count twice.
const retryFor = 30 * time.Minute

// warnAfter is how many failures pass in silence. Without a warning, a wrong address would show only after retryFor.
const warnAfter = 3

// deliver returns when each event is stored or given up.
func (s *Sender) deliver(ctx context.Context, events []Event, deadline time.Time) {
	for len(events) > 0 {
		err := s.post(ctx, events, deadline)
		if err == nil {
			return
		}
		if rest := s.dropNamed(events, err); len(rest) < len(events) {
			events = rest
		} else if half := len(events) / 2; half > 0 && badBody(err) {
			s.deliver(ctx, events[:half:half], deadline)
			events = events[half:]
		} else {
			s.giveUp(events, err)
			return
		}
	}
}

func (s *Sender) post(ctx context.Context, events []Event, deadline time.Time) error {
	for failures := 0; ; failures++ {
		_, err := s.client.SendEvents(ctx, EventBatch{Events: events})
		if err == nil || !temporary(err) || badBody(err) {
			return err
		}
		wait := backoff(failures, err)
		if time.Until(deadline) < wait {
			return err
		}
		if failures == warnAfter {
			slog.WarnContext(ctx, "hotboard: cannot deliver events, and keeps trying", "error", err)
		}
		if !sleep(ctx, wait) {
			return fmt.Errorf("%w; the last try: %w", context.Cause(ctx), err)
		}
		if time.Now().After(deadline) { // a frozen process has slept for much longer
			return err
		}
	}
}

// dropNamed gives up on the events that a refusal names, and returns the others.
func (s *Sender) dropNamed(events []Event, err error) (rest []Event) {
	var refused *Error
	if !errors.As(err, &refused) {
		return events
	}
	faults := map[int]Fault{}
	for _, fault := range refused.Errors {
		var index int
		if _, err := fmt.Sscanf(fault.Location, "body.events[%d]", &index); err == nil {
			faults[index] = fault
		}
	}
	for i, event := range events {
		if fault, named := faults[i]; named {
			own := Problem{Title: refused.Title, Status: refused.Status, Detail: fault.Location + ": " + fault.Message, Errors: []Fault{fault}}
			s.giveUp([]Event{event}, &Error{Problem: own})
		} else {
			rest = append(rest, event)
		}
	}
	return rest
}

// badBody reports whether a part of the batch may succeed where the whole failed.
func badBody(err error) bool {
	var refused *Error
	if errors.As(err, &refused) {
		return refused.Status == http.StatusBadRequest || refused.Status == http.StatusRequestEntityTooLarge
	}
	return errors.As(err, new(*json.MarshalerError)) // a time beyond the year 9999
}
