package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/rights"
)

// maxAccessRows is how many principals, or sets of topics, have a row each. The others share one.
const maxAccessRows = 200

// htmlAccess is the page that says who may do what in a cluster.
type htmlAccess struct {
	// Notes say what the page is missing, and what applies beside the ACLs.
	Notes  []string
	Tables []htmlAccessTable
}

type htmlAccessTable struct {
	Title string
	// Note replaces the rows if there are none, or says that they may be incomplete.
	Note string
	Rows []htmlAccessRow
}

type htmlAccessRow struct{ Names, Lines htmlList }

// accessRow is some principals or topics, and a line for each fact about them.
type accessRow struct{ names, lines []string }

// newHTMLAccess returns nil if the inputs show nothing of the cluster's rights.
func newHTMLAccess(c audit.Cluster) *htmlAccess {
	view := c.Rights
	if view.Empty() {
		return nil
	}
	table := func(title string, section cluster.Section, rowsOf func(rights.View) []accessRow) htmlAccessTable {
		t, isRead := htmlAccessTable{Title: title}, slices.Contains(c.Observed, section)
		if isRead {
			t.Rows = htmlAccessRows(rowsOf(view))
		}
		switch failure := view.Failure(section); {
		case failure != "":
			t.Note = "Not known in full: " + failure + "."
		case !isRead:
			t.Note = "The inputs do not show these."
		case len(t.Rows) == 0:
			t.Note = "There are none."
		}
		return t
	}
	page := &htmlAccess{Notes: accessNotes(c)}
	if !c.Kafka.NoAuthorizer {
		page.Tables = append(page.Tables, superUsersTable(view),
			table("ACLs by principal", cluster.ACLs, principalRows), table("ACLs by topic", cluster.ACLs, topicRows))
	}
	page.Tables = append(page.Tables,
		table("SCRAM users", cluster.SCRAMUsers, scramRows), table("Quotas", cluster.Quotas, quotaRows))
	return page
}

func accessNotes(c audit.Cluster) []string {
	if c.Kafka.NoAuthorizer {
		return []string{"The cluster has no authorizer, so whoever can connect may do everything."}
	}
	notes := []string{
		"A DENY outranks any ALLOW, and neither restricts a super user. An ACL for User:* holds for everyone.",
	}
	if !slices.Contains(c.Observed, cluster.Partitions) {
		notes = append(notes, "This is what the files declare. The running cluster may have more.")
	}
	return notes
}

func superUsersTable(view rights.View) htmlAccessTable {
	t := htmlAccessTable{Title: "Super users"}
	names, complete := view.SuperUsers()
	if len(names) > 0 {
		t.Rows = htmlAccessRows([]accessRow{{names, []string{"may do everything"}}})
	}
	switch {
	case !complete:
		t.Note = "Not known in full: only a node's own file shows them, and not every one was read."
	case len(names) == 0:
		t.Note = "There are none."
	}
	return t
}

func principalRows(view rights.View) (rows []accessRow) {
	for _, principal := range view.ByPrincipal() {
		row := accessRow{names: []string{principal.Name}}
		for _, grant := range principal.Grants {
			row.lines = append(row.lines, grant.Permission+" "+grant.String())
		}
		rows = append(rows, row)
	}
	return rows
}

func topicRows(view rights.View) (rows []accessRow) {
	unmatched := "no ACL matches, so " + describeDefaultAccess(view)
	for _, set := range view.ByTopic() {
		row := accessRow{names: set.Topics}
		for _, grant := range set.Grants {
			row.lines = append(row.lines, fmt.Sprintf("%s: %s %s", grant.Principal, grant.Permission, grant))
		}
		if len(row.lines) == 0 {
			row.lines = []string{unmatched}
		}
		rows = append(rows, row)
	}
	return rows
}

func describeDefaultAccess(view rights.View) string {
	switch open, known := view.OpenByDefault(); {
	case open:
		return "everyone may do everything (allow.everyone.if.no.acl.found)"
	case known:
		return "only super users have access"
	}
	return "access depends on allow.everyone.if.no.acl.found, which the inputs do not show"
}

func scramRows(view rights.View) (rows []accessRow) {
	for _, credentials := range groupBy(view.SCRAMUsers(), func(u cluster.SCRAMUser) string { return u.Name }) {
		row := accessRow{names: []string{credentials[0].Name}}
		for _, c := range credentials {
			row.lines = append(row.lines, fmt.Sprintf("%s, %d iterations", c.Mechanism, c.Iterations))
		}
		rows = append(rows, row)
	}
	return rows
}

func quotaRows(view rights.View) (rows []accessRow) {
	for _, quota := range view.Quotas() {
		row := accessRow{names: []string{quota.Name()}}
		for _, key := range slices.Sorted(maps.Keys(quota.Values)) {
			row.lines = append(row.lines, key+"="+strconv.FormatFloat(quota.Values[key], 'f', -1, 64))
		}
		rows = append(rows, row)
	}
	return rows
}

func htmlAccessRows(rows []accessRow) (shown []htmlAccessRow) {
	var rest []string
	for i, row := range rows {
		if i < maxAccessRows {
			shown = append(shown, htmlAccessRow{newHTMLList(row.names), newHTMLList(row.lines)})
			continue
		}
		for _, line := range row.lines {
			rest = append(rest, strings.Join(row.names, ", ")+": "+line)
		}
	}
	if rest != nil {
		shown = append(shown, htmlAccessRow{newHTMLList([]string{"the others"}), newHTMLList(rest)})
	}
	return shown
}
