package behaviorevent

// A Signal is one of the things that are counted. Its number is stored.
type Signal uint8

// The signals, in the order of the fields of Counts.
const (
	Views Signal = iota
	Likes
	Comments
	Collections
	Shares
)

// Signals lists every signal.
var Signals = [...]Signal{Views, Likes, Comments, Collections, Shares}

// String returns the signal's name in JSON and in SQL.
func (s Signal) String() string {
	return [...]string{"views", "likes", "comments", "collections", "shares"}[s]
}

// Counts has a number for each signal.
type Counts struct {
	Views       int64 `json:"views" example:"1204"`
	Likes       int64 `json:"likes" example:"87"`
	Comments    int64 `json:"comments" example:"12"`
	Collections int64 `json:"collections" example:"9"`
	Shares      int64 `json:"shares" example:"5"`
}

// Of returns the count of one signal.
func (c *Counts) Of(s Signal) *int64 {
	return [...]*int64{&c.Views, &c.Likes, &c.Comments, &c.Collections, &c.Shares}[s]
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	for _, s := range Signals {
		*c.Of(s) += *other.Of(s)
	}
}

// Shown returns the counts as clients see them. Stored counts are signed sums,
// because a producer's -1 may overtake its +1.
func (c Counts) Shown() Counts {
	for _, s := range Signals {
		*c.Of(s) = max(*c.Of(s), 0)
	}
	return c
}
