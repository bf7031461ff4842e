package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/diff"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/rights"
)

type (
	// Rule is a rule's metadata.
	Rule = policy.Rule
	// Severity says how much a finding matters.
	Severity = policy.Severity
	// Location is a line of a file.
	Location = policy.Location
)

// The severities.
const (
	Error   = policy.Error
	Warning = policy.Warning
	Info    = policy.Info
)

// Result is all that a check found.
type Result struct {
	// Verdict, Stop and Notes are set by the gate: its answer, the nodes that it was asked about, and what it rests on.
	Verdict Verdict  `json:"verdict,omitempty"`
	Stop    []int32  `json:"stop,omitzero"`
	Notes   []string `json:"notes,omitempty"`
	// Retire means that the nodes in Stop are to be removed permanently.
	Retire bool `json:"retire,omitempty"`

	// Digest identifies the policies, their data and the config that produced the result.
	Digest string `json:"policy_digest"`

	// Narrowed is set if only a part of the check is reported.
	Narrowed *Narrowing `json:"narrowed,omitempty"`

	// Review is set if the clusters were compared with an earlier state.
	Review *Review `json:"review,omitempty"`

	// Findings are sorted by cluster, severity and rule.
	Findings   []Finding `json:"findings"`
	Suppressed []Finding `json:"suppressed"`
	Unknown    []Unknown `json:"unknown"`
	// Outcomes has an entry for every rule and cluster.
	Outcomes []Outcome `json:"rules"`
	Clusters []Cluster `json:"clusters"`
	// Unread are the files that configure Kafka and were not judged, sorted, each once.
	Unread []cluster.UnreadFile `json:"unread"`
	// Errors say why the job was not fully done, a line each.
	Errors []string `json:"errors"`

	Rules []Rule `json:"-"`
}

// Review says what the clusters were compared with: the merge base with a git ref, or other inputs.
type Review struct {
	Since           string           `json:"since,omitempty"`
	Against         []string         `json:"against,omitempty"`
	IgnoredTrailers []IgnoredTrailer `json:"ignored_trailers,omitempty"`
}

// Finding is a rule's objection to one resource.
type Finding struct {
	Rule     string           `json:"rule"`
	Severity Severity         `json:"severity"`
	Cluster  string           `json:"cluster"`
	Resource cluster.Resource `json:"resource"`
	Message  string           `json:"message"`
	// Fix has a line for each step. A line that is a command can be run as it stands.
	Fix      string    `json:"fix"`
	Location *Location `json:"location,omitempty"`
	// Fingerprint identifies the finding, and stays the same when lines move or counts change.
	Fingerprint string `json:"fingerprint"`
	Key         string `json:"key,omitempty"`
	// Measure is higher the worse things are.
	Measure *float64 `json:"measure,omitempty"`
	// Cause is shared by the findings, of any rule, that one change would fix.
	Cause string `json:"cause"`
	// Verdict is wait or never, on a finding that blocks the gate.
	Verdict Verdict `json:"verdict,omitempty"`
	// Reason says why a suppressed finding was accepted, such as the waiver's reason.
	Reason string `json:"reason,omitempty"`
	// InBaseline means that it is suppressed by the baseline, and by no waiver.
	InBaseline bool `json:"in_baseline,omitempty"`
	// Expires is the last day of the waiver that suppresses it, if that has an end date.
	Expires string `json:"expires,omitempty"`
	// AcceptedIn is the commit whose trailer suppresses it.
	// Trailer is the trailer that would suppress it, once a reason is appended.
	AcceptedIn string `json:"accepted_in,omitempty"`
	Trailer    string `json:"trailer,omitempty"`

	// Remedy is what Fix says, as data, where the rule gave more than words.
	Remedy *fix.Remedy `json:"-"`
	// Parts are the message in pieces, for a report that groups findings.
	Parts Parts `json:"-"`
}

// Parts are the sentences of a message.
type Parts struct {
	Summary string // the same for every resource
	Origin  string // the setting's value, and where it comes from
	Detail  string // this resource's own
}

func (p Parts) String() string {
	sentences := slices.DeleteFunc([]string{p.Summary, p.Origin, p.Detail}, func(s string) bool { return s == "" })
	return strings.Join(sentences, " ")
}

// Unknown is something that a rule could not judge.
type Unknown struct {
	Rule     string           `json:"rule"`
	Cluster  string           `json:"cluster"`
	Resource cluster.Resource `json:"resource"`
	Reason   string           `json:"reason"`
	// Waived is the reason of the waiver that accepts it, if one does.
	Waived string `json:"waived,omitempty"`
}

// Outcome is how a rule ended on a cluster.
type Outcome struct {
	ID      string `json:"id"`
	Cluster string `json:"cluster"`
	Status  Status `json:"status"`
	// Waived means that the status is pass only because the rule's findings are waived or in the baseline.
	Waived bool `json:"waived,omitempty"`
	// Reason says why a rule was not applicable.
	Reason string `json:"reason,omitempty"`
	// Controls are those for which the rule gives evidence.
	Controls []string `json:"controls,omitempty"`
}

// Status is one of the four ways in which a rule can end.
type Status string

// The statuses. A rule whose findings are all waived has the status pass, and [Outcome.Waived] set.
const (
	Passed        Status = "pass"
	Failed        Status = "fail"
	Undecided     Status = "unknown"
	NotApplicable Status = "not-applicable"
)

// Cluster says what was judged.
type Cluster struct {
	Name        string            `json:"name"`
	Environment string            `json:"environment,omitempty"`
	CollectedAt time.Time         `json:"collected_at"`
	Kafka       cluster.Kafka     `json:"kafka"`
	Profile     cluster.Profile   `json:"profile"`
	Observed    []cluster.Section `json:"observed"`
	Assumed     []string          `json:"assumed,omitempty"`
	// Nodes counts the document's nodes, with each pool as one.
	Nodes int `json:"nodes"`
	// NodeCount counts each pool by its size, and leaves out the UnsizedPools, whose size is not known.
	NodeCount    int `json:"node_count,omitempty"`
	UnsizedPools int `json:"unsized_pools,omitempty"`
	// UnreadFiles counts those of [Result.Unread] that may configure this cluster.
	UnreadFiles int      `json:"unread_files,omitempty"`
	Topics      int      `json:"topics"`
	Brokers     []Broker `json:"brokers,omitempty"`
	Groups      []Group  `json:"groups,omitempty"`
	// Upgrade is the answer to --upgrade-to.
	Upgrade *UpgradePlan `json:"upgrade,omitempty"`
	// Migration is set for a cluster on its way from ZooKeeper to KRaft.
	Migration *Migration `json:"migration,omitempty"`
	// Changes are what the change under review does to the cluster. Untouched means that the change does not affect it.
	Changes   []diff.Change `json:"changes,omitempty"`
	Untouched bool          `json:"untouched,omitempty"`
	// Rights say who may do what in it, for the HTML report.
	Rights rights.View `json:"-"`
	// Errors are those of [Result.Errors] that are about this cluster.
	Errors []string `json:"errors,omitempty"`
}

// Broker is a broker whose partitions were seen.
type Broker struct {
	Name  string        `json:"name"`
	Rack  string        `json:"rack,omitempty"`
	State cluster.State `json:"state,omitempty"`
	// Leaders counts the partitions that it leads, Preferred those that prefer it, and Replicas all that it holds.
	Leaders   int `json:"leaders"`
	Preferred int `json:"preferred"`
	Replicas  int `json:"replicas"`
}

// Reaches reports whether any finding is at least as severe as a threshold.
func (r *Result) Reaches(threshold Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.Compare(threshold) >= 0 })
}

// Unaccepted returns how many unknowns no waiver accepts.
func (r *Result) Unaccepted() (n int) {
	for _, u := range r.Unknown {
		if u.Waived == "" {
			n++
		}
	}
	return n
}

// Rule returns the rule with an id.
func (r *Result) Rule(id string) Rule {
	if i := slices.IndexFunc(r.Rules, func(rule Rule) bool { return rule.ID == id }); i >= 0 {
		return r.Rules[i]
	}
	return Rule{ID: id}
}

// AddError records that the job was not fully done, unless that is already on record.
func (r *Result) AddError(message string) {
	if !slices.Contains(r.Errors, message) {
		r.Errors = append(r.Errors, message)
	}
}

// AddUnread records files that were not judged. Of several entries for one file, it keeps that with the lowest line.
func (r *Result) AddUnread(files ...cluster.UnreadFile) {
	r.Unread = oncePerFile(slices.Concat(r.Unread, files))
}

// oncePerFile returns a sorted copy with one entry for each file. It never returns nil.
func oncePerFile(files []cluster.UnreadFile) []cluster.UnreadFile {
	files = append([]cluster.UnreadFile{}, files...)
	slices.SortFunc(files, func(a, b cluster.UnreadFile) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.CompactFunc(files, func(a, b cluster.UnreadFile) bool { return a.File == b.File })
}
