package jobs

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// A timetable gives the ticks of a cron expression in a time zone.
type timetable struct {
	spec *cron.SpecSchedule
	zone *time.Location
}

func parseCron(expr string, zone *time.Location) (timetable, error) {
	// The library takes a zone as a prefix, and panics on some.
	if strings.Contains(expr, "=") {
		return timetable{}, fmt.Errorf("%q must not set a time zone: schedules follow the site's", expr)
	}
	if len(strings.Fields(expr)) != 5 {
		return timetable{}, fmt.Errorf("%q must have five fields: minute, hour, day of month, month, day of week", expr)
	}
	parsed, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(expr)
	if err != nil {
		return timetable{}, fmt.Errorf("%q is not valid: %w", expr, err)
	}
	// The library looks five years ahead, which from here includes a leap day.
	if parsed.Next(time.Unix(0, 0).UTC()).IsZero() {
		return timetable{}, fmt.Errorf("%q names a time that never comes", expr)
	}
	return timetable{parsed.(*cron.SpecSchedule), zone}, nil
}

// next returns the first tick later than after.
//
// An expression that covers every hour keeps its rhythm through a change of
// the clocks. Any other names times of day, and each of those comes once a day:
// the library alone would lose one that the change skips, and double one that
// it repeats. So it is given wall-clock readings, dressed as UTC.
func (t timetable) next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	if t.spec.Hour&everyHour == everyHour {
		return t.spec.Next(after.In(t.zone)).UTC()
	}
	for wall := t.spec.Next(after.UTC().Add(t.offset(after))); !wall.IsZero(); wall = t.spec.Next(wall) {
		if tick := t.firstReaches(wall); tick.After(after) {
			return tick
		}
	}
	return time.Time{}
}

// firstReaches returns the first instant at which the zone's clocks read wall or later.
func (t timetable) firstReaches(wall time.Time) time.Time {
	before := t.offset(wall.Add(-24 * time.Hour))
	instant := wall.Add(-before)
	after := t.offset(instant)
	if after == before {
		return instant
	}
	change, _ := instant.In(t.zone).ZoneBounds()
	return later(change, wall.Add(-after)).UTC()
}

func (t timetable) offset(at time.Time) time.Duration {
	_, seconds := at.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// latest returns the last tick later than after and no later than now, or the zero time.
func (t timetable) latest(after, now time.Time) time.Time {
	// Trying the recent half first spares a walk over every tick of a long downtime.
	if gap := now.Sub(after); gap > time.Hour {
		if tick := t.latest(now.Add(-gap/2), now); !tick.IsZero() {
			return tick
		}
	}
	var last time.Time
	for tick := t.next(after); !tick.IsZero() && !tick.After(now); tick = t.next(tick) {
		last = tick
	}
	return last
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
