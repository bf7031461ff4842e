package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/quote"
)

// Summary says what the script does, and what it leaves alone and why.
func (s *Script) Summary() string {
	var out strings.Builder
	if s.Empty() {
		fmt.Fprintln(&out, "Kafka's tools can mend nothing here.")
	} else {
		fmt.Fprintf(&out, "Findings now: %d. After the script: %d. It will\n", len(s.Before.Findings), len(s.After.Findings))
	}
	writeSteps(&out, s.Settings)
	if len(s.Move.Forward.Partitions) > 0 {
		writeSteps(&out, s.DuringMove)
		fmt.Fprintf(&out, "  reassign partitions: %s\n", s.describeMove())
	}
	if n := len(s.Election.Partitions); n > 0 {
		fmt.Fprintf(&out, "  return leaders to their preferred replicas: %d\n", n)
	}
	writeSteps(&out, s.MinISR)
	lags := func(topic cluster.Topic) bool { return len(topic.UnderReplicated)+len(topic.Offline) > 0 }
	if len(s.MinISR) > 0 && slices.ContainsFunc(s.After.Document.Topics, lags) {
		fmt.Fprintln(&out,
			"Some replicas are out of sync. Until they are back, the script stops before it changes a min ISR.")
	}
	if s.Move.Copies > 0 && (s.Move.Bytes == nil || s.Move.UnknownDisks != nil) {
		fmt.Fprintln(&out, "warning: it is unknown whether the disks have room for the copies.")
	}
	s.writeLeftAlone(&out)
	return out.String()
}

func (s *Script) describeMove() string {
	size := "of unknown size"
	if s.Move.Bytes != nil {
		size = humanize.IBytes(uint64(*s.Move.Bytes)) + " in all"
	}
	if s.Move.Copies == 0 {
		return fmt.Sprintf("%d, with no data to copy", len(s.Move.Forward.Partitions))
	}
	return fmt.Sprintf("%d, with %d replicas to copy, %s", len(s.Move.Forward.Partitions), s.Move.Copies, size)
}

// resourceGroups groups resources under labels, and keeps the labels in the order in which they were first added.
type resourceGroups struct {
	labels    []string
	resources map[string][]cluster.Resource
}

func (g *resourceGroups) add(label string, resource cluster.Resource) {
	if g.resources == nil {
		g.resources = map[string][]cluster.Resource{}
	}
	if g.resources[label] == nil {
		g.labels = append(g.labels, label)
	}
	g.resources[label] = append(g.resources[label], resource)
}

func writeSteps(out *strings.Builder, steps []Step) {
	var groups resourceGroups
	for _, step := range steps {
		if step.Value.IsZero() {
			groups.add(fmt.Sprintf("remove %s (%s)", step.Key, step.Why), step.Resource)
		} else {
			groups.add(fmt.Sprintf("set %s=%s (%s)", step.Key, step.Value, step.Why), step.Resource)
		}
	}
	for _, label := range groups.labels {
		fmt.Fprintf(out, "  %s\n", quote.Printable(label+" on "+fix.NameSome(groups.resources[label])))
	}
}

func (s *Script) writeLeftAlone(out *strings.Builder) {
	existed := map[string]bool{}
	for _, f := range s.Before.Findings {
		existed[f.Fingerprint] = true
	}
	var groups resourceGroups
	var others []string
	for _, f := range s.After.Findings {
		reason := s.whyLeftAlone(f)
		switch {
		case !existed[f.Fingerprint]:
			groups.add(f.Rule+", which is new: "+f.Summary, f.Resource)
		case reason != "":
			groups.add(f.Rule+": "+reason, f.Resource)
		case !slices.Contains(others, f.Rule):
			others = append(others, f.Rule)
		}
	}
	if len(s.After.Findings) > 0 {
		fmt.Fprintln(out, "Left alone:")
	}
	for _, label := range groups.labels {
		fmt.Fprintf(out, "  %s\n    %s\n", quote.Printable(label), quote.Printable(fix.NameSome(groups.resources[label])))
	}
	if others != nil {
		fmt.Fprintf(out, "  %s: these need a person; kafvet check says what to do\n", strings.Join(others, ", "))
	}
}

// whyLeftAlone says why the script does not mend a finding. It returns "" if no program could carry out the remedy.
func (s *Script) whyLeftAlone(f fix.Finding) string {
	wantsMove := f.Remedy.Plan == fix.PlanReplicas && f.Resource.Kind == cluster.KindTopic
	if reason := s.unmoved[f.Resource.Name]; wantsMove && reason != "" {
		return reason
	}
	for _, change := range f.Remedy.Changes {
		switch {
		case f.Remedy.First != "":
			return "first " + f.Remedy.First
		case s.withheld[change.Setting()] != "":
			return s.withheld[change.Setting()]
		case change.By == fix.ByEdit && change.File == "":
			return "it takes an edit of the node's file, and a restart"
		case change.By == fix.ByEdit:
			return "a file owns the setting; see kafvet fix"
		case change.By == fix.ByOperator:
			return "an operator would undo a command; see kafvet fix"
		case change.By != fix.ByCommand:
			return "Kafka's tools cannot change it on this platform"
		}
	}
	return ""
}
