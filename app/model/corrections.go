package model

import (
	"slices"
	"time"
)

// hourOf returns the start of an hour on the site's clock.
func (s *Site) hourOf(t time.Time) time.Time {
	return t.Truncate(time.Minute).Add(-time.Duration(t.In(s.Zone).Minute()) * time.Minute)
}

// marksIn returns those of a signal and an hour that were not undone, latest first.
func (s *Site) marksIn(article string, signal int, hour time.Time, struck bool) []*mark {
	marks := slices.DeleteFunc(slices.Clone(s.marks[article]), func(m *mark) bool {
		return m.undone || m.struck != struck || m.signal != signal || !s.hourOf(m.at).Equal(hour)
	})
	slices.SortFunc(marks, func(a, b *mark) int { return b.at.Compare(a.at) })
	return marks
}

// Correct subtracts half of what one kind of event has added in the hour of a time, and returns that hour and amount.
func (s *Site) Correct(article, kind string, at time.Time) (hour time.Time, amount int) {
	hour = s.hourOf(at)
	marks := s.marksIn(article, signals[kind], hour, false)
	amount = (len(marks) + 1) / 2
	for _, m := range marks[:amount] {
		m.struck = true
	}
	return hour, amount
}

// undo takes a mark to be the one that a correction of its hour meant, and spares another.
func (s *Site) undo(article string, m *mark) {
	const quarter = 15 * time.Minute
	if struck := s.marksIn(article, m.signal, s.hourOf(m.at), true); len(struck) > 0 && !m.struck {
		near := slices.IndexFunc(struck, func(other *mark) bool { return other.at.Truncate(quarter).Equal(m.at.Truncate(quarter)) })
		struck[max(near, 0)].struck = false
	}
	m.undone = true
}
