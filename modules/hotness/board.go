package hotness

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/goccy/go-json"
	"github.com/zeebo/xxh3"
)

const (
	maxLimit = 100
	// A finished board is deep enough to fill the longest page after the most omissions.
	maxOmitted = 20
	depth      = maxLimit + maxOmitted
	// sharedFor is how long Redis keeps a board. None is good for longer than a minute.
	sharedFor = time.Minute
)

// A boardKey names a board.
type boardKey struct {
	Board, Channel, Tag, Period, By string
	// Feed asks for the first page of the feed that the board leads.
	Feed bool
}

// A board is a finished one, as replicas share it. It is not changed once made.
type board struct {
	// It is right for as long as Revision is the present one, and from At until Until.
	Revision  int64
	At, Until time.Time
	// Floor speeds up the making of the next one.
	Floor    floor
	Standing standing
	// Entries are the ranked items, and for a feed the newest others after them.
	Entries []entry

	firstPages sync.Map // of a feed: the encoded page for each limit
}

// An entry is an encoded item, without the rank, which depends on the request.
type entry struct {
	ID          string
	PublishedAt time.Time
	// Pin is the position that it is pinned to, or 0.
	Pin  int
	JSON json.RawMessage
}

func entriesOf(items []item) ([]entry, error) {
	entries := make([]entry, len(items))
	for i, it := range items {
		it.Rank = 0
		encoded, err := json.Marshal(it)
		if err != nil {
			return nil, fmt.Errorf("encode an item: %w", err)
		}
		entries[i] = entry{it.id, it.publishedAt, it.pin(), encoded}
	}
	return entries, nil
}

// appendTo appends the item to a JSON array, with a rank unless that is 0.
func (e entry) appendTo(array []byte, rank int) []byte {
	if array[len(array)-1] != '[' {
		array = append(array, ',')
	}
	if rank == 0 {
		return append(array, e.JSON...)
	}
	array = strconv.AppendInt(append(array, `{"rank":`...), int64(rank), 10)
	return append(append(array, ','), e.JSON[1:]...)
}

func (b *board) goodAt(revision int64, now time.Time) bool {
	const skew = time.Second // between the clocks of replicas
	return b != nil && b.Revision >= revision && now.After(b.At.Add(-skew)) && now.Before(b.Until)
}

// current returns a board as it is now: the last one if nothing has changed,
// else another replica's, else a new one.
func (m *Module) current(ctx context.Context, key boardKey, revision int64, last *board) (_ *board, asOf time.Time, err error) {
	b, now := last, m.Now().UTC().Truncate(time.Microsecond)
	if !b.goodAt(revision, now) {
		// Settings are in the name, since they change boards but not the revision.
		name := fmt.Sprintf("board:%s:%x", key.Board, xxh3.Hash128(fmt.Appendf(nil, "%#v %v %v", key, m.settings.Formula, m.settings.Zone)).Bytes())
		if b = new(board); json.Unmarshal(m.Redis.Get(ctx, name, revision), b) != nil || !b.goodAt(revision, now) {
			if b, err = m.make(ctx, key, last); err != nil {
				return nil, time.Time{}, err
			}
			m.share(ctx, name, b)
		}
	}
	if key.Board == trending || b.At.After(now) {
		return b, b.At, nil // trending's scores are exact only for that moment
	}
	return b, now, nil
}

func (m *Module) share(ctx context.Context, name string, b *board) {
	if m.Redis == nil {
		return
	}
	if encoded, err := json.Marshal(b); err == nil {
		m.Redis.Put(ctx, name, b.Revision, encoded, sharedFor)
	}
}

func (m *Module) make(ctx context.Context, key boardKey, last *board) (*board, error) {
	b := new(board)
	return b, m.look(ctx, func(v view) error {
		r, err := v.ranking(ctx, key)
		if err != nil {
			return err
		}
		var guess *floor
		if last != nil && last.Floor.Points > 0 {
			guess = &floor{last.Floor.Tier, last.Floor.Points * 0.9} // scores may have fallen a little
		}
		n := depth
		if key.Feed {
			n = feedLead
		}
		places, lowest, err := r.best(ctx, n, guess)
		if err != nil {
			return err
		}
		b.Revision, b.At, b.Floor, b.Standing = v.revision, v.now, lowest, standingOf(places)
		items, err := r.items(ctx, b.Standing)
		if err != nil {
			return err
		}
		if b.Until, err = r.nextChange(ctx, items); err != nil {
			return err
		}
		if key.Feed {
			others, err := v.older(ctx, key, b.walk(), maxLimit+1)
			if err != nil {
				return err
			}
			items = append(items, others...)
		}
		b.Entries, err = entriesOf(items)
		return err
	})
}

// nextChange returns when time alone may next change the board.
func (r *ranking) nextChange(ctx context.Context, items []item) (time.Time, error) {
	// Days and quarter hours begin on the minute.
	times := append([]time.Time{r.now.Truncate(time.Minute).Add(time.Minute)}, r.rules.changes...)
	if r.key.Board == trending {
		times = append(times, r.now.Add(time.Second))
	}
	for _, it := range items {
		if agesOut := it.publishedAt.Add(r.formula.maxAge()); r.key.Board == hot && agesOut.After(r.now) {
			times = append(times, agesOut)
		}
	}
	var embargoEnds *time.Time
	err := r.tx.QueryRow(ctx, `SELECT min(published_at) FROM hotness.articles WHERE published AND NOT held AND published_at > $1`, r.now).Scan(&embargoEnds)
	if err != nil {
		return time.Time{}, fmt.Errorf("find the next embargo: %w", err)
	}
	if embargoEnds != nil {
		times = append(times, *embargoEnds)
	}
	return slices.MinFunc(times, time.Time.Compare), nil
}
