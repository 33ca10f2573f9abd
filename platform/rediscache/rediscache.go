// Package rediscache shares versioned values between replicas through Redis.
//
// Nothing in it has to survive: when Redis is flushed, slow or down, every
// read is a miss and the caller computes the value itself.
package rediscache

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	// timeout is about what it costs to compute a value instead.
	timeout = 200 * time.Millisecond
	// checkTimeout leaves room for a first TLS handshake.
	checkTimeout = 3 * time.Second
	// pause is how long Redis is left alone after a failure.
	pause = 2 * time.Second
)

// The client would print each failure to stderr, outside our log, which has them already.
func init() { logging.Disable() }

// get spares the transfer of a value that is too old to use.
var get = redis.NewScript(`
	return (tonumber(redis.call('HGET', KEYS[1], 'version')) or 0) >= tonumber(ARGV[1]) and redis.call('HGET', KEYS[1], 'value')`)

// put replaces a value whole, unless a newer version is there.
var put = redis.NewScript(`
	if (tonumber(redis.call('HGET', KEYS[1], 'version')) or 0) <= tonumber(ARGV[1]) then
		redis.call('HSET', KEYS[1], 'version', ARGV[1], 'value', ARGV[2])
		redis.call('PEXPIRE', KEYS[1], ARGV[3])
	end
	return 0`)

// A Cache is one namespace in Redis. A nil Cache holds nothing.
type Cache struct {
	client   *redis.Client
	prefix   string
	logger   *slog.Logger
	failedAt atomic.Pointer[time.Time] // nil while Redis answers
}

// Open returns a cache whose keys start with prefix. It does not connect yet.
// For a rediss:// URL, roots are the authorities to trust; nil means the system's.
func Open(url, prefix string, roots *x509.CertPool, logger *slog.Logger) (*Cache, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's message quotes the URL, which may hold a password.
		return nil, errors.New("not a Redis URL, such as redis://:password@host:6379/0")
	}
	if options.TLSConfig != nil {
		options.TLSConfig.RootCAs = roots
	} else if roots != nil {
		return nil, errors.New("must start with rediss:// to use a CA file")
	}
	options.ContextTimeoutEnabled = true
	options.MaxRetries, options.DialerRetries = 1, 1
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return &Cache{client: redis.NewClient(options), prefix: prefix + ":", logger: logger}, nil
}

// Get returns the value of key if it has at least the given version, or nil.
func (c *Cache) Get(ctx context.Context, key string, version int64) []byte {
	var value string
	c.try(ctx, func(ctx context.Context) (err error) {
		value, err = get.Run(ctx, c.client, []string{c.prefix + key}, version).Text()
		return err
	})
	if value == "" {
		return nil
	}
	return []byte(value)
}

// Put stores a value for ttl, unless key has a higher version.
func (c *Cache) Put(ctx context.Context, key string, version int64, value []byte, ttl time.Duration) {
	c.try(ctx, func(ctx context.Context) error {
		return put.Run(ctx, c.client, []string{c.prefix + key}, version, value, ttl.Milliseconds()).Err()
	})
}

func (c *Cache) try(ctx context.Context, call func(context.Context) error) {
	if c == nil {
		return
	}
	if failedAt := c.failedAt.Load(); failedAt != nil && time.Since(*failedAt) < pause {
		return
	}
	callCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	switch err := call(callCtx); {
	case err == nil || errors.Is(err, redis.Nil):
		if c.failedAt.Swap(nil) != nil {
			c.logger.InfoContext(ctx, "Redis answers again")
		}
	case ctx.Err() == nil && c.failedAt.Swap(new(time.Now())) == nil:
		c.logger.WarnContext(ctx, "Redis does not answer; going on without it", "error", err)
	}
}

// Ping checks that Redis answers.
func (c *Cache) Ping(ctx context.Context) error { return c.client.Ping(ctx).Err() }

// Check returns an error if Redis refuses us, as for a wrong password, or has a
// certificate that we cannot trust. One that is merely down gets a warning,
// since it must not keep anything from starting.
func (c *Cache) Check(ctx context.Context) error {
	pingCtx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	err := c.Ping(pingCtx)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || redis.IsAuthError(err) || redis.IsPermissionError(err) {
		return err
	}
	c.try(ctx, func(context.Context) error { return err })
	return nil
}

// Close drops the connections.
func (c *Cache) Close() error { return c.client.Close() }
