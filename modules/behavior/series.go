package behavior

import (
	"context"
	"fmt"
	"time"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

const maxPoints = 4000

// SeriesRange holds the parameters of a series.
type SeriesRange struct {
	Interval string `query:"interval" enum:"hour,day" default:"day"`
	From     string `query:"from" doc:"A date or an RFC 3339 time in the first period. By default the series has 24 hours or 30 days." example:"2026-10-01"`
	To       string `query:"to" doc:"A date or an RFC 3339 time in the last period. By default now." example:"2026-10-25"`
}

type series struct {
	Interval string  `json:"interval" enum:"hour,day"`
	Zone     string  `json:"zone" example:"Europe/Berlin"`
	Points   []point `json:"points" doc:"Every period in order, empty ones included."`
}

type point struct {
	Start  time.Time            `json:"start" doc:"With the offset of the site's zone."`
	Counts behaviorevent.Counts `json:"counts"`
}

type articleSeriesInput struct {
	ID ident.Param `path:"id"`
	SeriesRange
}

func (m *Module) getArticleSeries(ctx context.Context, in *articleSeriesInput) (*httpapi.Reply[series], error) {
	return m.series(ctx, []string{string(in.ID)}, in.SeriesRange)
}

type siteSeriesInput struct {
	Channel ident.Param `query:"channel"`
	SeriesRange
}

func (m *Module) getSiteSeries(ctx context.Context, in *siteSeriesInput) (*httpapi.Reply[series], error) {
	if in.Channel == "" {
		return m.series(ctx, []string{site}, in.SeriesRange)
	}
	articles, err := m.channels.IDsIn(ctx, string(in.Channel))
	if err != nil {
		return nil, err
	}
	return m.series(ctx, articles, in.SeriesRange)
}

func (m *Module) series(ctx context.Context, articles []string, r SeriesRange) (*httpapi.Reply[series], error) {
	zone := m.settings.Zone
	to, err := m.parseBound("query.to", r.To, m.now(), true)
	if err != nil {
		return nil, err
	}
	read, step, from := m.days, 24*time.Hour, m.dayStart(behaviorevent.DayOf(to, zone)-29)
	if r.Interval == "hour" {
		read, step, from = m.hours, time.Hour, to.Add(-23*time.Hour)
	}
	switch from, err = m.parseBound("query.from", r.From, from, false); {
	case err != nil:
		return nil, err
	case from.After(to):
		return nil, httpapi.Invalid("query.from", "must not be after to")
	case step == time.Hour && m.hourOf(to).Sub(m.hourOf(from))/step >= maxPoints,
		behaviorevent.DayOf(to, zone)-behaviorevent.DayOf(from, zone) >= maxPoints:
		return nil, httpapi.Invalid("query.from", "a series has at most %d points", maxPoints)
	}
	points, err := read(ctx, articles, from, to)
	for i := range points {
		points[i].Counts = points[i].Counts.Shown()
	}
	return httpapi.Answer(series{r.Interval, zone.String(), points}, err)
}

// parseBound reads one end of a range. A date stands for its first moment in the site's zone, or its last.
func (m *Module) parseBound(location, text string, otherwise time.Time, last bool) (time.Time, error) {
	if text == "" {
		return otherwise, nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if date, notDate := time.Parse(time.DateOnly, text); notDate == nil {
		day := behaviorevent.DayOf(date, time.UTC)
		if t, err = m.dayStart(day), nil; last {
			t = m.dayStart(day + 1).Add(-time.Microsecond)
		}
	}
	switch {
	case err != nil:
		return t, httpapi.Invalid(location, "must be a date or an RFC 3339 time, such as 2026-10-25 or 2026-10-25T08:30:00Z")
	case t.Year() < 1970 || t.Year() > 9000:
		return t, httpapi.Invalid(location, "must be in the years 1970 to 9000")
	}
	return t, nil
}

func (m *Module) days(ctx context.Context, articles []string, from, to time.Time) ([]point, error) {
	first, last := behaviorevent.DayOf(from, m.settings.Zone), behaviorevent.DayOf(to, m.settings.Zone)
	sums, err := periods(ctx, m.db, behaviorevent.Days, articles, first, last)
	var points []point
	for day := first; day <= last; day++ {
		points = append(points, point{m.dayStart(day), sums[day]})
	}
	return points, err
}

func (m *Module) hours(ctx context.Context, articles []string, from, to time.Time) ([]point, error) {
	// Zeros for hours that have been pruned would be a wrong answer.
	if err := m.checkKept(m.hourOf(from)); err != nil {
		return nil, httpapi.Invalid("query.from", "%s; use interval=day for what is older", err)
	}
	first, last := behaviorevent.QuarterOf(m.hourOf(from)), behaviorevent.QuarterOf(m.hourOf(to))+3
	sums, err := periods(ctx, m.db, behaviorevent.Quarters, articles, first, last)
	var points []point
	for quarter := first; quarter <= last; quarter++ {
		if hour := m.hourOf(behaviorevent.QuarterStart(quarter)); points == nil || !hour.Equal(points[len(points)-1].Start) {
			points = append(points, point{Start: hour})
		}
		points[len(points)-1].Counts.Add(sums[quarter])
	}
	return points, err
}

// checkKept fails for an hour that may have been pruned.
func (m *Module) checkKept(hour time.Time) error {
	if oldest := m.now().Add(-m.settings.KeepHours); hour.Before(oldest) {
		return fmt.Errorf("hours are kept only from %s", m.hourOf(oldest).Add(time.Hour).Format(time.RFC3339))
	}
	return nil
}

// hourOf returns the start of t's hour on the site's clock, which may be half past in UTC.
func (m *Module) hourOf(t time.Time) time.Time {
	t = t.In(m.settings.Zone)
	return t.Truncate(time.Second).Add(-time.Duration(t.Minute())*time.Minute - time.Duration(t.Second())*time.Second)
}

// dayStart returns the first moment of a day in the site's zone.
func (m *Module) dayStart(day int32) time.Time {
	start := time.Date(1970, time.January, 1+int(day), 0, 0, 0, 0, m.settings.Zone)
	if behaviorevent.DayOf(start, m.settings.Zone) < day {
		_, start = start.ZoneBounds() // the clocks skipped midnight
	}
	return start
}
