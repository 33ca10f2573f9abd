//go:build pending

package main

import (
	_ "github.com/Shopify/toxiproxy/v2"
	_ "github.com/Shopify/toxiproxy/v2/toxics"
	_ "github.com/chromedp/chromedp"
	_ "github.com/mileusna/useragent"
	_ "github.com/prometheus/client_golang/prometheus/promhttp"
	_ "github.com/realclientip/realclientip-go"
	_ "github.com/schollz/progressbar/v3"
	_ "github.com/xdg-go/scram"
	_ "go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	_ "go.opentelemetry.io/otel/sdk/trace"
	_ "golang.org/x/net/netutil"
	_ "golang.org/x/text/encoding/unicode"
	_ "golang.org/x/time/rate"
)
