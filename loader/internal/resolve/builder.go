package resolve

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
	"github.com/kafvet/kafvet/loader/internal/assign"
	"github.com/kafvet/kafvet/loader/internal/clioutput"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/state"
)

// builder builds the nodes and topics of one cluster's document.
type builder struct {
	*cluster.Document

	// spec is what platforms' files say of the cluster as a whole. Its File is "" if there are none.
	spec         format.Cluster
	files        []*nodeconfig.File
	duplicateIDs []*nodeconfig.File
	// nodeFiles maps the name of each node that has been added to its file, if it has one.
	nodeFiles map[string]*nodeconfig.File
	topics    []format.Topic
	access    []format.Access
	// hasTopicFiles is also true of a plan that deletes every topic.
	hasTopicFiles bool
	// statedDefaults are the topic defaults that the user's config gives.
	statedDefaults []nodeconfig.Entry

	// live is the cluster's state. It is nil unless kafvet tried to connect or has saved output.
	live *state.Cluster
	// reached is the same as live, but is nil if nothing at all could be read.
	reached *state.Cluster
	// fromSavedOutput means that live comes from what Kafka's tools printed, which may leave out any node.
	fromSavedOutput bool

	platform string          // "" unless the user or a platform's file gave it
	version  catalog.Version // zero until it is given, shown or guessed
	release  *catalog.Release
	// fileReleases holds the release that the user or a platform's file gives for each node's file.
	fileReleases map[*nodeconfig.File]catalog.Version
	// hasFloatingImage means that the image of some node follows the newest release.
	hasFloatingImage bool
	// invalidLater are the lines that a release newer than the assumed one would refuse.
	invalidLater []cluster.Line
	// unconfirmed, if set, says why some node's settings may not be the ones in force.
	unconfirmed string
}

func newBuilder(c *assign.Cluster, opts Options) *builder {
	b := &builder{
		Document: &cluster.Document{
			Name: c.Name, Environment: c.Environment, Waivers: c.Waivers, Observed: []cluster.Section{}, Gaps: []cluster.Gap{},
		},
		spec:             mergeSpecs(c),
		files:            c.AllNodes(),
		duplicateIDs:     c.DuplicateIDs,
		nodeFiles:        map[string]*nodeconfig.File{},
		topics:           c.Topics,
		access:           slices.DeleteFunc(slices.Clone(c.Access), func(a format.Access) bool { return a.Before }),
		hasTopicFiles:    len(c.Topics)+len(c.Before) > 0,
		statedDefaults:   c.Defaults,
		live:             c.Live,
		fromSavedOutput:  c.Outputs != nil,
		hasFloatingImage: floatingImage(c) != nil,
	}
	for _, declared := range c.Clusters {
		b.Deployments = append(b.Deployments, declared.Deployments...)
	}
	config := cmp.Or(c.Config, &assign.Configured{})
	topicsPlatform := agreedValue(c.Topics, func(t format.Topic) string { return t.Platform })
	b.platform = cmp.Or(opts.Platform, config.Platform, b.spec.Platform, topicsPlatform)
	b.takeStatedReleases(c, cmp.Or(opts.KafkaVersion, config.KafkaVersion), opts.DefaultKafkaVersion)
	if b.fromSavedOutput {
		b.live = clioutput.Combine(c.Outputs, b.declaredMode(), b.version)
	}
	if b.live != nil { // the cluster's own state replaces what was assumed from its files
		b.spec.Profile, b.spec.Assumed = "", nil
	}
	return b
}

// declaredMode returns the mode that the files give, or "". A cluster counts as on ZooKeeper until its last broker has
// migrated.
func (b *builder) declaredMode() cluster.Mode {
	mode := b.spec.Mode
	for _, file := range b.files {
		if file.Mode() == cluster.ZooKeeper {
			return cluster.ZooKeeper
		}
		mode = cmp.Or(mode, file.Mode())
	}
	return mode
}

func (b *builder) build() *cluster.Document {
	if b.live != nil {
		b.takeLive()
	}
	if len(b.files) > 0 {
		b.Observe(cluster.Nodes)
		b.Observe(cluster.Lines)
		b.Lines = []cluster.Line{}
	}
	b.Profile = b.spec.Profile
	b.Assumed = append(b.Assumed, b.spec.Assumed...)
	switch {
	case b.reached != nil || len(b.files) > 0:
		b.settleReleaseAndMode()
		b.addNodes()
		b.applyHosting()
		b.observeReleases()
		b.noteDuplicateIDs()
		b.countBrokers()
		b.addTopicDefaults()
		b.noteLinesOfOtherRoles()
		b.addQuorum()
	case b.spec.Bare && b.spec.TopicDefaults == nil:
		b.Kafka.Platform = b.platform
	case b.live == nil && (b.hasTopicFiles || b.spec.File != ""):
		b.describeWithoutNodes()
	}
	b.addStatedDefaults()
	b.addTopics()
	b.addAccess()
	b.noteUnconfirmed()
	b.sort()
	return b.Document
}

func (b *builder) takeLive() {
	b.Kafka = b.live.Kafka
	b.Observed = append(b.Observed, b.live.Observed...)
	b.Assumed = b.live.Assumed
	b.Topics = b.live.Topics
	b.Quorum = b.live.Quorum
	b.ActiveController = b.live.ActiveController
	b.ACLs = b.live.ACLs
	b.SCRAMUsers = b.live.SCRAMUsers
	b.Quotas = b.live.Quotas
	b.Groups = b.live.Groups
	b.Logging = b.live.Logging
	b.Features = b.live.Features
	if b.Features != nil {
		b.Observe(cluster.Features)
	}
	addGaps(b.Document, b.live.Gaps)
	if len(b.live.Observed) > 0 {
		b.reached = b.live
	}
}

func (b *builder) addGap(resource cluster.Resource, gap cluster.Gap) {
	gap.Resource = resource
	b.Gaps = append(b.Gaps, gap)
}

// sort makes the document the same whatever order its parts came in.
func (b *builder) sort() {
	slices.Sort(b.Observed)
	b.Observed = slices.Compact(b.Observed)
	slices.SortStableFunc(b.Lines, func(x, y cluster.Line) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Key, y.Key))
	})
	slices.SortFunc(b.Gaps, func(x, y cluster.Gap) int {
		return cmp.Or(cmp.Compare(x.Resource.String(), y.Resource.String()), cmp.Compare(x.Section, y.Section),
			cmp.Compare(x.Key, y.Key), cmp.Compare(x.Reason, y.Reason))
	})
}
