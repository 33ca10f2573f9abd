package behavior

import (
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestCrawlersAreToldFromReaders(t *testing.T) {
	t.Parallel()
	const webkit = "AppleWebKit/537.36 (KHTML, like Gecko) "
	for agent, crawler := range map[string]bool{
		"Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) " + webkit + "Chrome/130.0.0.0 Mobile Safari/537.36 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)": true,

		"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm) Chrome/116.0.1938.76 Safari/537.36": true,

		"Mozilla/5.0 (compatible; Baiduspider-render/2.0; +http://www.baidu.com/search/spider.html)":       true,
		"Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; GoogleOther) Chrome/130.0.0.0":     true,
		"Mozilla/5.0 (X11; Linux x86_64) " + webkit + "HeadlessChrome/130.0.0.0 Safari/537.36":             true,
		"Mozilla/5.0 (Windows NT 10.0) " + webkit + "Chrome/69.0.3497.81 YisouSpider/5.0 Safari/537.36":    true,
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) " + webkit + "Chrome/140.0.0.0 Safari/537.36 Edg/140.0": false,
		"Mozilla/5.0 (Linux; Android 10; CUBOT X30) " + webkit + "Chrome/140.0.0.0 Mobile Safari/537.36":   false,
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) Mobile/15E148 MicroMessenger/8.0.60":       false,
		"okhttp/4.12.0": false, // a site's own app
		"curl/8.5.0":    false,
	} {
		assert.Equal(t, crawler, isCrawler(agent), agent)
	}
}

func TestTheThrottleStaysSmall(t *testing.T) {
	t.Parallel()
	throttle, now := newThrottle(1), time.Now()
	address := netip.MustParseAddr("10.0.0.0")
	for range maxThrottled + maxThrottled/2 {
		address = address.Next()
		throttle.take(address, 1, now)
	}
	throttle.buckets.CleanUp()
	assert.Equal(t, maxThrottled, throttle.buckets.EstimatedSize())
}
