package httpapi

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// MaxFaults is the most faults that one answer names.
const MaxFaults = 20

// A Problem is an error that is safe to show to a client, in the form of RFC 9457.
type Problem struct { //nolint:errname // the RFC's word, and the name of the schema
	Title  string  `json:"title" example:"Unprocessable Entity"`
	Status int     `json:"status" example:"422"`
	Detail string  `json:"detail" example:"body.events[3].user_id: is required for type like"`
	Errors []Fault `json:"errors,omitempty" doc:"What is wrong with the request; the first 20 faults."`

	cause error
	wait  time.Duration
}

// A Fault is one thing wrong with a request.
type Fault struct {
	Location string `json:"location" example:"body.events[3].user_id"`
	Message  string `json:"message" example:"is required for type like"`
}

func (f Fault) String() string { return f.Location + ": " + f.Message }

// Errorf returns a Problem with the given HTTP status.
func Errorf(status int, format string, args ...any) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

// Invalid returns the Problem of a request with one fault.
func Invalid(location, format string, args ...any) *Problem {
	return Faulty([]Fault{{location, fmt.Sprintf(format, args...)}})
}

// Faulty returns the Problem of a request with at least one fault.
func Faulty(faults []Fault) *Problem { return withFaults(http.StatusUnprocessableEntity, faults) }

// Unavailable returns a Problem that asks the client to try again. The cause
// is logged, and not shown.
func Unavailable(detail string, cause error) *Problem {
	problem := Errorf(http.StatusServiceUnavailable, "%s", detail)
	problem.cause = cause
	return problem
}

// TooMany returns a Problem that asks the client to slow down for a while.
func TooMany(wait time.Duration, format string, args ...any) *Problem {
	problem := Errorf(http.StatusTooManyRequests, format, args...)
	problem.wait = wait
	return problem
}

// tooLarge has Huma's words, which a client gets for a body of unknown length.
func tooLarge(limit int64) *Problem {
	return Errorf(http.StatusRequestEntityTooLarge, "request body is too large limit=%d bytes", limit)
}

func withFaults(status int, faults []Fault) *Problem {
	shown := make([]Fault, min(len(faults), MaxFaults))
	for i := range shown {
		// Both parts may quote the request, and an answer must stay small.
		shown[i] = Fault{fmt.Sprintf("%.200s", faults[i].Location), fmt.Sprintf("%.300s", faults[i].Message)}
	}
	problem := Errorf(status, "%s", shown[0])
	problem.Errors = shown
	return problem
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	switch p.Status {
	case http.StatusServiceUnavailable, http.StatusTooManyRequests:
		return http.Header{"Retry-After": {strconv.Itoa(max(1, int(math.Ceil(p.wait.Seconds()))))}}
	case http.StatusUnauthorized:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return nil
}

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return problemType }

const problemType = "application/problem+json"

// reword has our words for Huma's. Only ids have a choice of schemas.
var reword = strings.NewReplacer("unexpected property", "unknown field",
	"expected value to match exactly one schema but matched none", "must be a string of at most 512 bytes, or an integer without fraction or exponent")

// humaProblem words the errors that Huma finds itself. Its own would echo the
// request without limit.
func humaProblem(status int, message string, errs ...error) huma.StatusError {
	var faults []Fault
	for _, err := range errs {
		if problem, ok := errors.AsType[*Problem](err); ok {
			return problem
		}
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			faults = append(faults, Fault{strings.Replace(detail.Location, ",explode", "", 1), reword.Replace(detail.Message)})
		}
	}
	switch {
	case len(faults) > 0:
		return withFaults(status, faults)
	case status == http.StatusInternalServerError:
		// Handlers' errors never get here, so this is a body that broke off.
		status = http.StatusBadRequest
	}
	return Errorf(status, "%s", message)
}
