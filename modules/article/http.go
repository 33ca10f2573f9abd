package article

import (
	"context"
	"net/http"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/httpapi"
	"github.com/hotboard/hotboard/platform/ident"
	"github.com/hotboard/hotboard/platform/postgres"
)

type articlePath struct {
	ID ident.Param `path:"id" example:"1302862387124125698"`
}

type putInput struct {
	ID   ident.Param `path:"id" example:"1302862387124125698"`
	Body Fields
}

type putOutput struct {
	Status int
	Body   articleevent.Article
}

func (m *Module) putArticle(ctx context.Context, in *putInput) (*putOutput, error) {
	if faults := in.Body.faults("body"); faults != nil {
		return nil, httpapi.Faulty(faults)
	}
	articles, created, err := m.save(ctx, []draft{{ID: ident.ID(in.ID), Fields: in.Body}})
	switch {
	case err != nil:
		return nil, err
	case created > 0:
		return &putOutput{http.StatusCreated, articles[0]}, nil
	}
	return &putOutput{http.StatusOK, articles[0]}, nil
}

type articleBatch struct {
	Articles []draft `json:"articles" maxItems:"1000"`
}

type articleBatchResult struct {
	Created int `json:"created" example:"2"`
	Updated int `json:"updated" example:"1"`
}

type batchInput struct {
	DryRun bool `query:"dry_run" doc:"Check the articles and store nothing."`
	Body   articleBatch
}

func (m *Module) putArticles(ctx context.Context, in *batchInput) (*httpapi.Reply[articleBatchResult], error) {
	if faults := batchFaults(in.Body.Articles); faults != nil {
		return nil, httpapi.Faulty(faults)
	}
	if in.DryRun || len(in.Body.Articles) == 0 {
		return httpapi.Answer(articleBatchResult{}, nil)
	}
	articles, created, err := m.save(ctx, in.Body.Articles)
	return httpapi.Answer(articleBatchResult{created, len(articles) - created}, err)
}

func (m *Module) getArticle(ctx context.Context, in *articlePath) (*httpapi.Reply[articleevent.Article], error) {
	articles, err := m.find(ctx, `id = $1`, in.ID)
	switch {
	case err != nil:
		return nil, err
	case len(articles) == 0:
		return nil, httpapi.Errorf(http.StatusNotFound, "no article is registered with that id")
	}
	return httpapi.Answer(articles[0], nil)
}

func (m *Module) deleteArticle(ctx context.Context, in *articlePath) (*struct{}, error) {
	return nil, m.remove(ctx, string(in.ID))
}

type listInput struct {
	httpapi.Page
	Channel ident.Param         `query:"channel"`
	Status  articleevent.Status `query:"status" enum:"published,down"`
	Title   httpapi.Text        `query:"title" maxLength:"200" doc:"Only titles that contain this text, in any case."`
}

type articlePage struct {
	Items      []articleevent.Article `json:"items"`
	NextCursor string                 `json:"next_cursor,omitempty"`
}

func (m *Module) listArticles(ctx context.Context, in *listInput) (*httpapi.Reply[articlePage], error) {
	const scope = "articles"
	var after string
	if err := m.Cursors.Open(scope, in.Cursor, &after); err != nil {
		return nil, err
	}
	articles, err := m.find(ctx, `id > $1 AND ($2 = '' OR channel = $2) AND ($3 = '' OR status = $3)
		AND ($4 = '' OR strpos(lower(title), lower($4)) > 0) ORDER BY id LIMIT $5`, after, in.Channel, in.Status, in.Title, in.Limit+1)
	articles, next := httpapi.Cut(m.Cursors, scope, in.Page, articles, func(a articleevent.Article) any { return a.ID })
	return httpapi.Answer(articlePage{articles, next}, err)
}

type channel struct {
	ID       string `json:"id" example:"travel"`
	Articles int64  `json:"articles" doc:"Registered articles, listed or not." example:"214"`
}

type channelPage struct {
	Items      []channel `json:"items"`
	NextCursor string    `json:"next_cursor,omitempty"`
}

func (m *Module) listChannels(ctx context.Context, page *httpapi.Page) (*httpapi.Reply[channelPage], error) {
	const scope = "channels"
	var after string
	if err := m.Cursors.Open(scope, page.Cursor, &after); err != nil {
		return nil, err
	}
	channels, err := postgres.Select(ctx, m.DB, func(c *channel) []any { return []any{&c.ID, &c.Articles} },
		`SELECT channel, count(*) FROM article.articles WHERE channel > $1 GROUP BY channel ORDER BY channel LIMIT $2`, after, page.Limit+1)
	channels, next := httpapi.Cut(m.Cursors, scope, *page, channels, func(c channel) any { return c.ID })
	return httpapi.Answer(channelPage{channels, next}, err)
}
