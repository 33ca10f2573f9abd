package hotness

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/maypok86/otter/v2"

	"github.com/hotboard/hotboard/platform/postgres"
)

const (
	// verdictLasts is how long it takes a change to reach Listed.
	verdictLasts   = time.Second
	verdictTimeout = 3 * time.Second
	maxVerdicts    = 50_000
)

// verdicts remembers which articles were listed when they were last asked about.
type verdicts struct {
	known *otter.Cache[string, verdict]
	// failedAt is when the database last failed to answer, and nil while it does.
	failedAt atomic.Pointer[time.Time]
}

type verdict struct {
	listed bool
	epoch  int64
	at     time.Time
}

func newVerdicts() *verdicts {
	return &verdicts{known: otter.Must(&otter.Options[string, verdict]{MaximumSize: maxVerdicts})}
}

// Listed reports for each article whether it is listed. While the database
// does not answer, the last verdict stands, and an article without one passes:
// a view that is turned away is lost, and one let in can never list an article.
func (m *Module) Listed(ctx context.Context, ids []string) map[string]bool {
	answers := make(map[string]bool, len(ids))
	epoch, now := m.boards.epoch.Load(), time.Now()
	var doubtful []string
	for _, id := range ids {
		v, found := m.verdicts.known.GetIfPresent(id)
		answers[id] = v.listed || !found
		if !found || v.epoch < epoch || now.Sub(v.at) > verdictLasts {
			doubtful = append(doubtful, id)
		}
	}
	if doubtful == nil || !m.verdicts.mayAsk(now) {
		return answers
	}

	queryCtx, cancel := context.WithTimeout(ctx, verdictTimeout)
	defer cancel()
	found, err := postgres.Select(queryCtx, m.DB, postgres.Value[string],
		`SELECT id FROM hotness.articles a WHERE id = ANY (@ids) AND `+listed, pgx.NamedArgs{"ids": doubtful, "now": m.Now()})
	if err != nil {
		if ctx.Err() == nil && m.verdicts.failedAt.Swap(new(time.Now())) == nil {
			m.Logger.WarnContext(ctx, "cannot tell which articles are listed; going by what is known", "error", err)
		}
		return answers
	}
	m.verdicts.failedAt.Store(nil)
	for _, id := range doubtful {
		answers[id] = slices.Contains(found, id)
		m.verdicts.known.Set(id, verdict{answers[id], epoch, now})
	}
	return answers
}

// mayAsk lets only one caller at a time wait for a database that has been failing.
func (v *verdicts) mayAsk(now time.Time) bool {
	failedAt := v.failedAt.Load()
	return failedAt == nil || (now.Sub(*failedAt) > verdictTimeout && v.failedAt.CompareAndSwap(failedAt, &now))
}
