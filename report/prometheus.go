package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

// maxGroups is how many consumer groups of a cluster have series.
const maxGroups = 200

// metricHelp has every metric, in the order of the file. All are gauges, and all start with kafvet_.
var metricHelp = [][2]string{
	{"info", "What judged the cluster, and what the cluster is. Always 1."},
	{"run_timestamp_seconds", "When kafvet ran."},
	{"run_errors", "Errors that kept part of the run, on any cluster or input, from being judged."},
	{"run_unread_files", "Files that configure Kafka, for any cluster or none, and were not judged."},
	{"run_narrowed", "Present if the report is narrowed to some rules or topics. Always 1."},
	{"cluster_unread_files", "Files that may configure the cluster, and were not judged."},
	{"cluster_collected_timestamp_seconds", "When the cluster was read. For a snapshot, that is before the run."},
	{"cluster_complete", "1 if all that was asked of the cluster was read and judged, else 0."},
	{"gate_verdict", "1 for the gate's verdict, and 0 for the others."},
	{"rules", "Rules by how they ended."},
	{"findings", "Findings that no waiver accepts. A rule that passes has 0, and one that is unknown has no series."},
	{"unknowns", "What a rule could not judge, and no waiver accepts."},
	{"waived_findings", "Findings that a waiver or the baseline accepts."},
	{"waiver_expiry_timestamp_seconds", "When the first of the waivers that accept a rule's findings ends."},
	{"broker_leaders", "Partitions that a broker leads."},
	{"group_lag_records", "How far behind a consumer group is, in records."},
	{"group_lag_seconds", "How far behind a consumer group is, in time."},
	{"group_status", "A consumer group's status. Always 1."},
	{"groups_omitted", "Consumer groups that have no series, as others are further behind."},
}

var escapeLabel = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// metrics gathers series by name, as the format requires all series of one name to be adjacent.
type metrics struct {
	// cluster labels every series, so that the files of several runs can lie in one collector's folder.
	cluster string
	series  map[string][]string
}

// add takes labels as pairs of a name and a value.
func (m *metrics) add(name string, value int64, labels ...string) {
	var pairs []string
	for pair := range slices.Chunk(append([]string{"cluster", m.cluster}, labels...), 2) {
		pairs = append(pairs, pair[0]+`="`+escapeLabel.Replace(strings.ToValidUTF8(pair[1], "\uFFFD"))+`"`)
	}
	m.series[name] = append(m.series[name], fmt.Sprintf("kafvet_%s{%s} %d\n", name, strings.Join(pairs, ","), value))
}

// writePrometheus writes the text format, for node_exporter's textfile collector. No label names a topic.
func writePrometheus(w io.Writer, result *audit.Result, opts Options) error {
	m := &metrics{series: map[string][]string{}}
	clusters := byCluster(result)
	if len(clusters) == 0 {
		m.addRun(result, audit.Cluster{}, opts) // to carry the errors
	}
	for _, c := range clusters {
		m.cluster = c.Name
		m.addRun(result, c.Cluster, opts)
		m.add("cluster_collected_timestamp_seconds", c.CollectedAt.Unix())
		m.add("cluster_complete", oneIf(len(c.Observed) > 0 && len(c.Errors) == 0))
		m.add("cluster_unread_files", int64(c.UnreadFiles))
		m.addRules(result, c)
		for _, broker := range c.Brokers {
			m.add("broker_leaders", int64(broker.Leaders), "broker", broker.Name, "rack", broker.Rack)
		}
		m.addGroups(c.Groups)
	}
	out := bufio.NewWriter(w)
	for _, metric := range metricHelp {
		if series := m.series[metric[0]]; series != nil {
			fmt.Fprintf(out, "# HELP kafvet_%s %s\n# TYPE kafvet_%[1]s gauge\n%[3]s",
				metric[0], metric[1], strings.Join(series, ""))
		}
	}
	// A series for each file would swell the database, so the files are listed in comments, for whoever investigates.
	for _, file := range result.Unread[:min(len(result.Unread), maxListedUnread)] {
		fmt.Fprintln(out, "# unread", quote.Printable(unreadLine(file)))
	}
	return out.Flush()
}

func (m *metrics) addRun(result *audit.Result, c audit.Cluster, opts Options) {
	m.add("info", 1, "cluster_id", c.Kafka.ClusterID, "kafka_version", c.Kafka.Version, "platform", c.Kafka.Platform,
		"profile", string(c.Profile), "version", opts.Version, "policy_digest", result.Digest)
	m.add("run_timestamp_seconds", opts.Time.Unix())
	m.add("run_errors", int64(len(result.Errors)))
	m.add("run_unread_files", int64(len(result.Unread)))
	if n := result.Narrowed; n != nil {
		m.add("run_narrowed", 1, "rules", strings.Join(n.Rules, " "), "topics", strings.Join(n.Topics, " "))
	}
	if result.Verdict != "" {
		for _, verdict := range []audit.Verdict{audit.Safe, audit.Unsure, audit.Wait, audit.Never} {
			m.add("gate_verdict", oneIf(verdict == result.Verdict), "verdict", string(verdict))
		}
	}
}

func (m *metrics) addRules(result *audit.Result, c *clusterResult) {
	count := countRules(c.outcomes)
	for _, status := range []audit.Status{audit.Passed, audit.Failed, allWaived, audit.Undecided, audit.NotApplicable} {
		m.add("rules", int64(count[status]), "status", string(status))
	}
	findings, waived := indexBy(c.findings, findingRule), indexBy(c.suppressed, findingRule)
	unknown := map[string]int64{}
	for _, u := range c.unknown {
		unknown[u.Rule] += oneIf(u.Waived == "")
	}
	for _, o := range c.outcomes {
		if o.Status == audit.NotApplicable {
			continue
		}
		found, own := severityCounts(findings[o.ID]), result.Rule(o.ID).Severity
		for _, severity := range severities {
			if found[severity] > 0 || severity == own && o.Status != audit.Undecided {
				m.add("findings", int64(found[severity]), "rule", o.ID, "severity", string(severity))
			}
		}
		m.add("unknowns", unknown[o.ID], "rule", o.ID)
		m.addWaivers(o.ID, waived[o.ID])
	}
}

func (m *metrics) addWaivers(rule string, waived []audit.Finding) {
	if len(waived) == 0 {
		return
	}
	m.add("waived_findings", int64(len(waived)), "rule", rule)
	if days := nonEmpty(distinct(waived, func(f audit.Finding) string { return f.Expires })...); len(days) > 0 {
		if last, err := time.Parse(time.DateOnly, slices.Min(days)); err == nil {
			m.add("waiver_expiry_timestamp_seconds", last.AddDate(0, 0, 1).Unix(), "rule", rule)
		}
	}
}

// addGroups adds the groups that are furthest behind. A lag that is not known has no series.
func (m *metrics) addGroups(groups []audit.Group) {
	if len(groups) == 0 {
		return
	}
	none := int64(-1)
	groups = slices.SortedFunc(slices.Values(groups), func(a, b audit.Group) int {
		return cmp.Or(cmp.Compare(*cmp.Or(b.Lag, &none), *cmp.Or(a.Lag, &none)), cmp.Compare(a.Name, b.Name))
	})
	m.add("groups_omitted", int64(max(0, len(groups)-maxGroups)))
	for _, g := range groups[:min(len(groups), maxGroups)] {
		if g.Lag != nil {
			m.add("group_lag_records", *g.Lag, "group", g.Name)
		}
		if g.Seconds != nil {
			m.add("group_lag_seconds", *g.Seconds, "group", g.Name)
		}
		m.add("group_status", 1, "group", g.Name, "status", g.Status)
	}
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
