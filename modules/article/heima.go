package article

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

// heimaTopic is where heima-leadnews takes articles down and puts them up.
var heimaTopic = bus.Topic{Name: "wm.news.up.or.down.topic", Retention: 7 * 24 * time.Hour, Foreign: true, Unprefixed: true, Ordered: true}

type heimaSwitch struct {
	ArticleID ident.ID `json:"articleId"`
	Enable    *int     `json:"enable"`

	at time.Time
}

func decodeSwitch(switches []heimaSwitch, record bus.Record) ([]heimaSwitch, error) {
	s := heimaSwitch{at: record.Time}
	if err := json.Unmarshal(record.Value, &s); err != nil {
		return nil, err
	}
	if err := s.ArticleID.Check(); err != nil {
		return nil, fmt.Errorf("articleId: %w", err)
	}
	if s.Enable == nil || (*s.Enable != 0 && *s.Enable != 1) {
		return nil, errors.New("enable: must be 0 or 1")
	}
	return append(switches, s), nil
}

func encodeSwitch(s heimaSwitch) []byte {
	value, _ := json.Marshal(s) //nolint:errchkjson // a string and a number
	return value
}

func (m *Module) applySwitches(ctx context.Context, tx pgx.Tx, _ int, switches []heimaSwitch) error {
	version, err := nextVersion(ctx, tx)
	if err != nil {
		return err
	}
	statuses := []articleevent.Status{articleevent.Down, articleevent.Published}
	articles, err := postgres.Select(ctx, tx, articleFields, `
		WITH newest AS (
			INSERT INTO article.switches AS old
			SELECT DISTINCT ON (id) id, status, at
			FROM unnest($1::text[], $2::text[], $3::timestamptz[]) WITH ORDINALITY AS s (id, status, at, arrival)
			ORDER BY id, at DESC, arrival DESC
			ON CONFLICT (id) DO UPDATE SET status = excluded.status, at = excluded.at WHERE old.at <= excluded.at
			RETURNING id, status
		)
		UPDATE article.articles a SET status = newest.status FROM newest WHERE a.id = newest.id RETURNING `+articleColumns,
		postgres.Columns(switches, func(s heimaSwitch) []any { return []any{string(s.ArticleID), string(statuses[*s.Enable]), s.at} })...)
	if err != nil {
		return fmt.Errorf("switch articles: %w", err)
	}
	return m.announce(ctx, tx, changesOf(articles, version))
}
