package transfer

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// amount returns "1 view" or "1,204 views".
func amount(n int64, noun string) string {
	if n != 1 && n != -1 {
		noun += "s"
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", n, noun)
}

// report accounts for every row of the file.
func (run *eventImport) report(skipped int64) {
	added := run.Added
	run.to.printf("Read %s. Counted %s, %s, %s, %s and %s.\n", amount(run.Received, "event"), amount(added.Views, "view"),
		amount(added.Likes, "like"), amount(added.Comments, "comment"), amount(added.Collections, "collection"), amount(added.Shares, "share"))
	if run.Undone > 0 {
		run.to.printf("Those counts are after %s that took back a like, a collection or a comment.\n", amount(run.Undone, "event"))
	}
	for _, left := range []struct {
		rows int64
		why  string
	}{
		{skipped, "of a type mapped to skip"},
		{run.Repeated, "as repeats, within this file or of an earlier import"},
		{run.Unchanged, "that changed nothing, such as a second like, or one older than its unlike"},
		{run.Live, "from times when live traffic was counted; if they were never sent live, import again with --add-to-live"},
		{run.Erased, "by erased readers"},
	} {
		if left.rows > 0 {
			run.to.printf("Left out %d %s.\n", left.rows, left.why)
		}
	}
}

// reportDryRun says what a dry run has found, and what it cannot know.
func reportDryRun(to Console, events, skipped int64) {
	to.printf("Dry run: no faults in %s. Nothing was stored.\n", amount(events, "event"))
	if skipped > 0 {
		to.printf("Left out %d of a type mapped to skip.\n", skipped)
	}
	to.printf("Not checked: how many would count. An import leaves out repeats, erased readers and times when live traffic was counted.\n")
}
