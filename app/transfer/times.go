package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hotboard/hotboard/platform/httpapi"
)

var (
	errTime      = errors.New("is not a time; write it as 2026-10-25T08:30:00Z, 2026-10-25 08:30:00 or Unix seconds")
	errNumber    = errors.New("is not Unix time in seconds or milliseconds; if a spreadsheet wrote it, format the column as 2026-10-25 08:30:00")
	errAmbiguous = errors.New("may have the day or the month first; say which with --dates dmy or --dates mdy")
	errMixed     = errors.New("has day and month the other way round than an earlier row; write all dates in one way")
	errCompact   = errors.New("may be a date without separators or Unix time; write it as 2026-10-25 08:30:00, or say --dates unix")
)

// A timeParser reads times as databases, logs and spreadsheets write them, and never guesses a date.
type timeParser struct {
	// zone is that of times without an offset.
	zone *time.Location
	// order is dmy, mdy, unix or empty.
	order    string
	usedZone bool
	// usedOrder is how the dates so far were read, if any could be read in two ways.
	usedOrder string
}

func (p *timeParser) parse(text string) (t time.Time, err error) {
	if strings.Trim(text, "0123456789.") == "" && strings.Count(text, ".") <= 1 {
		if t, err = parseUnix(text); err == nil && p.order != "unix" && isCompactDate(text) {
			return time.Time{}, errCompact
		}
		return t, err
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
	if extra < 0 || extra > 10 || extra%3 == 2 || whole[0] == '0' {
		return time.Time{}, errNumber
	}
	point := secondDigits + extra%3
	seconds, _ := strconv.ParseInt(whole[:point], 10, 64) // both are short runs of digits
	nanos, _ := strconv.ParseInt((whole[point:] + fraction + "000000000")[:9], 10, 64)
	return time.Unix(seconds, nanos).UTC(), nil
}

// compactLayouts are, by number of digits, the dates that are as long as a Unix time. Further digits are a fraction.
var compactLayouts = map[int][]string{
	10: {"2006010215"},
	12: {"200601021504", "060102150405", "020120061504", "010220061504"},
	15: {"20060102150405"}, 16: {"20060102150405"}, 18: {"20060102150405"}, 19: {"20060102150405"},
}

func isCompactDate(text string) bool {
	whole, _, _ := strings.Cut(text, ".")
	return slices.ContainsFunc(compactLayouts[len(whole)], func(layout string) bool {
		date, err := time.Parse(layout, whole[:len(layout)])
		return err == nil && date.Year() >= 1970 && date.Year() < 2100
	})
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
		order, err := p.orderOf(first, second)
		if err != nil {
			return time.Time{}, err
		}
		if order == "dmy" {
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

// orderOf returns which of a date's first two numbers is the day, and holds a file to one answer.
func (p *timeParser) orderOf(first, second int) (order string, err error) {
	switch {
	case first == second || min(first, second) > 12:
		return "", nil // it makes no difference
	case p.order == "dmy" || p.order == "mdy":
		order = p.order
	case first > 12:
		order = "dmy"
	case second > 12:
		order = "mdy"
	default:
		return "", errAmbiguous
	}
	if p.usedOrder = cmp.Or(p.usedOrder, order); order != p.usedOrder {
		return "", errMixed
	}
	return order, nil
}
