package dashboard_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEditorsMakeAndLiftRules(t *testing.T) {
	t.Parallel()
	h := newsSite(t)
	b := signedIn(t, h.As("editor"))

	b.click("Add a rule: Derby")
	b.fill("position", "2")
	b.fill("hours", "6h")
	b.fill("note", "Match day")
	b.confirm("Add the rule")
	b.shows(titles, "Bridge", "Derby", "Comet")

	b.click("Add a rule: Comet")
	b.click("Boost")
	b.fill("factor", "2.5")
	b.confirm("Add the rule")
	b.shows(titles, "Comet", "Derby", "Bridge")
	b.shows(".board .badge", "Boosted ×2.5", "Pinned at 2")

	b.click("Add a rule: Bridge")
	b.click("Exclude")
	b.confirm("Add the rule")
	b.shows(titles, "Comet", "Derby")
	assert.Equal(t, "bridge:30 comet:20 derby:13", h.Board("top").String(), "the rules are for the board that was in view")

	b.click("Comet")
	b.click("Add a rule")
	b.click("Take down")
	b.confirm("Add the rule")
	b.says(explanation, "An editor has taken it down")

	b.click("Rules")
	b.click("Cap authors")
	b.confirm("Add the rule")
	b.shows(".rows .inline", "At most 2 by one author", "Taken down Comet", "Excluded Bridge", "Boosted ×2.5 Comet", "Pinned at 2 Derby")
	b.says(".rows", "Match day", "ends in ", "by editor key")
	b.click("Lift: rule 4")
	b.confirm("Lift the rule")
	b.click("Boards")
	b.shows(titles, "Comet", "Derby")

	b.click("Activity")
	b.says("tbody tr:first-child", "Rule lifted", "takedown", "editor key")
	b.click("Details: entry 2")
	b.says("dialog", `"note": "Match day"`)
}

func TestAFormulaIsPreviewedAppliedAndRestored(t *testing.T) {
	t.Parallel()
	const proposed = "[aria-label='With this formula'] tbody tr"
	h := newsSite(t)
	b := signedIn(t, h.Client)
	b.click("Formula")
	b.fill("likes", "100")
	b.shows(proposed, "1 ▲2 Derby 330", "2 ▼1 Bridge 90", "3 ▼1 Comet 60")
	assert.Equal(t, "bridge:90 comet:60 derby:39", h.Board("hot").String())

	b.tolerate("status of 422")
	b.fill("half_life_hours", "1000")
	b.says("main [role=alert]", "half_life_hours")
	b.fill("half_life_hours", "6")
	b.shows("main [role=alert]")

	b.click("Apply")
	b.confirm("Apply the formula")
	b.shows("[aria-label=Now] .title", "Derby", "Bridge", "Comet")
	b.click("Restore: version 0")
	b.confirm("Restore it")
	b.shows("[aria-label=Now] .title", "Bridge", "Comet", "Derby")
	b.holds(`document.querySelector("[name=likes]").value === "3"`)
}
