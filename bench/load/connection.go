package load

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// A connection carries encoded requests one at a time. It dials on first use, and again after the
// other end has hung up, as proxies do every so many requests.
type connection struct {
	url     string
	socket  net.Conn
	answers *bufio.Reader
	unwatch func() bool
}

// exchange sends request until it is answered with anything but a plea to come back later.
func (c *connection) exchange(ctx context.Context, request []byte) error {
	for {
		if c.socket == nil {
			if err := c.dial(ctx); err != nil {
				return err
			}
		}
		if _, err := c.socket.Write(request); err != nil {
			return err
		}
		res, err := http.ReadResponse(c.answers, nil)
		if err != nil {
			return err
		}
		refusal := statusError(res)
		err = res.Body.Close() // reads the body to its end
		if res.Close {
			c.hangUp()
		}
		if err != nil || refusal == nil {
			return err
		}
		seconds, err := strconv.Atoi(res.Header.Get("Retry-After"))
		if err != nil {
			return refusal
		}
		pause(ctx, time.Duration(seconds)*time.Second)
	}
}

func (c *connection) dial(ctx context.Context) error {
	u, err := url.Parse(c.url)
	if err != nil {
		return err
	}
	dial := new(net.Dialer).DialContext
	if u.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	socket, err := dial(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	if err != nil {
		return err
	}
	c.socket, c.answers = socket, bufio.NewReaderSize(socket, 32<<10)
	c.unwatch = context.AfterFunc(ctx, func() { _ = socket.Close() })
	return nil
}

func (c *connection) hangUp() {
	if c.socket != nil {
		c.unwatch()
		_ = c.socket.Close()
		c.socket = nil
	}
}
