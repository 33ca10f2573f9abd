package behavior

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

type readerPath struct {
	ID ident.Param `path:"id" example:"reader-7"`
}

type readerStateInput struct {
	ID       ident.Param   `path:"id" example:"reader-7"`
	Articles []ident.Param `query:"article_id,explode" required:"true" maxItems:"100" doc:"Repeat it for each article."`
}

type readerState struct {
	ArticleID string `json:"article_id"`
	Liked     bool   `json:"liked"`
	Collected bool   `json:"collected"`
}

type readerStates struct {
	Items []readerState `json:"items" doc:"In the order asked for."`
}

func (m *Module) getReaderState(ctx context.Context, in *readerStateInput) (*httpapi.Reply[readerStates], error) {
	const isOn = `EXISTS (SELECT FROM behavior.states WHERE holder = $1 AND article_id = asked.id AND active AND signal = `
	items, err := postgres.Select(ctx, m.db, func(s *readerState) []any { return []any{&s.ArticleID, &s.Liked, &s.Collected} },
		`SELECT id, `+isOn+`$3), `+isOn+`$4) FROM unnest($2::text[]) WITH ORDINALITY AS asked (id, n) ORDER BY n`,
		in.ID, in.Articles, int16(behaviorevent.Likes), int16(behaviorevent.Collections))
	return httpapi.Answer(readerStates{items}, err)
}

type collectionInput struct {
	ID ident.Param `path:"id" example:"reader-7"`
	httpapi.Page
}

type collected struct {
	ArticleID   string    `json:"article_id"`
	CollectedAt time.Time `json:"collected_at"`
}

type collectionPage struct {
	Items      []collected `json:"items"`
	NextCursor string      `json:"next_cursor,omitempty"`
}

func (m *Module) listCollection(ctx context.Context, in *collectionInput) (*httpapi.Reply[collectionPage], error) {
	type position struct {
		Added   int64
		Article string
	}
	scope, before := "collection/"+string(in.ID), position{Added: math.MaxInt64}
	if err := m.cursors.Open(scope, in.Cursor, &before); err != nil {
		return nil, err
	}
	rows, err := postgres.Select(ctx, m.db, func(p *position) []any { return []any{&p.Added, &p.Article} }, `
		SELECT added, article_id FROM behavior.states WHERE holder = $1 AND signal = $2 AND active AND (added, article_id) < ($3, $4)
		ORDER BY added DESC, article_id DESC LIMIT $5`, in.ID, int16(behaviorevent.Collections), before.Added, before.Article, in.Limit+1)
	rows, next := httpapi.Cut(m.cursors, scope, in.Page, rows, func(p position) any { return p })
	items := make([]collected, len(rows))
	for i, row := range rows {
		items[i] = collected{row.Article, time.UnixMicro(row.Added).UTC()}
	}
	return httpapi.Answer(collectionPage{items, next}, err)
}

type readerExport struct {
	UserID      string           `json:"user_id"`
	Likes       []heldState      `json:"likes"`
	Collections []heldState      `json:"collections"`
	Comments    []heldState      `json:"comments"`
	Searches    []search         `json:"searches"`
	DeadLetters []bus.DeadLetter `json:"dead_letters"`
}

type heldState struct {
	ArticleID string     `json:"article_id"`
	CommentID string     `json:"comment_id,omitempty"`
	Active    bool       `json:"active" doc:"False once it was taken back."`
	AddedAt   *time.Time `json:"added_at,omitempty"`
	LastAt    time.Time  `json:"last_at" doc:"The time of the newest event for it."`
}

func (m *Module) exportReader(ctx context.Context, in *readerPath) (*httpapi.Reply[readerExport], error) {
	if err := m.sync(ctx); err != nil {
		return nil, err
	}
	export := readerExport{UserID: string(in.ID), Likes: []heldState{}, Collections: []heldState{}, Comments: []heldState{}}
	var states []state
	err := postgres.Snapshot(ctx, m.db, func(tx pgx.Tx) (err error) {
		if states, err = postgres.Select(ctx, tx, (*state).fields, `SELECT `+stateColumns+` FROM behavior.states WHERE `+ownedBy+` ORDER BY newest`, in.ID); err != nil {
			return err
		}
		if export.Searches, err = findSearches(ctx, tx, `reader = $1 AND reader <> '' ORDER BY at, serial`, in.ID); err != nil {
			return err
		}
		export.DeadLetters, err = bus.FindDeadLetters(ctx, tx, mentioning(string(in.ID)))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("export a reader: %w", err)
	}
	for _, s := range states {
		held := heldState{ArticleID: s.article, Active: s.active, LastAt: time.UnixMicro(s.newest).UTC()}
		if s.added != 0 {
			held.AddedAt = new(time.UnixMicro(s.added).UTC())
		}
		switch s.signal {
		case behaviorevent.Likes:
			export.Likes = append(export.Likes, held)
		case behaviorevent.Collections:
			export.Collections = append(export.Collections, held)
		default:
			held.CommentID = s.holder
			export.Comments = append(export.Comments, held)
		}
	}
	return httpapi.Answer(export, nil)
}
