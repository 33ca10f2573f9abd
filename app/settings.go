package app

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hotboard/hotboard/modules/hotness"
)

// Settings are those of a server. Each is a flag, and a variable with HOTBOARD_ before its name.
type Settings struct {
	Storage `embed:"" group:"Storage"`

	KafkaBrokers []string `group:"Storage" placeholder:"HOST:PORT" help:"Let Kafka carry the events. Needs a database URL."`
	RedisURL     string   `group:"Storage" placeholder:"URL" help:"Share finished boards through Redis."`
	Prefix       string   `group:"Storage" default:"hotboard" help:"Starts the names of topics, consumer groups and Redis keys."`
	Lanes        int      `group:"Storage" default:"4" help:"How many windows can be counted at once. Fixed at the first start."`
	Heima        bool     `group:"Storage" help:"Also read the Kafka topics of heima-leadnews."`

	Connections `embed:"" group:"TLS and SASL"`

	Listen         string     `group:"Serving" default:"127.0.0.1:8080" help:"The address to serve on."`
	AdminKey       string     `group:"Serving" placeholder:"KEY" help:"An admin key of at least 8 characters. Without it, the first start makes one."`
	MaxStreams     int        `group:"Serving" default:"10000" help:"The most live streams on one replica."`
	MaxConnections int        `group:"Serving" default:"20000" help:"The most connections to one replica, streams included."`
	LogLevel       slog.Level `group:"Serving" default:"info" help:"debug, info, warn or error."`
	LogFormat      string     `group:"Serving" default:"text" enum:"text,json" help:"text or json."`

	TraceURL   string  `group:"Serving" placeholder:"URL" help:"Send traces to this OTLP/HTTP endpoint, such as http://localhost:4318/v1/traces."`
	TraceShare float64 `group:"Serving" default:"0.01" help:"The share of requests that are traced."`

	ClientAddressHeader string   `group:"Public views" default:"X-Forwarded-For" help:"The header in which your proxies name the client."`
	TrustedProxies      []string `group:"Public views" placeholder:"CIDR" help:"The addresses or ranges of those proxies. From others the header is ignored."`
	PublicRate          int      `group:"Public views" default:"100" help:"How many views a second one address may send to a replica, after a burst of 1,000."`

	Timezone         string   `group:"Counting" default:"UTC" help:"The site's IANA zone, which decides what a day is."`
	Window           Duration `group:"Counting" default:"250ms" help:"The longest that events are gathered before they are counted."`
	ViewDedupe       Duration `group:"Counting" default:"30m" help:"A reader's views of an article count once in each such slot. 0 counts every view."`
	Remember         Duration `group:"Counting" default:"24h" help:"How long event ids and view slots are remembered."`
	RememberMB       int64    `group:"Counting" default:"1024" help:"Past this much memory the oldest are forgotten sooner, but not within an hour."`
	SearchMinReaders int      `group:"Counting" default:"5" help:"How many readers must make a query before a public key sees it."`

	WeightViews       float64  `group:"Ranking" default:"1" help:"Points for a view."`
	WeightLikes       float64  `group:"Ranking" default:"3" help:"Points for a like."`
	WeightComments    float64  `group:"Ranking" default:"5" help:"Points for a comment."`
	WeightCollections float64  `group:"Ranking" default:"8" help:"Points for a collection."`
	WeightShares      float64  `group:"Ranking" default:"5" help:"Points for a share."`
	TodayMultiplier   float64  `group:"Ranking" default:"3" help:"How much more today's points count on hot."`
	MaxAge            Duration `group:"Ranking" default:"5d" help:"How long after its publication an article is on hot."`
	HalfLife          Duration `group:"Ranking" default:"6h" help:"How soon points lose half their worth on trending."`

	RecomputeCron    string   `group:"Jobs" default:"0 2 * * *" help:"When scores are checked against the counts."`
	SnapshotCron     string   `group:"Jobs" default:"*/5 * * * *" help:"When boards are recorded for their history."`
	JobWebhookURL    string   `group:"Jobs" placeholder:"URL" help:"Where to report a job's final failure."`
	JobWebhookSecret string   `group:"Jobs" placeholder:"SECRET" help:"Signs those reports."`
	KeepHours        Duration `group:"Jobs" default:"35d" help:"How long counts by the hour are kept. Totals and days are kept for ever."`
	KeepSnapshots    Duration `group:"Jobs" default:"30d" help:"How long the history of boards is kept."`
	KeepSearches     Duration `group:"Jobs" default:"90d" help:"How long searches are kept."`
	KeepDeadLetters  Duration `group:"Jobs" default:"30d" help:"How long dead letters are kept."`
	KeepJobRuns      Duration `group:"Jobs" default:"30d" help:"How long the history of jobs is kept."`
}

// ParseSettings returns the settings that flags and the environment give.
func ParseSettings(flags ...string) (Settings, error) {
	var s Settings
	_, err := newParser(&s).Parse(flags)
	return s, err
}

// A Duration is written as Go's are, or as whole days such as 30d.
type Duration struct{ time.Duration }

const day = 24 * time.Hour

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(string(text), "d"), 10, 16); err == nil && strings.HasSuffix(string(text), "d") {
		d.Duration = time.Duration(days) * day
		return nil
	}
	if d.Duration, err = time.ParseDuration(string(text)); err != nil {
		return errors.New("must be a duration such as 250ms, 30m, 6h or 5d")
	}
	return nil
}

// badSetting names a setting in both its forms.
func badSetting(flag string, cause error) error {
	return fmt.Errorf("HOTBOARD_%s (--%s): %w", strings.ToUpper(strings.ReplaceAll(flag, "-", "_")), flag, cause)
}

func must(ok bool, flag, rule string) error {
	if ok {
		return nil
	}
	return badSetting(flag, errors.New(rule))
}

var (
	prefixPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
	headerPattern = regexp.MustCompile(`^[A-Za-z0-9-]+$`)
	keyPattern    = regexp.MustCompile(`^[!-~]{8,}$`)
)

func isHTTPURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// check finds every fault that needs no server to tell.
func (s Settings) check() error {
	kafka := len(s.KafkaBrokers) > 0
	_, zoneErr := s.zone()
	return errors.Join(
		zoneErr, s.checkFormula(), s.Connections.check(),
		// Replicas with a database each would share out the events, and each count a part.
		must(!kafka || s.DatabaseURL != "", "kafka-brokers", "needs HOTBOARD_DATABASE_URL as well"),
		must(kafka || !s.Heima, "heima", "needs HOTBOARD_KAFKA_BROKERS"),
		must(prefixPattern.MatchString(s.Prefix), "prefix", "must be up to 64 letters, digits, hyphens and underscores"),
		must(s.Lanes >= 1 && s.Lanes <= 64, "lanes", "must be from 1 to 64"),
		must(s.Listen != "", "listen", "must be an address such as 127.0.0.1:8080"),
		must(s.AdminKey == "" || keyPattern.MatchString(s.AdminKey), "admin-key", "must be at least 8 ASCII characters, without spaces"),
		must(s.TraceURL == "" || isHTTPURL(s.TraceURL), "trace-url", "must be an http or https URL"),
		must(s.TraceShare >= 0 && s.TraceShare <= 1, "trace-share", "must be from 0 to 1"),
		must(headerPattern.MatchString(s.ClientAddressHeader), "client-address-header", "must be a header's name, such as X-Forwarded-For"),
		must(s.PublicRate >= 1, "public-rate", "must be at least 1"),
		must(s.MaxConnections >= 1, "max-connections", "must be at least 1"),
		must(s.MaxStreams >= 0, "max-streams", "must not be negative"),
		must(s.Window.Duration >= time.Millisecond && s.Window.Duration <= 10*time.Second, "window", "must be from 1ms to 10s"),
		must(s.ViewDedupe.Duration == 0 || (s.ViewDedupe.Duration >= time.Second && s.ViewDedupe.Duration <= 30*day), "view-dedupe", "must be 0, or from 1s to 30d"),
		must(s.Remember.Duration >= time.Hour && s.Remember.Duration <= 30*day, "remember", "must be from 1h to 30d"),
		must(s.RememberMB >= 1 && s.RememberMB <= 1<<30, "remember-mb", "must be at least 1"),
		must(s.SearchMinReaders >= 1, "search-min-readers", "must be at least 1"),
		must((s.JobWebhookURL == "") == (s.JobWebhookSecret == ""), "job-webhook-secret", "and HOTBOARD_JOB_WEBHOOK_URL must be set together"),
		must(s.KeepHours.Duration >= 30*day, "keep-hours", "must be at least 30d, since trending is worked out from them"),
		must(s.KeepSnapshots.Duration >= 2*time.Hour, "keep-snapshots", "must be at least 2h"),
		must(s.KeepSearches.Duration >= time.Hour, "keep-searches", "must be at least 1h"),
		must(s.KeepDeadLetters.Duration >= time.Hour, "keep-dead-letters", "must be at least 1h"),
		must(s.KeepJobRuns.Duration >= time.Hour, "keep-job-runs", "must be at least 1h"),
	)
}

func (s Settings) zone() (*time.Location, error) {
	zone, err := time.LoadLocation(s.Timezone)
	// "Local" could differ between replicas.
	return zone, must(err == nil && zone != time.Local, "timezone", fmt.Sprintf("%q is not an IANA zone such as Europe/Berlin", s.Timezone))
}

func (s Settings) formula() hotness.Formula {
	return hotness.Formula{
		Weights: hotness.Weights{
			Views: s.WeightViews, Likes: s.WeightLikes, Comments: s.WeightComments, Collections: s.WeightCollections, Shares: s.WeightShares,
		},
		TodayMultiplier: s.TodayMultiplier, MaxAgeHours: s.MaxAge.Hours(), HalfLifeHours: s.HalfLife.Hours(),
	}
}

func (s Settings) checkFormula() error {
	fault := s.formula().Check()
	if fault == nil {
		return nil
	}
	field, inHours := strings.CutSuffix(fault.Field, "_hours")
	if inHours {
		fault.Rule += " (in hours)"
	}
	flag := strings.NewReplacer("weights.", "weight-", "weights", "weight-views", "_", "-").Replace(field)
	return badSetting(flag, errors.New(fault.Rule))
}

func (s Settings) logger(to console) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.LogLevel}
	if s.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(to.err, options))
	}
	return slog.New(slog.NewTextHandler(to.err, options))
}
