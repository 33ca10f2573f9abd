package load

import "fmt"

// Counts is what readers have done with an article, or with all of them.
type Counts struct {
	Views       int64 `json:"views"`
	Likes       int64 `json:"likes"`
	Comments    int64 `json:"comments"`
	Collections int64 `json:"collections"`
	Shares      int64 `json:"shares"`
}

// Points weighs c by hotboard's default weights.
func (c Counts) Points() int64 {
	return c.Views + 3*c.Likes + 5*c.Comments + 8*c.Collections + 5*c.Shares
}

func (c *Counts) add(k kind, n int64) {
	switch k {
	case view:
		c.Views += n
	case like:
		c.Likes += n
	case comment:
		c.Comments += n
	case collect:
		c.Collections += n
	default:
		c.Shares += n
	}
}

// Model is the right outcome of some events under the default rules. It shares no code with hotboard.
type Model struct {
	Total    Counts
	Articles map[string]Counts // by id; only those with a count
	Keys     int               // how many view slots and ids must be remembered
}

// Model works out what the first n events must come to.
func (w *Workload) Model(n int) Model {
	type key struct {
		article, who, slot uint32
		kind               kind
	}
	// Everything that can count once has a key, and the newest event of that key decides.
	newest := make(map[key]Event, n)
	for _, e := range w.Events[:n] {
		k := key{article: e.article, who: e.reader, kind: e.kind}
		switch {
		case e.kind == view && w.ViewDedupe > 0:
			k.slot = uint32(w.at(e).UnixNano() / int64(w.ViewDedupe))
		case e.kind == view, e.kind == share:
			k.who = e.serial
		case e.kind == unlike, e.kind == uncollect, e.kind == uncomment:
			k.kind--
		}
		if e.serial >= newest[k].serial {
			newest[k] = e
		}
	}

	m := Model{Articles: map[string]Counts{}}
	counts := make([]Counts, w.Spec.Articles)
	for k, e := range newest {
		if e.kind == k.kind {
			counts[k.article].add(k.kind, 1)
			m.Total.add(k.kind, 1)
		}
	}
	for article, c := range counts {
		if c != (Counts{}) {
			m.Articles[w.articleID(uint32(article))] = c
		}
	}
	m.Keys = int(m.Total.Views + m.Total.Shares)
	return m
}

// AddShares adds shares that were sent beside the workload.
func (m *Model) AddShares(article string, n int64) {
	c := m.Articles[article]
	c.Shares += n
	m.Articles[article] = c
	m.Total.Shares += n
}

// Compare returns an error unless got has exactly m's counts, by article. Zeros may be left out.
func (m *Model) Compare(got map[string]Counts) error {
	for _, ids := range []map[string]Counts{m.Articles, got} {
		for id := range ids {
			if got[id] != m.Articles[id] {
				return fmt.Errorf("article %s has %+v, want %+v", id, got[id], m.Articles[id])
			}
		}
	}
	return nil
}
