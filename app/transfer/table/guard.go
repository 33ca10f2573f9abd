package table

import (
	"regexp"
	"strings"
)

// apostrophe, at the start of a cell, keeps a spreadsheet from reading it as anything but text.
const apostrophe = "'"

const months = `jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?`

const (
	formulaSigns = `[=+\-@＝＋－＠]`
	// A spreadsheet that splits at another separator than the comma overlooks our quotes, and starts a cell after any of these.
	cellBreaks   = ";\t\r\n"
	innerFormula = `(['" ]*` + formulaSigns + `)`
)

var (
	unguardedInside = regexp.MustCompile(`([` + cellBreaks + `])` + innerFormula)
	guardedInside   = regexp.MustCompile(`([` + cellBreaks + `])'` + innerFormula)

	formula = regexp.MustCompile(`^` + formulaSigns)
	keyword = regexp.MustCompile(`(?i)^(true|false|#[a-z/0]+[!?]|#n/a)$`)
	// numeric is what a spreadsheet may take for a number, a date or a time, if it has a digit.
	numeric = regexp.MustCompile(`(?i)^([\d\s.,:/%()$€£¥+-]|\d[et][+-]?\d|\dz$|[ap]m$|` + months + `)+$`)
	// A shortInteger is shown and saved as it was written.
	shortInteger = regexp.MustCompile(`^(0|[1-9]\d{0,10})$`)
)

// isNull reports whether a cell is how a database writes that it has no value.
func isNull(text string) bool { return text == `\N` || text == "NULL" || text == "null" }

// needsGuard reports whether a spreadsheet, or cellOf, would change some text.
// Apostrophes before such text need one more, so that reading can tell which to take off.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, apostrophe)
	return text != strings.TrimSpace(text) || isNull(text) || formula.MatchString(text) || keyword.MatchString(text) ||
		(strings.ContainsAny(text, "0123456789") && numeric.MatchString(text) && !shortInteger.MatchString(text))
}

func guard(text string) string {
	if text = unguardedInside.ReplaceAllString(text, "$1'$2"); needsGuard(text) {
		return apostrophe + text
	}
	return text
}

// cellOf undoes guard, and tidies a cell that has none.
func cellOf(text string) Cell {
	if strings.Contains(text, apostrophe) {
		text = guardedInside.ReplaceAllString(text, "$1$2")
	}
	if rest, found := strings.CutPrefix(text, apostrophe); found && needsGuard(rest) {
		return Cell{rest, Exact}
	}
	if text = strings.TrimSpace(text); isNull(text) {
		return Cell{}
	}
	return Cell{Text: text}
}
