package behavior

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

const maxSearchesBytes = 8 << 20

// sentSearch is a search as a client sends it.
type sentSearch struct {
	Query   httpapi.Text `json:"query" minLength:"1" maxLength:"500" example:"Night  Trains"`
	UserID  ident.ID     `json:"user_id,omitempty" example:"\"reader-7\""`
	ID      ident.ID     `json:"id,omitempty" doc:"Makes a resend by the same reader with the same query safe, and lets it add a click."`
	At      *time.Time   `json:"at,omitempty" doc:"By default, when it is received."`
	Results []ident.ID   `json:"results,omitempty" maxItems:"100" doc:"The articles shown, in order."`
	Clicked ident.ID     `json:"clicked,omitempty" doc:"The article that the reader opened."`
}

// A search is a record of the searches topic, and a line of the export.
type search struct {
	ID         string    `json:"id,omitempty"`
	At         time.Time `json:"at"`
	UserID     string    `json:"user_id,omitempty"`
	Query      string    `json:"query" example:"Night  Trains"`
	Normalized string    `json:"normalized" example:"night trains"`
	Results    []string  `json:"results"`
	Clicked    string    `json:"clicked,omitempty"`

	serial int64
}

// normalize evens out case, spacing and the width of letters and digits, and leaves every script as it is.
func normalize(query string) string {
	query = strings.Map(func(r rune) rune {
		switch properties := width.LookupRune(r); {
		case r == '\u200B' || r == '\uFEFF': // spaces of no width
			return -1
		case properties.Kind() == width.EastAsianFullwidth && unicode.In(r, unicode.Letter, unicode.Digit):
			return properties.Narrow()
		}
		return r
	}, query)
	return strings.Join(strings.Fields(norm.NFC.String(cases.Lower(language.Und).String(query))), " ")
}

type searchBatch struct {
	Searches []sentSearch `json:"searches" maxItems:"1000"`
}

func (m *Module) postSearches(ctx context.Context, in *struct{ Body searchBatch }) (*httpapi.Reply[receipt], error) {
	var (
		faults  []httpapi.Fault
		records []bus.Outgoing
		now     = m.now()
	)
	for i, sent := range in.Body.Searches {
		s, field, err := sent.check(now)
		if err != nil {
			faults = append(faults, httpapi.Fault{Location: fmt.Sprintf("body.searches[%d].%s", i, field), Message: err.Error()})
			continue
		}
		records = append(records, bus.Outgoing{Lane: m.bus.Lane([]byte(cmp.Or(s.ID, s.Normalized))), Value: encodeSearch(s)})
	}
	if faults != nil {
		return nil, httpapi.Faulty(faults)
	}
	if err := m.bus.Publish(ctx, searchesTopic, records); err != nil {
		return nil, httpapi.Unavailable("the searches could not be stored; resend them with the same ids", err)
	}
	return httpapi.Answer(receipt{Accepted: len(records)}, nil)
}

// check returns the search to store, or a field and what is wrong with it.
func (sent sentSearch) check(now time.Time) (s search, field string, err error) {
	s = search{
		ID: string(sent.ID), UserID: string(sent.UserID), Clicked: string(sent.Clicked),
		Query: string(sent.Query), Normalized: normalize(string(sent.Query)), Results: make([]string, len(sent.Results)),
	}
	for i, id := range sent.Results {
		s.Results[i] = string(id)
	}
	if s.Normalized == "" {
		return s, "query", errors.New("must not be blank")
	}
	if i := slices.Index(s.Results, ""); i >= 0 {
		return s, fmt.Sprintf("results[%d]", i), errors.New("must not be empty")
	}
	s.At, err = happened(*cmp.Or(sent.At, &now), now)
	s.At = s.At.UTC()
	return s, "at", err
}

func encodeSearch(s search) []byte {
	value, _ := json.Marshal(s) //nolint:errchkjson // its time has been checked
	return value
}

func decodeSearch(searches []search, record bus.Record) ([]search, error) {
	var s search
	if err := json.Unmarshal(record.Value, &s); err != nil {
		return nil, err
	}
	if s.Normalized == "" || s.At.IsZero() {
		return nil, errors.New("not a stored search: only hotboard may write to this topic")
	}
	return append(searches, s), nil
}
