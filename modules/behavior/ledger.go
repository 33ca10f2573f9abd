package behavior

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/postgres"
)

// site is the article id under which the whole site's counts are kept. No article can have it.
const site = ""

// A moment is the periods in which something counts.
type moment struct{ quarter, day int32 }

// undated is the moment of an amount that enters totals and no period.
var undated = moment{quarter: -1}

func (m *Module) momentOf(micros int64) moment {
	t := time.UnixMicro(micros)
	return moment{behaviorevent.QuarterOf(t), behaviorevent.DayOf(t, m.settings.Zone)}
}

// An entry is a change to an article's counts at one moment.
type entry struct {
	moment
	behaviorevent.Counts
}

// A ledger gathers what one transaction changes in a lane's counts.
type ledger struct {
	lane    int
	version int64
	entries map[string]*[]entry // by article
}

// openLedger locks a lane's counts until tx ends.
func (m *Module) openLedger(ctx context.Context, tx postgres.Querier, lane int) (*ledger, error) {
	l := &ledger{lane: lane, entries: map[string]*[]entry{}}
	err := tx.QueryRow(ctx, `
		INSERT INTO behavior.lanes AS l VALUES ($1, platform.next_version(0))
		ON CONFLICT (lane) DO UPDATE SET version = platform.next_version(l.version) RETURNING version`, lane).Scan(&l.version)
	if err != nil {
		return nil, fmt.Errorf("lock lane %d: %w", lane, err)
	}
	return l, nil
}

func (l *ledger) add(article []byte, signal behaviorevent.Signal, at moment, amount int64) {
	entries := l.entries[string(article)]
	if entries == nil {
		entries = new([]entry)
		l.entries[string(article)] = entries
	}
	*entryAt(entries, at).Of(signal) += amount
}

// all yields every entry so far, with its article.
func (l *ledger) all(yield func(string, entry) bool) {
	for article, entries := range l.entries {
		for _, e := range *entries {
			if !yield(article, e) {
				return
			}
		}
	}
}

// entryAt looks only at the last few entries, which live traffic nearly always
// matches. A moment may therefore have several entries.
func entryAt(entries *[]entry, at moment) *entry {
	for i := len(*entries) - 1; i >= max(len(*entries)-4, 0); i-- {
		if e := &(*entries)[i]; e.moment == at {
			return e
		}
	}
	*entries = append(*entries, entry{moment: at})
	return &(*entries)[len(*entries)-1]
}

// addSite gives the site the sum of all articles' entries.
func (l *ledger) addSite() {
	var all []entry
	for _, entries := range l.entries {
		for _, e := range *entries {
			entryAt(&all, e.moment).Add(e.Counts)
		}
	}
	l.entries[site] = &all
}

// apply adds entries to an article's counts. What belongs to neither of its
// newest periods is left in a's earlier periods, as amounts yet to be added.
func apply(a *behaviorevent.Aggregate, entries []entry) {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.quarter, b.quarter), cmp.Compare(a.day, b.day)) })
	for _, e := range entries {
		a.Total.Add(e.Counts)
		if e.moment == undated {
			e = entry{} // an article still needs newest periods: empty ones, in 1970
		}
		advance(&a.Day, &a.EarlierDays, behaviorevent.Period{Number: e.day, Counts: e.Counts})
		advance(&a.Quarter, &a.EarlierQuarters, behaviorevent.Period{Number: e.quarter, Counts: e.Counts})
	}
}

func advance(newest *behaviorevent.Period, earlier *[]behaviorevent.Period, change behaviorevent.Period) {
	if change.Number == newest.Number {
		newest.Add(change.Counts)
		return
	}
	if change.Number > newest.Number {
		*newest, change = change, *newest
	}
	if change.Counts == (behaviorevent.Counts{}) {
		return
	}
	if i, found := slices.BinarySearchFunc(*earlier, change.Number, func(p behaviorevent.Period, n int32) int { return cmp.Compare(p.Number, n) }); found {
		(*earlier)[i].Add(change.Counts)
	} else {
		*earlier = slices.Insert(*earlier, i, change)
	}
}
