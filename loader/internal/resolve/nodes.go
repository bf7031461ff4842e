package resolve

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/setting"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// controllerUnseen is the reason given for every setting that only a controller could show.
const controllerUnseen = "the controller's config was not seen, and on KRaft it decides this, not the brokers'; " +
	"add its file, or use -b with --bootstrap-controller or --probe-controller"

const brokerUnseen = "a broker's config was not seen; " +
	"add its file, or what kafka-configs.sh --describe --all prints for it"

func (b *builder) addNodes() {
	used := map[*nodeconfig.File]bool{}
	if b.reached != nil {
		for _, running := range b.reached.Nodes() {
			file := b.fileOf(running)
			used[file] = true
			b.addNode(running, file)
		}
		if b.reached.Probed != nil {
			b.Assumed = append(b.Assumed, "every controller configured as the active one, which --probe-controller asked")
		}
	}
	for _, file := range b.files {
		if !used[file] {
			b.addNode(nil, file)
		}
	}
	slices.SortStableFunc(b.Nodes, func(x, y cluster.Node) int {
		return cmp.Or(cmp.Compare(len(x.Name), len(y.Name)), cmp.Compare(x.Name, y.Name))
	})
}

// fileOf returns a running node's file: the one with its id or, failing that,
// the only one of its roles that has no id, such as a template.
func (b *builder) fileOf(node *state.Node) *nodeconfig.File {
	var candidates []*nodeconfig.File
	for _, f := range b.files {
		id, ok := f.ID()
		if ok && id == *node.ID {
			return f
		}
		// Saved output that has no quorum does not show that a broker is a controller too.
		mayBeCombined := b.fromSavedOutput && b.Quorum == nil &&
			f.Managed != nil && slices.Contains(f.Roles(), cluster.Broker)
		fitsBroker := !f.HasKnownRoles() || mayBeCombined
		if !ok && (slices.Equal(f.Roles(), node.Roles) || fitsBroker && node.Is(cluster.Broker)) {
			candidates = append(candidates, f)
		}
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// addNode adds a node that is running, or has a file, or both.
func (b *builder) addNode(running *state.Node, file *nodeconfig.File) {
	var node cluster.Node
	var given []setting.Given
	var lines []cluster.Line
	var configGap cluster.Gap // why the keys that have no value are unknown
	if running != nil {
		node = running.Node
	}
	if file != nil {
		b.fillFromFile(&node, file)
		b.nodeFiles[node.Name] = file
		version := b.settleNodeRelease(&node, file)
		reading := file.Read(catalog.For(version))
		b.fillFromPlatform(&node, file)
		b.addStorage(&node, file)
		given = reading.Given
		lines = slices.DeleteFunc(reading.Lines, func(l cluster.Line) bool { return versionStillHasKey(l, version) })
		configGap = cluster.Gap{Cause: cluster.Unknowable, Reason: reading.Partial}
		if running == nil || running.DescribedKeys == nil {
			b.unconfirmed = cmp.Or(b.unconfirmed, reading.Unconfirmed)
		}
		for _, line := range b.invalidLater {
			if line.File == file.Path {
				lines = append(lines, line)
			}
		}
	}
	switch {
	case b.reached == nil:
	case running == nil:
		given = append(given, b.reached.Defaults...)
		if node.ID != nil && !b.fromSavedOutput && (node.Is(cluster.Broker) || b.Quorum != nil) {
			lines = append(lines, cluster.Line{File: node.File, Line: node.Line, Problem: cluster.Absent})
		}
	case running.DescribedKeys != nil:
		var drift []cluster.Line
		given, drift = overlayNode(&node, running, given, configGap.Reason == "" && !node.Managed)
		lines = append(lines, drift...)
		configGap = cluster.Gap{}
	default:
		unseen := b.unreadConfigGap(running)
		given = slices.Concat(given, running.Given, b.reached.Defaults)
		if running.Is(cluster.Controller) {
			given = applyProbed(given, b.reached.Probed)
		}
		if file == nil || unseen.Cause == cluster.Unreadable {
			configGap = unseen
		}
		if file != nil {
			lines = append(lines, cluster.Line{File: node.File, Line: node.Line, Problem: cluster.Uncompared})
		}
	}

	resolved := setting.Resolve(given)
	node.Config, node.Origins = resolved.Config, resolved.Origins
	if running == nil || b.fromSavedOutput || node.State != cluster.Up {
		node.Rack = cmp.Or(node.Rack, node.Config["broker.rack"].String())
	}
	if configGap.Reason != "" {
		b.addGap(node.Resource(), configGap)
	}
	for _, gap := range resolved.Gaps {
		b.addGap(node.Resource(), gap)
	}
	b.addNodeLines(&node, append(lines, outrankedLines(&node)...))
	b.Nodes = append(b.Nodes, node)
}

// addNodeLines adds a node's lines. A platform gives one config to all its pools, so a managed node does not repeat a
// line that the document has already.
func (b *builder) addNodeLines(node *cluster.Node, lines []cluster.Line) {
	for _, line := range lines {
		line.Node = node.Name
		isSame := func(l cluster.Line) bool {
			return l.File == line.File && l.Line == line.Line && l.Key == line.Key && l.Problem == line.Problem
		}
		if !node.Managed || !slices.ContainsFunc(b.Lines, isSame) {
			b.Lines = append(b.Lines, line)
		}
	}
}

// versionStillHasKey reports whether a line is about a key that was removed only in a later version.
// That happens when the version is older than the catalogued release that stands in for it.
func versionStillHasKey(line cluster.Line, version catalog.Version) bool {
	removed, _ := catalog.ParseVersion(line.Detail)
	return line.Problem == cluster.Removed && version.Before(removed)
}

// fillFromFile fills in what a node's file says about it, where the running cluster has not said so already.
func (b *builder) fillFromFile(node *cluster.Node, file *nodeconfig.File) {
	node.File, node.Line = file.Path, file.Line()
	node.EnvPrefix, node.Secrets = file.EnvPrefix, file.Secrets()
	node.Network, node.MisplacedData = file.Network, file.MisplacedData
	if node.Name != "" {
		// With the quorum unread, only a file shows that a node is a controller.
		if b.Quorum == nil && file.HasKnownRoles() {
			node.Roles = file.Roles()
		}
		return
	}
	node.Roles = file.Roles()
	node.Name = cmp.Or(file.Name, path.Base(file.Path))
	node.Count, node.Replicas, node.Volumes = file.Count, file.Replicas, file.Volumes
	switch id, ok := file.ID(); {
	case ok && b.Node(fmt.Sprint(id)) == nil:
		node.ID, node.Name = &id, fmt.Sprint(id)
	case ok && file.Name == "": // another file has the id too
		node.ID, node.Name, node.FormerName = &id, fmt.Sprintf("%d in %s", id, file.Path), fmt.Sprint(id)
	case b.Node(node.Name) != nil:
		node.Name, node.FormerName = file.Path, node.Name
	case ok:
		node.FormerName = fmt.Sprint(id)
	}
}

// fillFromPlatform fills in what a platform says of a node's listeners and read-only keys.
func (b *builder) fillFromPlatform(node *cluster.Node, file *nodeconfig.File) {
	node.Managed = file.Managed != nil
	if !node.Managed {
		return
	}
	node.ReadOnly = file.Managed.ReadOnly
	if network := file.Managed.Network; network != nil {
		node.Listeners = append([]cluster.Listener{}, network.Listeners...)
		if network.Unknown != "" {
			b.addGap(node.Resource(), cluster.Gap{Key: "network", Cause: cluster.Unknowable, Reason: network.Unknown})
		}
	}
}

// addStorage records that a node's storage is ephemeral, or adds a gap if that is unknown.
func (b *builder) addStorage(node *cluster.Node, file *nodeconfig.File) {
	switch storage := file.Ephemeral; {
	case storage == nil:
	case storage.Unknown != "":
		b.addGap(node.Resource(), cluster.Gap{Key: "storage", Cause: cluster.Unknowable, Reason: storage.Unknown})
	default:
		node.Ephemeral = new(storage.At(file.Path))
	}
}

// unreadConfigGap returns a gap that says why the config of one of the cluster's nodes was not read.
func (b *builder) unreadConfigGap(running *state.Node) cluster.Gap {
	switch {
	case running.Failure != "":
		return cluster.Gap{Cause: cluster.Unreadable, Reason: running.Failure}
	case running.Is(cluster.Broker) && b.fromSavedOutput:
		return cluster.Gap{Cause: cluster.Unknowable, Reason: brokerUnseen}
	case running.Is(cluster.Broker):
		reason := "broker " + running.Name + " is down, so its config cannot be read"
		return cluster.Gap{Cause: cluster.Unknowable, Reason: reason}
	case b.reached.Probed != nil:
		reason := "--probe-controller does not show this setting of the controller; " +
			"add its file, or use --bootstrap-controller"
		return cluster.Gap{Cause: cluster.ControllerUnseen, Reason: reason}
	}
	return cluster.Gap{Cause: cluster.ControllerUnseen, Reason: controllerUnseen}
}

// applyProbed adds the values that a controller is known to run with, and marks the lines of its file that differ from
// them as stale.
func applyProbed(given, running []setting.Given) []setting.Given {
	for _, r := range running {
		at := slices.IndexFunc(given, func(g setting.Given) bool { return g.Key == r.Key && !g.Source.Dynamic() })
		if at >= 0 && given[at].Value.Equal(r.Value) {
			continue
		}
		if at >= 0 && given[at].Source == cluster.FromFile {
			given[at].Stale = true
		}
		given = append(given, r)
	}
	return given
}

// outrankedLines finds the lines of a node's file that lose to a synonym or to a dynamic value.
func outrankedLines(node *cluster.Node) []cluster.Line {
	var lines []cluster.Line
	for key, origin := range node.Origins {
		for _, loser := range origin.Overrides {
			written := cmp.Or(loser.Key, key)
			if written == "log.flush.scheduler.interval.ms" && key != written {
				continue // besides standing in for the flush interval, it says how often the flusher runs
			}
			// A line that uses a coarser synonym is judged only once, under the most precise key.
			if loser.Source != cluster.FromFile || loser.Value.IsZero() || catalog.PreferredSynonym(written) != key {
				continue
			}
			if !origin.Source.Dynamic() && origin.Source != cluster.FromFile || key == "node.id" {
				continue // drift, or two ids, which is invalid
			}
			winner := &node.Setting(key).Layers()[0]
			winner.Key = cmp.Or(origin.Key, key)
			lines = append(lines, cluster.Line{
				File: loser.File, Line: loser.Line, Key: written, Value: loser.Value, Problem: cluster.Outranked,
				Winner: winner, Harmless: setting.Convert(key, loser).Equal(node.Config[key]),
			})
		}
	}
	return lines
}

// noteDuplicateIDs records which files are alternatives because they share a node id. If their hosts differ, a mistake
// is more likely, so the node also gets a line.
func (b *builder) noteDuplicateIDs() {
	for _, file := range b.files {
		id, ok := file.ID()
		at := slices.IndexFunc(b.Nodes, func(n cluster.Node) bool { return n.File == file.Path })
		if !ok || at < 0 {
			continue
		}
		for _, other := range b.duplicateIDs {
			if otherID, _ := other.ID(); other == file || otherID != id {
				continue
			}
			if len(b.files) == 1 {
				b.Assumed = append(b.Assumed, fmt.Sprintf("an alternative to %s, which is also node %d", other.Path, id))
			}
			if node := b.Nodes[at]; file.Host() != "" && other.Host() != "" && file.Host() != other.Host() {
				b.Lines = append(b.Lines, cluster.Line{
					Node: node.Name, File: node.File, Line: node.Line, Key: "node.id", Problem: cluster.Unresolved,
					Detail: "two files give one node id to different hosts; " +
						"if they are not alternatives, the second node will fail to start",
				})
			}
		}
	}
}
