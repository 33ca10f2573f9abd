package behavior

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"

	"github.com/mileusna/useragent"

	"github.com/hotboard/hotboard/modules/behavior/behaviorevent"
	"github.com/hotboard/hotboard/platform/httpapi"
)

// Listing knows which articles readers can see.
type Listing interface {
	// Listed has an answer for each id, as good as can be had quickly.
	Listed(ctx context.Context, ids []string) map[string]bool
}

// postPublicViews takes events from a web page, where anyone can make them up.
// Of all that they say, only the article is believed.
func (m *Module) postPublicViews(ctx context.Context, body []byte, visitor *httpapi.Visitor) (receipt, error) {
	views, err := m.parseViews(body)
	if err != nil {
		return receipt{}, err
	}
	if wait := m.throttle.take(visitor.Address, len(views), m.now()); wait > 0 {
		m.metrics.filtered.WithLabelValues("rate").Add(float64(len(views)))
		return receipt{}, httpapi.TooMany(wait, "this address sends more than %d views a second; none of these was stored", m.settings.PublicRate)
	}
	if isCrawler(visitor.UserAgent) {
		m.metrics.filtered.WithLabelValues("crawler").Add(float64(len(views)))
		return receipt{Filtered: new(len(views))}, nil
	}

	articles := make([]string, len(views))
	for i, view := range views {
		articles[i] = string(view.article)
	}
	listed := m.listing.Listed(ctx, articles)
	reader := readerOf(visitor, m.salts.Today(ctx))
	events, accepted := newParcel(m.bus.Lanes()), 0
	for _, view := range views {
		if !listed[string(view.article)] {
			continue
		}
		view.reader = reader
		if view.id != nil {
			// A visitor's id must not be able to shadow anyone else's event.
			view.id = slices.Concat(reader, view.id)
		}
		events.add(m.bus.Lane(view.article), &view, 0)
		accepted++
	}
	unlisted := len(views) - accepted
	m.metrics.filtered.WithLabelValues("unlisted").Add(float64(unlisted))
	return receipt{Accepted: accepted, Filtered: &unlisted}, m.store(ctx, events)
}

func (m *Module) parseViews(body []byte) ([]event, error) {
	var views []event
	p := parser{received: m.now(), ignoreTimes: true}
	if err := p.batch(body, maxPublicViews, func(e *event) { views = append(views, *e) }); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(views, func(e event) bool { return e.signal != behaviorevent.Views }); i >= 0 {
		return nil, httpapi.Errorf(http.StatusForbidden, "body.events[%d].type: a public key may send only views; send other events from your server, with a write key", i)
	}
	return views, nil
}

// readerOf names a visitor for as long as a salt lasts.
func readerOf(visitor *httpapi.Visitor, salt string) []byte {
	mac := hmac.New(sha256.New, []byte(salt))
	_, _ = fmt.Fprintf(mac, "%s %s", visitor.Address, visitor.UserAgent) // a hash's Write never fails
	return base64.RawURLEncoding.AppendEncode([]byte("visitor:"), mac.Sum(nil)[:15])
}

// crawlerWords finds what the library misses: crawlers that pose as a browser and give no URL.
var crawlerWords = regexp.MustCompile(`[Bb]ot/|[Ss]pider|[Cc]rawler|GoogleOther|Google-InspectionTool|Lighthouse`)

func isCrawler(userAgent string) bool {
	return useragent.Parse(userAgent).Bot || crawlerWords.MatchString(userAgent)
}
