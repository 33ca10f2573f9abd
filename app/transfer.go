package app

import (
	"context"

	"github.com/hotboard/hotboard/app/transfer"
)

type importCommand struct {
	Articles importArticlesCommand `cmd:"" help:"Register the articles in a file, with the counts that they have already."`
	Events   importEventsCommand   `cmd:"" help:"Count the past events in a file. Nothing counts twice, and the same command resumes."`
}

type importArticlesCommand struct {
	Remote
	transfer.Articles
}

func (c importArticlesCommand) Run(ctx context.Context, to console) error {
	client, err := transfer.Connect(ctx, c.URL, c.Key)
	if err != nil {
		return err
	}
	return c.Import(ctx, client, transfer.Console{Out: to.out, Err: to.err})
}

type importEventsCommand struct {
	Remote
	transfer.Events
}

func (c importEventsCommand) Run(ctx context.Context, to console) error {
	client, err := transfer.Connect(ctx, c.URL, c.Key)
	if err != nil {
		return err
	}
	return c.Import(ctx, client, transfer.Console{Out: to.out, Err: to.err})
}

type exportCommand struct {
	Remote
	transfer.Export
}

func (c exportCommand) Run(ctx context.Context, to console) error {
	client, err := transfer.Connect(ctx, c.URL, c.Key)
	if err != nil {
		return err
	}
	return c.Write(ctx, client, to.out)
}
