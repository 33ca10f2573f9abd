package behavior

import (
	"errors"
	"fmt"

	"github.com/goccy/go-json"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/ident"
)

// heimaTopic is where the services of heima-leadnews report changes to counts.
var heimaTopic = bus.Topic{Name: "hot.article.score.topic", Retention: eventsRetention, Foreign: true, Unprefixed: true}

var heimaSignals = map[string]behaviorevent.Signal{
	"VIEWS": behaviorevent.Views, "LIKES": behaviorevent.Likes,
	"COMMENT": behaviorevent.Comments, "COLLECTION": behaviorevent.Collections,
}

func parseHeima(p *parser, e *event, value []byte) error {
	var record struct {
		ArticleID ident.ID `json:"articleId"`
		Type      string   `json:"type"`
		Add       *int32   `json:"add"`
	}
	if err := json.Unmarshal(value, &record); err != nil {
		return err
	}
	if err := record.ArticleID.Check(); err != nil {
		return fmt.Errorf("articleId: %w", err)
	}
	signal, known := heimaSignals[record.Type]
	switch {
	case !known:
		return errors.New("type: must be VIEWS, LIKES, COMMENT or COLLECTION")
	case record.Add == nil:
		return fmt.Errorf("add: %w", errRequired)
	}
	*e = event{
		action: adjust, signal: signal, amount: int64(*record.Add), article: []byte(record.ArticleID),
		at: p.received.UnixMicro(), received: p.received.UnixMicro(),
	}
	return nil
}
