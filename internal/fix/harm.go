package fix

import (
	"context"

	"github.com/kafvet/kafvet/cluster"
)

// Judge runs the rules on a document.
type Judge func(context.Context, *cluster.Document) (Judged, error)

// Judged is a document that the rules have run on. Its tiers are set, and its findings leave out the waived ones.
type Judged struct {
	Document *cluster.Document
	Findings []Finding
	Unknown  []Unknown
}

// Unknown is something that a rule could not judge.
type Unknown struct {
	Rule     string
	Resource cluster.Resource
	Reason   string
}

// Finding is what a remedy needs to know of a rule's finding.
type Finding struct {
	Rule        string
	Severity    Severity
	Resource    cluster.Resource
	Key         string
	Fingerprint string
	Measure     *float64
	// At is the line to change, if there is one.
	At cluster.Position
	// Summary is the same for every resource. Fix is the advice in words.
	Summary, Fix string
	Remedy       Remedy
}

// Severity is a finding's severity, as a number that is higher the worse it is.
type Severity int

// The severities.
const (
	Info Severity = iota
	Warning
	Error
)

// Harm is something that a remedy would break.
type Harm struct {
	// Finding has no rule if StopsWrites is set.
	Finding
	// StopsWrites means that a higher min ISR leaves a topic, or every topic of the cluster, no replica to spare, or
	// too few in sync.
	StopsWrites bool
}

// Harms returns the writes that a remedy would put at risk, and then the findings that it would add or make worse.
func Harms(before, after Judged) []Harm {
	harms := stoppedWrites(before.Document, after.Document)
	oldTopics := topicsByName(before.Document)
	byFingerprint := make(map[string]*Finding, len(before.Findings))
	bySummary := map[string]*Finding{}
	for i := range before.Findings {
		f := &before.Findings[i]
		byFingerprint[f.Fingerprint], bySummary[f.Summary] = f, f
	}
	for _, f := range after.Findings {
		old := byFingerprint[f.Fingerprint]
		if old == nil && f.Resource.Kind == cluster.KindCluster { // the finding may have moved from a node to the cluster
			old = bySummary[f.Summary]
		}
		// A rule may ask for a higher min ISR only once the topic has the replicas for it. Such a finding is no harm,
		// as the min ISR was just as low before.
		onlyRevealed := f.Resource.Kind == cluster.KindTopic && minISRWasAlreadyLow(oldTopics[f.Resource.Name], f.Remedy)
		isNew := old == nil && !onlyRevealed
		if isNew || old != nil && f.worseThan(old) {
			harms = append(harms, Harm{Finding: f})
		}
	}
	return harms
}

// minISRWasAlreadyLow reports whether a topic's earlier min ISR is known, and is below what a remedy asks for.
func minISRWasAlreadyLow(earlier *cluster.Topic, remedy Remedy) bool {
	return earlier != nil && earlier.MinISR > 0 && raisesMinISR(remedy, earlier)
}

func (f *Finding) worseThan(old *Finding) bool {
	return f.Severity > old.Severity || f.Measure != nil && old.Measure != nil && *f.Measure > *old.Measure
}
