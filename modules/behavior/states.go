package behavior

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// A stateKey names a like, a collection or an identified comment.
type stateKey struct {
	// holder is the reader, or the comment's id.
	holder  string
	signal  behaviorevent.Signal
	article string
}

func (k stateKey) compare(other stateKey) int {
	if c := strings.Compare(k.holder, other.holder); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(k.signal, other.signal), strings.Compare(k.article, other.article))
}

func stateKeyOf(e *event) stateKey {
	if e.signal == behaviorevent.Comments {
		return stateKey{string(e.comment), e.signal, string(e.article)}
	}
	return stateKey{string(e.reader), e.signal, string(e.article)}
}

// A state is a row of behavior.states.
type state struct {
	stateKey
	active        bool
	newest, added int64
	addedDay      int32
	author        string

	stored, changed bool
}

const (
	stateColumns = `holder, signal, article_id, active, newest, added, added_day, author`
	stateRows    = `unnest($1::text[], $2::smallint[], $3::text[], $4::bool[], $5::bigint[], $6::bigint[], $7::int[], $8::text[])`
)

func (s *state) fields() []any {
	return []any{&s.holder, (*uint8)(&s.signal), &s.article, &s.active, &s.newest, &s.added, &s.addedDay, &s.author}
}

func (s *state) values() []any {
	return []any{s.holder, int16(s.signal), s.article, s.active, s.newest, s.added, s.addedDay, s.author}
}

// addedAt returns where the state's count was added.
func (s *state) addedAt() moment {
	return moment{quarter: behaviorevent.QuarterOf(time.UnixMicro(s.added)), day: s.addedDay}
}

// settleStates applies events that turn something on or off, or erase a reader, in order.
func (m *Module) settleStates(ctx context.Context, tx pgx.Tx, changes *ledger, events []*event) error {
	for {
		n := slices.IndexFunc(events, func(e *event) bool { return e.action == erase })
		if n < 0 {
			_, err := m.turn(ctx, tx, changes, events)
			return err
		}
		if _, err := m.turn(ctx, tx, changes, events[:n]); err != nil {
			return err
		}
		undone, err := m.erase(ctx, tx, changes.lane, events[n])
		if err != nil {
			return fmt.Errorf("erase a reader: %w", err)
		}
		if err := takeBack(ctx, tx, changes, undone); err != nil {
			return err
		}
		events = events[n+1:]
	}
}

// turns counts the events that changed no count, and those that took one back.
type turns struct{ unchanged, undone int64 }

func (m *Module) turn(ctx context.Context, tx pgx.Tx, changes *ledger, events []*event) (made turns, err error) {
	events, err = m.dropErased(ctx, tx, events)
	if err != nil {
		return made, err
	}
	states, ofEvent, err := loadStates(ctx, tx, events)
	if err != nil {
		return made, err
	}
	var undone []state
	for i, e := range events {
		s, on := ofEvent[i], e.action == turnOn
		if e.at < s.newest || on == s.active {
			made.unchanged++
		}
		if e.at < s.newest {
			continue
		}
		switch {
		case on && !s.active:
			at := m.momentOf(e.at)
			s.added, s.addedDay = e.at, at.day
			changes.add(e.article, e.signal, at, 1)
		case !on && s.active:
			undone = append(undone, *s)
		}
		if on && e.signal == behaviorevent.Comments && s.author == "" {
			s.author = string(e.reader)
		}
		s.active, s.newest, s.changed = on, e.at, true
	}
	if err := storeStates(ctx, tx, states); err != nil {
		return made, err
	}
	made.undone = int64(len(undone))
	return made, takeBack(ctx, tx, changes, undone)
}

// loadStates returns the states that events touch, in the order of the table's index, and each event's own.
func loadStates(ctx context.Context, tx pgx.Tx, events []*event) (states, ofEvent []*state, err error) {
	if len(events) == 0 {
		return nil, nil, nil
	}
	byKey := make(map[stateKey]*state, len(events))
	ofEvent = make([]*state, len(events))
	for i, e := range events {
		key := stateKeyOf(e)
		if ofEvent[i] = byKey[key]; ofEvent[i] == nil {
			ofEvent[i] = &state{stateKey: key}
			byKey[key], states = ofEvent[i], append(states, ofEvent[i])
		}
	}
	slices.SortFunc(states, func(a, b *state) int { return a.compare(b.stateKey) })

	stored, err := postgres.Select(ctx, tx, (*state).fields, `
		SELECT `+stateColumns+` FROM unnest($1::text[], $2::smallint[], $3::text[]) AS wanted (holder, signal, article_id)
		JOIN behavior.states USING (holder, signal, article_id)`,
		postgres.Columns(states, func(s *state) []any { return []any{s.holder, int16(s.signal), s.article} })...)
	if err != nil {
		return nil, nil, fmt.Errorf("read states: %w", err)
	}
	for _, s := range stored {
		s.stored = true
		*byKey[s.stateKey] = s
	}
	return states, ofEvent, nil
}

// storeStates knows which rows exist, and copying new ones in costs a third of an upsert.
func storeStates(ctx context.Context, tx pgx.Tx, states []*state) error {
	var fresh, changed []*state
	for _, s := range states {
		switch {
		case !s.stored:
			fresh = append(fresh, s)
		case s.changed:
			changed = append(changed, s)
		}
	}
	if err := postgres.Copy(ctx, tx, "behavior.states", stateColumns, fresh, (*state).values); err != nil {
		return fmt.Errorf("add states: %w", err)
	}
	err := postgres.Write(ctx, tx, `
		UPDATE behavior.states s SET active = n.active, newest = n.newest, added = n.added, added_day = n.added_day, author = n.author
		FROM `+stateRows+` AS n (`+stateColumns+`)
		WHERE (s.holder, s.signal, s.article_id) = (n.holder, n.signal, n.article_id)`, changed, (*state).values)
	if err != nil {
		return fmt.Errorf("change states: %w", err)
	}
	return nil
}
