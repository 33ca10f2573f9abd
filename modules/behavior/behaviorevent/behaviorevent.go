// Package behaviorevent is what the behavior module tells the others: counts,
// and the periods in which they are kept.
package behaviorevent

import "time"

// AggregatesTopic carries JSON arrays of Aggregate. Other programs read it too.
const AggregatesTopic = "behavior.aggregates"

// AggregatesRetention is how long Kafka keeps them.
const AggregatesRetention = 3 * 24 * time.Hour

// An Aggregate is an article's counts after a window.
//
// Every number is absolute, and holds until one with a higher version replaces
// it, so an aggregate is harmless twice and out of order.
type Aggregate struct {
	ArticleID string `json:"article_id"`
	Version   int64  `json:"version"`
	Total     Counts `json:"total"`
	// Day and Quarter are the newest in which the article had an event.
	Day     Period `json:"day"`
	Quarter Period `json:"quarter"`
	// EarlierDays and EarlierQuarters are the periods before those that the
	// window closed or changed.
	EarlierDays     []Period `json:"earlier_days,omitempty"`
	EarlierQuarters []Period `json:"earlier_quarters,omitempty"`
}

// A Period is the counts of one day or quarter hour.
type Period struct {
	// Number is that of DayOf or QuarterOf.
	Number int32 `json:"number"`
	Counts
}
