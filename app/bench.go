package app

import (
	"context"

	"github.com/hotboard/hotboard/bench/load"
)

type benchCommand struct {
	URL         string `default:"http://127.0.0.1:8080" help:"The server."`
	Key         string `required:"" placeholder:"KEY" help:"A write or admin key."`
	Shape       string `env:"-" default:"zipf" enum:"zipf,uniform,viral,likes,channels" help:"The kind of traffic: ${enum}."`
	Articles    int    `env:"-" default:"1000" help:"How many articles to register."`
	Readers     int    `env:"-" default:"100000" help:"How many readers to play."`
	Events      int    `env:"-" default:"500000" help:"How many events to send. Each takes about 150 bytes of memory."`
	Batch       int    `env:"-" default:"500" help:"Events in a request."`
	Connections int    `env:"-" default:"8" help:"Requests in flight."`
}

func (c benchCommand) Run(ctx context.Context, to console) error {
	return load.Run(ctx, to.out, load.Options(c))
}
