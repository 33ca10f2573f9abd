// Package salt keeps a random secret for each day, the same on every replica,
// and destroys it when the day is over. What was hashed with it can then no
// longer be matched to anything, even by someone who holds the database.
package salt

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"github.com/hotboard/hotboard/platform/postgres"
)

const (
	renewEvery   = time.Minute
	renewTimeout = 3 * time.Second
)

// A Daily holds today's salt, and tomorrow's so that an outage may span midnight.
type Daily struct {
	db     *pgxpool.Pool
	zone   *time.Location
	now    func() time.Time
	logger *slog.Logger

	renewing singleflight.Group
	byDate   atomic.Pointer[map[string]string]
}

// Open loads the salts of a zone's days.
func Open(ctx context.Context, db *pgxpool.Pool, zone *time.Location, now func() time.Time, logger *slog.Logger) *Daily {
	d := &Daily{db: db, zone: zone, now: now, logger: logger}
	d.byDate.Store(&map[string]string{})
	d.renew(ctx)
	return d
}

// Today returns the present salt.
func (d *Daily) Today(ctx context.Context) string {
	for {
		if salt, ok := (*d.byDate.Load())[d.now().In(d.zone).Format(time.DateOnly)]; ok {
			return salt
		}
		d.renew(ctx)
	}
}

// Run destroys old salts and makes new ones until ctx ends.
func (d *Daily) Run(ctx context.Context) error {
	for tick := time.Tick(renewEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
			d.renew(ctx)
		}
	}
}

// renew always leaves salts for today and tomorrow. Those that the database
// could not confirm are this replica's own until it can.
func (d *Daily) renew(ctx context.Context) {
	_, _, _ = d.renewing.Do("", func() (any, error) {
		// Others may be waiting, so the caller's leaving must not end it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewTimeout)
		defer cancel()
		year, month, day := d.now().In(d.zone).Date()
		salts := map[string]string{}
		for ahead := range 2 {
			date := time.Date(year, month, day+ahead, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			if salts[date] = (*d.byDate.Load())[date]; salts[date] == "" {
				salts[date] = rand.Text()
			}
		}
		agreed, err := d.agree(ctx, salts)
		if err != nil {
			d.logger.DebugContext(ctx, "keeping the known salts", "error", err)
		}
		maps.Copy(salts, agreed)
		d.byDate.Store(&salts)
		return nil, nil //nolint:nilnil // the result is in byDate
	})
}

// agree offers salts by date, deletes older ones, and returns those that were offered first.
func (d *Daily) agree(ctx context.Context, offered map[string]string) (map[string]string, error) {
	rows, err := postgres.Select(ctx, d.db, func(row *[2]string) []any { return []any{&row[0], &row[1]} }, `
		WITH offered AS (SELECT key::date AS day, value FROM jsonb_each_text($1)),
			destroyed AS (DELETE FROM platform.salts WHERE day < (SELECT min(day) FROM offered))
		INSERT INTO platform.salts AS old (day, salt) SELECT * FROM offered ORDER BY day
		ON CONFLICT (day) DO UPDATE SET salt = old.salt
		RETURNING to_char(day, 'YYYY-MM-DD'), salt`, offered)
	if err != nil {
		return nil, fmt.Errorf("renew the salts: %w", err)
	}
	agreed := map[string]string{}
	for _, row := range rows {
		agreed[row[0]] = row[1]
	}
	return agreed, nil
}
