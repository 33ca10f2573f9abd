package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hotboard/hotboard/platform/httpapi"
)

var (
	errTime      = errors.New("is not a time; write it as 2026-10-25T08:30:00Z, 2026-10-25 08:30:00 or Unix seconds")
	errNumber    = errors.New("is not Unix time in seconds or milliseconds; if a spreadsheet wrote it, format the column as 2026-10-25 08:30:00")
	errAmbiguous = errors.New("may have the day or the month first; say which with --dates dmy or --dates mdy")
)

// A timeParser reads times as databases, logs and spreadsheets write them, and never guesses a date.
type timeParser struct {
	// zone is that of times without an offset.
	zone *time.Location
	// order is dmy, mdy or empty.
	order    string
	usedZone bool
}

func (p *timeParser) parse(text string) (t time.Time, err error) {
	if strings.Trim(text, "0123456789.") == "" && strings.Count(text, ".") <= 1 {
		return parseUnix(text)
	}
	if t, err = time.Parse(time.RFC3339, text); err != nil {
		t, err = p.parseWritten(text)
	}
	if err == nil && !httpapi.Plausible(&t) {
		err = errors.New(httpapi.Implausible)
	}
	return t.UTC(), err
}

// parseUnix tells the unit from the number of digits, which works from 1973 to
// 2286. Other lengths are refused: 46320, 20261025 and 20261025083000 are dates.
func parseUnix(text string) (time.Time, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	const secondDigits = 9
	extra := len(whole) - secondDigits
	if extra < 0 || extra > 10 || extra%3 == 2 {
		return time.Time{}, errNumber
	}
	point := secondDigits + extra%3
	seconds, _ := strconv.ParseInt(whole[:point], 10, 64) // both are short runs of digits
	nanos, _ := strconv.ParseInt((whole[point:] + fraction + "000000000")[:9], 10, 64)
	return time.Unix(seconds, nanos).UTC(), nil
}

var (
	// written splits a time into date, hour and minute, second, half of the day and offset.
	written = regexp.MustCompile(`^(.+?)(?:(?:T|,? +)(\d\d?:\d\d)(:\d\d(?:\.\d+)?)? ?([AP]M)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?(?: UTC)?)?$`)
	// yearLast matches a date in which day and month could be either way round.
	yearLast = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})$`)

	dateLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Mon, 2 Jan 2006"}
)

func (p *timeParser) parseWritten(text string) (time.Time, error) {
	// The pattern takes ten times as long, and this is the form of the largest files.
	if t, err := time.ParseInLocation(time.DateTime, text, p.zone); err == nil {
		p.usedZone = true
		return t, nil
	}
	parts := written.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(text), " ")))
	if parts == nil {
		return time.Time{}, errTime
	}
	date, err := p.parseDate(parts[1])
	if err != nil {
		return time.Time{}, err
	}
	layout, text := "2006-01-02 15:04:05", date.Format(time.DateOnly)+" "+cmp.Or(parts[2], "0:00")+cmp.Or(parts[3], ":00")
	if half := parts[4]; half != "" {
		layout, text = "2006-01-02 3:04:05PM", text+half
	}
	zone := time.UTC
	switch offset := strings.ReplaceAll(parts[5], ":", ""); offset {
	case "":
		zone, p.usedZone = p.zone, true
	case "Z", "UTC", "GMT":
	default:
		layout, text = layout+" "+"-0700"[:len(offset)], text+" "+offset
	}
	t, err := time.ParseInLocation(layout, text, zone)
	if err != nil {
		return t, errTime
	}
	return t, nil
}

func (p *timeParser) parseDate(text string) (time.Time, error) {
	if parts := yearLast.FindStringSubmatch(text); parts != nil {
		first, _ := strconv.Atoi(parts[1]) // the pattern matched digits
		second, _ := strconv.Atoi(parts[2])
		if p.order == "" && first <= 12 && second <= 12 && first != second {
			return time.Time{}, errAmbiguous
		}
		if p.order == "dmy" || (p.order == "" && first > 12) {
			first, second = second, first
		}
		text = fmt.Sprintf("%s-%d-%d", parts[3], first, second)
	}
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date, nil
		}
	}
	return time.Time{}, errTime
}
