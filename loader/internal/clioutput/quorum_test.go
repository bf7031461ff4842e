package clioutput

import (
	"strconv"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

func TestWholeDescriptionExcusesNoCutOne(t *testing.T) {
	status, table := quorumStatus(1, 0), quorumTable(9_000_000, 0)
	lines := strings.SplitAfter(table, "\n")
	title, followerRow := lines[0], lines[2]
	for name, c := range map[string]struct{ file, want string }{
		"a table with no leader": {status + title + followerRow, "0.txt:4: the quorum's description is cut short"},
		"a table with no rows":   {status + title, "0.txt:4: the quorum's description is cut short"},
		"half a status":          {table + "ClusterId: a\nLeaderId: 1\n", "0.txt:4: the quorum's description is cut short"},
		"lines taken with grep":  {table + "LeaderId: 1\nLeaderEpoch: 1\n", ""},
		"a row of a later table": {table + followerRow, "0.txt:4: the table already has a row for voter 2"},
	} {
		gaps := Combine(readAll(c.file), "", catalog.Version{}).Gaps
		if got := strings.Join((&cluster.Document{Gaps: gaps}).Failures(), "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWorstLagCounts(t *testing.T) {
	const now = 9_000_000
	_, healthyRows, _ := strings.Cut(quorumTable(now, 0), "\n")
	_, laggingRows, _ := strings.Cut(quorumTable(now, 40_000), "\n")
	for name, c := range map[string]struct {
		files []string
		want  string // the follower's lag in seconds
	}{
		"over 32 bits":             {[]string{quorumStatus(1, 2_592_000_000)}, "2592000"},
		"a later status":           {[]string{quorumStatus(1, 0) + quorumStatus(1, -1)}, "unknown"},
		"two statuses":             {[]string{quorumStatus(1, 0), quorumStatus(1, 5000)}, "5"},
		"two healthy tables":       {[]string{quorumTable(now, 0), quorumTable(0, 0)}, "0"},
		"an older, healthy table":  {[]string{quorumTable(now, now), quorumTable(0, 0)}, "9000"},
		"a status just after":      {[]string{quorumStatus(1, now+3000), quorumTable(now, now)}, "9003"},
		"two tables in one file":   {[]string{quorumTable(now, 40_000) + quorumTable(now, 0)}, "40"},
		"no second heading":        {[]string{quorumTable(now, 40_000) + healthyRows}, "40"},
		"no first heading":         {[]string{laggingRows + quorumTable(now, 0)}, "40"},
		"two statuses in one file": {[]string{quorumStatus(1, 40_000) + quorumStatus(1, 0)}, "40"},
		"a status that is behind":  {[]string{quorumStatus(1, 55_000), quorumTable(now, 0)}, "55"},
		"the same within one file": {[]string{quorumTable(now, 0) + quorumStatus(1, 55_000)}, "55"},
		"a status with no lag":     {[]string{quorumStatus(1, -1), quorumTable(now, 0)}, "unknown"},
	} {
		got := "unknown"
		if lag := combineQuorum(readAll(c.files...)).Voters[1].LagSeconds; lag != nil {
			got = strconv.FormatInt(*lag, 10)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
