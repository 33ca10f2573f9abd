package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A figure is one row of the table. A side that did not run is 0.
type figure struct {
	work   string // ends with the unit
	ours   float64
	rival  string // if set, the target is for ours divided by theirs; otherwise for ours
	theirs float64
	target target
}

// A target is a bound from below or from above. The zero value is none.
type target struct{ atLeast, atMost float64 }

func report(o options, figures []figure) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\nShape %s, %s articles, %s readers, %s events; medians of %d rounds on %d cores.\n\n", o.spec.Shape,
		number(float64(o.spec.Articles)), number(float64(o.spec.Readers)), number(float64(o.spec.Events)), o.rounds, runtime.NumCPU())
	b.WriteString("| Work | hotboard | Compared with | Its figure | Ratio | Target | Met |\n|---|--:|---|--:|--:|--:|---|\n")
	for _, f := range medians(figures) {
		b.WriteString(f.row() + "\n")
	}
	return b.String()
}

// medians folds the rounds of each work into one figure.
func medians(figures []figure) []figure {
	var folded []figure
	ours, theirs := map[string][]float64{}, map[string][]float64{}
	for _, f := range figures {
		if ours[f.work] == nil {
			folded = append(folded, f)
		}
		ours[f.work], theirs[f.work] = append(ours[f.work], f.ours), append(theirs[f.work], f.theirs)
	}
	for i, f := range folded {
		folded[i].ours, folded[i].theirs = median(ours[f.work]), median(theirs[f.work])
	}
	return folded
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (f figure) row() string {
	judged, unit := f.ours, ""
	var ratio, goal, met string
	if f.rival != "" {
		judged, unit = 0, "×"
		if f.ours != 0 && f.theirs != 0 {
			judged = f.ours / f.theirs
			ratio = number(judged) + unit
		}
	}
	switch t := f.target; {
	case t.atLeast != 0:
		goal, met = fmt.Sprintf("≥ %g%s", t.atLeast, unit), verdict(judged >= t.atLeast)
	case t.atMost != 0:
		goal, met = fmt.Sprintf("≤ %g%s", t.atMost, unit), verdict(judged <= t.atMost)
	}
	if judged == 0 {
		met = ""
	}
	return "| " + strings.Join([]string{f.work, number(f.ours), f.rival, number(f.theirs), ratio, goal, met}, " | ") + " |"
}

func verdict(met bool) string {
	if met {
		return "yes"
	}
	return "**no**"
}

// number writes v with two decimals if it is small, and with its thousands apart if it is large.
func number(v float64) string {
	switch n := int64(math.Round(v)); {
	case v == 0:
		return ""
	case v < 100:
		return strconv.FormatFloat(v, 'f', 2, 64)
	default:
		digits := strconv.FormatInt(n, 10)
		for i := len(digits) - 3; i > 0; i -= 3 {
			digits = digits[:i] + "," + digits[i:]
		}
		return digits
	}
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func perSecond(n int, d time.Duration) float64 { return float64(n) / d.Seconds() }

func microsEach(d time.Duration, n int) float64 { return d.Seconds() * 1e6 / float64(n) }
