package behaviorevent

import "time"

// QuarterLength is the finest period in which counts are kept.
const QuarterLength = 15 * time.Minute

const (
	quarterSeconds = int64(QuarterLength / time.Second)
	daySeconds     = 24 * 60 * 60
)

// QuarterOf returns the number of t's quarter hour: Unix time divided by 900.
func QuarterOf(t time.Time) int32 { return floorDiv(t.Unix(), quarterSeconds) }

// QuarterStart returns when a quarter hour begins.
func QuarterStart(quarter int32) time.Time { return time.Unix(int64(quarter)*quarterSeconds, 0).UTC() }

// DayOf returns the number of t's date in zone: days since 1970-01-01.
func DayOf(t time.Time, zone *time.Location) int32 {
	_, offset := t.In(zone).Zone()
	return floorDiv(t.Unix()+int64(offset), daySeconds)
}

// floorDiv rounds down, since 1970-01-01T00:00Z is still 1969 west of Greenwich.
func floorDiv(a, b int64) int32 {
	if a < 0 {
		a -= b - 1
	}
	return int32(a / b)
}
