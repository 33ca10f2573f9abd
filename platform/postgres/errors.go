package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// IsBadData reports whether the server refused the values it was given, so
// that the same values will never succeed.
func IsBadData(err error) bool {
	// Data exception, integrity violation, program limit exceeded.
	return hasCode(err, "22", "23", "54")
}

// IsUnavailable reports whether the server was unreachable or too busy, so
// that the same call may succeed later.
func IsUnavailable(err error) bool {
	var (
		connect *pgconn.ConnectError
		network net.Error
	)
	// Connection, idle timeout, deadlock, out of resources, lock timeout, shutdown, read-only standby.
	return hasCode(err, "08", "25P03", "40", "53", "55P03", "57", "25006") ||
		errors.As(err, &connect) || errors.As(err, &network) || pgconn.SafeToRetry(err) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, context.DeadlineExceeded)
}

func hasCode(err error, prefixes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(refusal.Code, prefix) })
}
