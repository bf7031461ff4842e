package clioutput

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

const groupColumns = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID"

var (
	groupNotice = regexp.MustCompile(`Consumer group '(.*)' (has no active members|is rebalancing)\.`)
	groupAbsent = regexp.MustCompile(`Consumer group '(.*)' does not exist\.`)
	// The names of a group and of a client may hold spaces, and a client's may be empty.
	groupRow        = groupRowPattern("")
	verboseGroupRow = groupRowPattern(`(?:-?\d+|-)\s+`)
)

func groupRowPattern(epoch string) *regexp.Regexp {
	const offset = `(\d{1,18}|-)\s+`
	return regexp.MustCompile(`^(?:(.*?)\s+)??([\w.-]+)\s+(\d{1,9}|-)\s+` + // group, topic and partition
		epoch + offset + offset + `(-?\d{1,18}|-)\s+` + // leader epoch, commit, end and lag
		`(-\s+-\s+-|\S.*?\s(\S*/\S+)\s*(.*))$`) // member, host and client
}

// groupsOutput is what kafka-consumer-groups.sh --describe prints.
type groupsOutput struct {
	sawTable bool
	// listings holds the listings of each group, by the group's name.
	listings map[string][]*groupListing
	// notices holds the states that the tool has announced for groups whose rows have not come yet.
	notices map[string]cluster.GroupState
	// lastNamed is the last group that a command or a notice named. Before Kafka 2.3 a table does not name its group.
	lastNamed string
	table     *groupTable
}

// groupTable is the table being read.
type groupTable struct {
	line             int
	rowPattern       *regexp.Regexp
	lacksGroupColumn bool
	rows             int
	lastGroup        *cluster.Group
	listed           map[string]bool // the groups and partitions seen so far
}

// lastListing returns a group's last listing so far, or nil.
func (g *groupsOutput) lastListing(name string) *groupListing {
	if listings := g.listings[name]; len(listings) > 0 {
		return listings[len(listings)-1]
	}
	return nil
}

func (o *Output) startListing(number int, name string) {
	g := &o.groups
	if g.listings == nil {
		g.listings = map[string][]*groupListing{}
	}
	group := cluster.Group{Name: name, State: cmp.Or(g.notices[name], cluster.GroupEmpty)}
	g.listings[name] = append(g.listings[name], &groupListing{group, o, number, o.command.servers})
	delete(g.notices, name)
}

func (o *Output) readGroupLine(number int, text string) bool {
	g := &o.groups
	if g.table != nil {
		if m := g.table.rowPattern.FindStringSubmatch(text); m != nil {
			o.addGroupRow(number, m[1:])
			return true
		}
	}
	if m := groupNotice.FindStringSubmatch(text); m != nil {
		if g.notices == nil {
			g.notices = map[string]cluster.GroupState{}
		}
		g.notices[m[1]] = cluster.GroupEmpty
		if m[2] == "is rebalancing" {
			g.notices[m[1]] = cluster.GroupRebalancing
		}
		g.lastNamed = m[1]
		return true
	}
	if m := groupAbsent.FindStringSubmatch(text); m != nil {
		o.addUnreadable(cluster.Groups, number, "the command found no group %s, so its output is incomplete", m[1])
		return true
	}
	if strings.Contains(text, "Executing consumer group command failed") {
		o.addUnreadable(cluster.Groups, number, "the command failed, so its output is incomplete")
		return true
	}
	return o.readGroupHeading(number, text) || o.readBrokenGroupRow(number, text)
}

func (o *Output) readGroupHeading(number int, text string) bool {
	if !strings.HasPrefix(text, "G") && !strings.HasPrefix(text, "TOPIC") {
		return false
	}
	columns, row := strings.Join(strings.Fields(text), " "), groupRow
	if before, after, ok := strings.Cut(columns, " LEADER-EPOCH"); ok {
		columns, row = before+after, verboseGroupRow
	}
	switch {
	case columns == groupColumns, "GROUP "+columns == groupColumns:
		o.endGroupTable()
		o.groups.sawTable = true
		o.groups.table = &groupTable{
			line: number, rowPattern: row, lacksGroupColumn: columns != groupColumns, listed: map[string]bool{},
		}
	case strings.HasPrefix(groupColumns, columns) && o.groups.sawTable:
		o.endGroupTable()
		o.addUnreadable(cluster.Groups, number,
			"the heading is cut short or wrapped; redirect the command's output to a file")
	case strings.HasPrefix(columns, "GROUP "): // the table of --members or --state
		o.endGroupTable()
	default:
		return false
	}
	return true
}

// readBrokenGroupRow takes a line that starts like the table's last row, but did not match the row pattern.
func (o *Output) readBrokenGroupRow(number int, text string) bool {
	table := o.groups.table
	if table == nil || table.lastGroup == nil {
		return false
	}
	lead := table.lastGroup.Name
	if partitions := table.lastGroup.Partitions; table.lacksGroupColumn && len(partitions) > 0 {
		lead = partitions[len(partitions)-1].Topic
	}
	rest, hasLead := strings.CutPrefix(text, lead)
	isCutInLead := strings.HasPrefix(lead, text)
	startsWithLead := hasLead && strings.TrimLeft(rest, " \t") != rest
	if !isCutInLead && !startsWithLead {
		return false
	}
	o.markGarbled(number, table.lastGroup)
	return true
}

func (o *Output) markGarbled(number int, group *cluster.Group) {
	if !group.Incomplete {
		o.addUnreadable(cluster.Groups, number, "a row of group %s is cut short or garbled", group.Name)
	}
	group.Incomplete = true
}

func (o *Output) addGroupRow(number int, cells []string) {
	table := o.groups.table
	name, topic, lag, host, client := cells[0], cells[1], parseCell(cells[5]), cells[7], cells[8]
	table.rows++
	if table.lacksGroupColumn {
		name = o.groups.lastNamed
	}
	if name == "" {
		if table.rows == 1 {
			o.addUnreadable(cluster.Groups, number, "the table does not name its group; put the command on a line above it")
		}
		return
	}
	if !table.listed[name] {
		o.startListing(number, name)
	}
	group := &o.groups.lastListing(name).Group
	table.lastGroup = group
	table.listed[name] = true
	p := cluster.GroupPartition{Topic: topic, Committed: parseCell(cells[3]), End: parseCell(cells[4])}
	if host != "" {
		p.Member = cluster.MemberName(client, host)
		if group.State == cluster.GroupEmpty {
			group.State = cluster.GroupStable
		}
	}
	id := parseCell(cells[2])
	if id == nil {
		return // a member that has no partition
	}
	p.ID = int32(*id)
	key := name + " " + p.Name()
	_, known := p.Behind()
	hasWrongLag := known && (lag == nil || *lag != *p.End-*p.Committed)
	if table.listed[key] || hasWrongLag {
		o.markGarbled(number, group)
		return
	}
	table.listed[key] = true
	group.Partitions = append(group.Partitions, p)
}

// parseCell parses a number in a table. It returns nil for the dash that stands for no value.
func parseCell(cell string) *int64 {
	n, err := strconv.ParseInt(cell, 10, 64)
	if err != nil {
		return nil
	}
	return &n
}

func (o *Output) endGroupTable() {
	if table := o.groups.table; table != nil && table.rows == 0 {
		o.addUnreadable(cluster.Groups, table.line, "the table has no whole row: the output is cut short")
	}
	if o.groups.table != nil && o.groups.table.lacksGroupColumn {
		o.groups.lastNamed = ""
	}
	o.groups.table = nil
}

// checkGroups applies the notices that no rows followed. Of each group's listings, it keeps those that
// can be compared for a trend.
func (o *Output) checkGroups() {
	o.endGroupTable()
	g := &o.groups
	for name, state := range g.notices {
		if last := g.lastListing(name); last == nil {
			o.startListing(0, name)
		} else if state == cluster.GroupRebalancing {
			last.State = state
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.listings)) {
		if last := g.lastListing(name); !isOneGroup(g.listings[name]) {
			o.addUnreadable(cluster.Groups, last.line, "group %s is described a second time, with other servers or without "+
				"some of its partitions; keep one listing to a file", name)
			last.Incomplete = true
			g.listings[name] = []*groupListing{last}
		}
		g.listings[name] = sinceLastReset(g.listings[name])
	}
}

func (c *combiner) addGroups() {
	byName := listingsByGroup(c.outputs)
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if !sortByOffsets(byName[name]) {
			c.Gaps = append(c.Gaps, cluster.Gap{
				Section: cluster.Groups, Cause: cluster.Unreadable,
				Reason: "the listings of group " + name + " are from different clusters",
			})
		}
		group := latestWithTrends(byName[name])
		slices.SortFunc(group.Partitions, func(a, b cluster.GroupPartition) int {
			return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.ID, b.ID))
		})
		c.addUnprintedGaps(&group)
		c.Groups = append(c.Groups, group)
	}
	if c.Groups != nil {
		c.Observed = append(c.Observed, cluster.Groups)
	}
}

// addUnprintedGaps records a gap for each thing that the tool does not print, and that could change a verdict.
func (c *combiner) addUnprintedGaps(group *cluster.Group) {
	gap := func(section cluster.Section, key, reason string) {
		c.Gaps = append(c.Gaps, cluster.Gap{
			Resource: group.Resource(), Section: section, Key: key, Cause: cluster.Unknowable, Reason: reason,
		})
	}
	var behind, lacksEnd bool
	for i := range group.Partitions {
		p := &group.Partitions[i]
		lag, known := p.Behind()
		lacksEnd = lacksEnd || !known && p.Committed != nil
		if lag > 0 {
			behind = true
			p.MaxMarkers = 1
		}
	}
	if lacksEnd {
		group.Incomplete = true
		gap(cluster.Groups, "", "the saved output has no end offset for a partition, which was offline or deleted")
	}
	if group.State == cluster.GroupRebalancing && len(group.Partitions) == 0 {
		group.Incomplete = true
		gap(cluster.Groups, "", "the saved output has no offsets for the group, which was rebalancing; describe it again")
	}
	if behind {
		gap("", cluster.SecondsKey, "saved output does not show how old the unread records are; -b does")
		gap("", cluster.StartKey, "saved output does not show where the logs start; -b does")
	}
	if group.State == cluster.GroupEmpty {
		group.Members = new(0)
	} else {
		gap("", cluster.MembersKey, "saved output does not show the members that have no partition; -b does")
	}
}
