package hotness

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/zeebo/xxh3"

	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
)

// BoardParams name a board in a URL.
type BoardParams struct {
	Board   string      `path:"board" enum:"hot,trending,top" example:"hot"`
	Channel ident.Param `query:"channel" doc:"If omitted, the whole site."`
	Tag     ident.Param `query:"tag"`
	Period  string      `query:"period" enum:"today,yesterday,week,month,all,1h,24h" doc:"For top; today by default."`
	By      string      `query:"by" enum:"points,views,likes,comments,collections,shares" doc:"For top; points by default."`
}

func (p BoardParams) key() (boardKey, error) {
	key := boardKey{Board: p.Board, Channel: string(p.Channel), Tag: string(p.Tag)}
	switch {
	case p.Board == top:
		key.Period, key.By = cmp.Or(p.Period, "today"), cmp.Or(p.By, "points")
	case p.Period != "":
		return key, httpapi.Invalid("query.period", "is only for the top board")
	case p.By != "":
		return key, httpapi.Invalid("query.by", "is only for the top board")
	}
	return key, nil
}

type boardInput struct {
	BoardParams
	Limit   int           `query:"limit" default:"30" minimum:"1" maximum:"100"`
	Exclude []ident.Param `query:"exclude,explode" maxItems:"20" doc:"An article to leave out, such as the one being read. May be repeated."`
}

// boardPage documents what appendPage writes.
type boardPage struct {
	AsOf  time.Time `json:"as_of" doc:"When the board was last known to be right."`
	Items []item    `json:"items"`
}

// appendPage appends a board's JSON to out, and returns a fingerprint of its items.
func (in *boardInput) appendPage(out []byte, b *check) (page []byte, fingerprint uint64) {
	out = append(b.asOf.AppendFormat(append(out, `{"as_of":"`...), time.RFC3339Nano), `","items":[`...)
	start, entries := len(out), without(b.Entries, in.Exclude)
	for i := range min(len(entries), in.Limit) {
		out = entries[i].appendTo(out, i+1)
	}
	return append(out, "]}\n"...), xxh3.Hash(out[start:])
}

// without returns a board less some articles. The others move up, and pins keep their positions.
func without(entries []entry, omitted []ident.Param) []entry {
	if len(omitted) == 0 {
		return entries
	}
	earned, pins := make([]entry, 0, len(entries)), []pinned[entry](nil)
	for _, e := range entries {
		switch {
		case slices.Contains(omitted, ident.Param(e.ID)):
		case e.Pin > 0:
			pins = append(pins, pinned[entry]{e, e.Pin})
		default:
			earned = append(earned, e)
		}
	}
	return withPins(earned, pins)
}

var pageBuffers = sync.Pool{New: func() any { return new([]byte) }}

// withPage lends use a board's JSON, after prefix.
func (in *boardInput) withPage(prefix string, b *check, use func(page []byte, fingerprint uint64)) {
	buffer := pageBuffers.Get().(*[]byte)
	defer pageBuffers.Put(buffer)
	var fingerprint uint64
	*buffer, fingerprint = in.appendPage(append((*buffer)[:0], prefix...), b)
	use(*buffer, fingerprint)
}

func (m *Module) getBoard(ctx context.Context, in *boardInput) (*huma.StreamResponse, error) {
	key, err := in.key()
	if err != nil {
		return nil, err
	}
	b, err := m.boards.get(ctx, key)
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(out huma.Context) {
		in.withPage("", b, func(page []byte, fingerprint uint64) { httpapi.WriteCacheable(out, page, fingerprint) })
	}}, nil
}
