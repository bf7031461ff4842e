package patch

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
)

// limits say how far a cluster's replication factors and its default min ISR may be raised. They come from the files
// as they were before any edit, since an edit adds no broker, and no replica to a topic that exists.
type limits struct {
	unedited *cluster.Document
	// brokers is the number of brokers, or 0 if that is not known.
	brokers int
	// topicsSeen means that a running cluster shows the real topics, so the proof on that cluster decides.
	topicsSeen bool
	// wantedMinISR is the highest default that a finding of the picked rules asks for, or 0.
	wantedMinISR int64
}

func (p *planner) limitsOf(c Cluster) limits {
	running := p.runningFor(c.Document)
	l := limits{unedited: c.Document, brokers: c.Document.BrokerCount, topicsSeen: running != nil}
	if l.brokers == 0 && !l.topicsSeen && slices.ContainsFunc(c.Document.Nodes, looksStandalone) {
		l.brokers = max(1, countDeclaredBrokers(c.Document))
	}
	for _, f := range c.Findings {
		for _, change := range f.Remedy.Changes {
			if change.Key == cluster.MinISRKey && change.Resource.Kind != cluster.KindTopic && p.wantsRule(f.Rule) {
				n, _ := change.Value.Int()
				l.wantedMinISR = max(l.wantedMinISR, n)
			}
		}
	}
	return l
}

// isLimited reports whether [limits] apply to a broker key.
func isLimited(key string) bool {
	return key == cluster.MinISRKey || strings.HasSuffix(key, ".replication.factor")
}

// whyNotRaise says why a key of the nodes must not be raised to a value, or returns "".
func (l limits) whyNotRaise(key string, value int64) string {
	if l.brokers > 0 && value > int64(l.brokers) {
		return fmt.Sprintf("%s=%d needs %d brokers, and the inputs show a cluster of %d; "+
			"if there are more, give their files too, or -b", key, value, value, l.brokers)
	}
	minISR := l.wantedMinISR
	if key == cluster.MinISRKey {
		minISR = value
	}
	if l.topicsSeen || minISR < 2 {
		return ""
	}
	// Refuse to raise the replication factor too. Once it was raised, the next run could not tell that topics had been
	// created with fewer replicas.
	factors := fix.LowReplicationFactors(l.unedited, minISR)
	if len(factors) == 0 || key != cluster.MinISRKey && factors[key] == 0 {
		return ""
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(factors)) {
		settings = append(settings, fmt.Sprintf("%s=%d", name, factors[name]))
	}
	return fmt.Sprintf("topics that were created with %s have no replica to spare for min ISR %d, and an edit gives them "+
		"none; add replicas with kafvet plan replicas, then give fix -b or a snapshot",
		strings.Join(settings, " or "), minISR)
}

// whyNotChange applies [limits.whyNotRaise] to a finding's changes. It saves a load that would find the same fault.
func (l limits) whyNotChange(all holders, changes []fix.Change) string {
	for _, c := range changes {
		old, _ := all[c.Resource].config[holderKey(c)].Int()
		if n, _ := c.Value.Int(); c.Resource.Kind != cluster.KindTopic && isLimited(c.Key) && n > old {
			if reason := l.whyNotRaise(c.Key, n); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// checkLimits applies the limits to the edited files. Unlike [limits.whyNotChange], it also catches a value that is
// raised by a rename, or by a line that is edited for another cluster.
func (c *comparison) checkLimits(l limits) {
	keys := map[string]bool{cluster.MinISRKey: true}
	for i := range c.after.Document.Nodes {
		for key := range c.after.Document.Nodes[i].Config {
			if isLimited(key) {
				keys[key] = true
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !raises(c.before.Document, c.after.Document, key) {
			continue
		}
		if reason := l.whyNotRaise(key, highestValue(c.after.Document, key)); reason != "" {
			c.add(c.after.Document.Resource(), key, reason)
		}
	}
}

// loopbackAddress matches a listener, a voter or a server whose host is the machine itself.
var loopbackAddress = regexp.MustCompile(`(?i)(^|://|@)\s*(localhost|127(\.\d+){3}|\[[0:]*:0*1\])([:/]|$)`)

// looksStandalone reports whether a node's config suggests that there are no brokers on other machines. Either the node
// is its own whole quorum, or it has only loopback addresses for its listeners, its quorum or ZooKeeper.
func looksStandalone(n cluster.Node) bool {
	onlyLoopback := func(key string) bool {
		addresses := n.Config[key].String()
		isRemote := func(address string) bool { return !loopbackAddress.MatchString(address) }
		return !slices.ContainsFunc(strings.Split(addresses, ","), isRemote)
	}
	for _, key := range []string{"controller.quorum.voters", "controller.quorum.bootstrap.servers"} {
		isOwnQuorum := n.Is(cluster.Controller) && n.Is(cluster.Broker) && len(n.Config[key].List()) == 1
		if onlyLoopback(key) || isOwnQuorum {
			return true
		}
	}
	return slices.ContainsFunc([]string{"listeners", "advertised.listeners", "zookeeper.connect"}, onlyLoopback)
}

func countDeclaredBrokers(doc *cluster.Document) (count int) {
	for i := range doc.Nodes {
		if n := &doc.Nodes[i]; n.Is(cluster.Broker) {
			count += max(n.Count, 1)
		}
	}
	return count
}
