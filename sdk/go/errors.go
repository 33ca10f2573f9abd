package hotboard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// An Error is the server's refusal of a call.
type Error struct {
	Problem
	// RetryAfter is how long the server asks to be left alone, if it does.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return fmt.Sprintf("hotboard: %d: %s", e.Status, e.Detail) }

func refusal(resp *http.Response) *Error {
	e := &Error{Problem: Problem{Detail: http.StatusText(resp.StatusCode)}}
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&e.Problem) // a proxy's error page is not JSON
	e.Status = int64(resp.StatusCode)
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 32); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	}
	return e
}

// temporary reports whether the same call might succeed later.
func temporary(err error) bool {
	var refused *Error
	return !errors.As(err, &refused) || refused.Status >= http.StatusInternalServerError ||
		refused.Status == http.StatusRequestTimeout || refused.Status == http.StatusTooManyRequests
}

// backoff returns how long to wait after err, when so many tries failed before it.
// The jitter keeps clients that failed together from returning together.
func backoff(failures int, err error) time.Duration {
	wait := 100 * time.Millisecond << min(failures, 6)
	wait += rand.N(wait)
	if refused := (*Error)(nil); errors.As(err, &refused) {
		wait += refused.RetryAfter
	}
	return wait
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
