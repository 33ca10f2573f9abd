package jobs

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func timetableOf(t *testing.T, expr, zoneName string) timetable {
	t.Helper()
	zone, err := time.LoadLocation(zoneName)
	require.NoError(t, err)
	table, err := parseCron(expr, zone)
	require.NoError(t, err)
	return table
}

func TestTicksAroundClockChanges(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		cron, zone string
		ticks      []string
	}{
		"skipped time runs at the change": {"30 2 * * *", "Europe/Berlin", []string{
			"2030-03-30T02:30:00+01:00", "2030-03-31T03:00:00+02:00", "2030-04-01T02:30:00+02:00",
		}},
		"skipped times share a tick": {"0,30 2,3 * * *", "Europe/Berlin", []string{
			"2030-03-30T03:30:00+01:00", "2030-03-31T03:00:00+02:00", "2030-03-31T03:30:00+02:00",
		}},
		"repeated time runs the first time": {"30 2 * * *", "Europe/Berlin", []string{
			"2030-10-26T02:30:00+02:00", "2030-10-27T02:30:00+02:00", "2030-10-28T02:30:00+01:00",
		}},
		"from inside the repeated hour": {"30 1 * * *", "America/New_York", []string{
			"2030-11-03T01:10:00-05:00", "2030-11-04T01:30:00-05:00",
		}},
		"hourly keeps its rhythm in autumn": {"0 * * * *", "Europe/Berlin", []string{
			"2030-10-27T02:00:00+02:00", "2030-10-27T02:00:00+01:00", "2030-10-27T03:00:00+01:00",
		}},
		"hourly keeps its rhythm in spring": {"15 * * * *", "Europe/Berlin", []string{
			"2030-03-31T01:15:00+01:00", "2030-03-31T03:15:00+02:00",
		}},
		"leap day": {"0 0 29 2 *", "UTC", []string{"2028-02-29T00:00:00Z", "2032-02-29T00:00:00Z"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			table := timetableOf(t, c.cron, c.zone)
			for i, want := range c.ticks[1:] {
				assert.Equal(t, at(want), table.next(at(c.ticks[i])))
			}
		})
	}
}

func TestADailyScheduleTicksOnceOnEveryDay(t *testing.T) {
	t.Parallel()
	// Santiago and Havana change at midnight, Lord Howe by half an hour, Troll by two.
	for _, zone := range []string{
		"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana",
		"Australia/Lord_Howe", "Antarctica/Troll", "Pacific/Chatham", "Asia/Shanghai",
	} {
		for _, expr := range []string{"0 0 * * *", "30 1 * * *", nightly, "15 2 * * *", "0 3 * * *", "30 23 * * *"} {
			table := timetableOf(t, expr, zone)
			tick := time.Date(2030, 1, 1, 0, 0, -1, 0, table.zone)
			for day := 1; day <= 365; day++ {
				tick = table.next(tick)
				require.Equal(t, day, tick.In(table.zone).YearDay(), "%s in %s", expr, zone)
			}
		}
	}
}

func TestLatestTick(t *testing.T) {
	t.Parallel()
	now := at("2030-06-15T12:00:30Z")
	assert.Equal(t, at("2030-06-15T12:00:00Z"), timetableOf(t, "* * * * *", "UTC").latest(time.Unix(0, 0), now))
	yearly := timetableOf(t, "0 0 1 1 *", "UTC")
	assert.Equal(t, at("2030-01-01T00:00:00Z"), yearly.latest(at("2029-12-31T23:59:59Z"), now))
	assert.Zero(t, yearly.latest(at("2030-01-01T00:00:00Z"), now))
	assert.Zero(t, yearly.latest(now.AddDate(5, 0, 0), now))
}
