package nodeconfig

import (
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

// The checks in this file find what fails later in a node's start, after KafkaConfig has accepted the
// file. Each comes with a fix.

const (
	authorizerKey = "authorizer.class.name"
	selectorKey   = "replica.selector.class"
	superUsersKey = "super.users"
	anonymous     = "User:ANONYMOUS"
)

func (v *validator) checkWildcardVoter(n identity) {
	if !v.usesQuorum(n) || !v.since(3, 8) {
		return
	}
	isWildcard := func(voter string) bool { return strings.Contains(voter, "@0.0.0.0:") }
	if slices.ContainsFunc(v.Config[votersKey].List(), isWildcard) {
		line := v.refuse(keys(votersKey), "%s has a voter at 0.0.0.0, which no node can connect to", votersKey)
		line.Fix = "replace 0.0.0.0 with the name or address at which the nodes reach that controller"
	}
}

// checkClasses finds Kafka's own classes that the release lacks, or that cannot work in the node's mode.
func (v *validator) checkClasses() {
	for _, g := range v.Given {
		// A controller serves no consumers, so it loads no selector.
		loaded := g.Key != selectorKey || slices.Contains(v.file.Roles(), cluster.Broker)
		if g.Source == cluster.FromFile && catalog.NamesPlugIn(g.Key) && loaded {
			v.checkClass(g.Key, g.Key)
		}
	}
	if !v.isInFile(authorizerKey) {
		return
	}
	class := v.Config[authorizerKey].String()
	switch wanted := v.authorizerForMode(); {
	case v.release.Key(catalog.PlugIn, class) == nil || wanted == "":
	case class == catalog.ACLAuthorizer && wanted != class && v.lacksZooKeeper():
		line := v.refuse(keys(authorizerKey), "AclAuthorizer keeps its ACLs in ZooKeeper, and this node has none")
		line.Fix = setAuthorizer(wanted)
	case class == catalog.StandardAuthorizer && wanted != class:
		line := v.refuse(keys(authorizerKey), "StandardAuthorizer waits for ACLs from KRaft, and this node is on ZooKeeper")
		line.Fix = setAuthorizer(wanted)
	}
}

// checkListenerClasses does the same for the keys of each listener, such as listener.name.x.plain.KEY.
func (v *validator) checkListenerClasses() {
	for _, g := range v.Given {
		rest, ok := strings.CutPrefix(g.Key, "listener.name.")
		name, key, _ := strings.Cut(rest, ".")
		if !ok || g.Source != cluster.FromFile || name != strings.ToLower(name) || !v.binds(strings.ToUpper(name)) {
			continue
		}
		if !catalog.NamesPlugIn(key) {
			_, key, _ = strings.Cut(key, ".") // drop the SASL mechanism
		}
		// A node has one authorizer and one selector for all its listeners.
		if catalog.NamesPlugIn(key) && key != authorizerKey && key != selectorKey {
			v.checkClass(g.Key, key)
		}
	}
}

// checkClass checks the class that a line names. written is the key on the line, and key is the same
// without any listener prefix.
func (v *validator) checkClass(written, key string) {
	class := v.Config[written].String()
	if class != "" && !catalog.IsClassName(class) {
		line := v.refuse(keys(written), "%s must be the name of a class%s", written, likelyCause(class))
		line.Fix = "leave only the class's name after the ="
		return
	}
	lacks, meant := v.release.LacksClass(key, class)
	if !lacks {
		return
	}
	var line *cluster.Line
	added, removed := catalog.Lifetime(catalog.PlugIn, class)
	switch {
	case added.IsZero():
		line = v.refuse(keys(written), "Kafka has no class %s", class)
	case v.release.Version.Before(added):
		line = v.refuse(keys(written), "the class %s is new in Kafka %s", class, added)
	default:
		line = v.refuse(keys(written), "the class %s was removed in Kafka %s", class, removed)
	}
	switch wanted := v.authorizerForMode(); {
	case key == authorizerKey && wanted != "":
		line.Fix = setAuthorizer(wanted)
	case key != authorizerKey && meant != "":
		line.Fix = "set " + written + "=" + meant
	case v.release.Version.Before(added):
		line.Fix = "upgrade to Kafka " + added.String() + " or later first"
	default:
		line.Fix = "name a class that this release has"
	}
}

// authorizerForMode returns the release's authorizer for the node's mode, or "" if it has none or the mode is unknown.
func (v *validator) authorizerForMode() string {
	class := ""
	switch mode := v.file.Mode(); {
	case mode == cluster.KRaft || v.sinceKafka4():
		class = catalog.StandardAuthorizer
	case mode == cluster.ZooKeeper && v.isKnown("process.roles"):
		class = catalog.ACLAuthorizer
	}
	if v.release.Key(catalog.PlugIn, class) == nil {
		return ""
	}
	return class
}

func setAuthorizer(class string) string { return "set " + authorizerKey + "=" + class }

// lacksZooKeeper reports whether AclAuthorizer would have no ZooKeeper address. With an address, it works on KRaft too.
func (v *validator) lacksZooKeeper() bool {
	_, isSet := v.file.lookup("zookeeper.connect", "authorizer.zookeeper.url")
	return !isSet && v.Partial == ""
}

// checkLockout finds a controller whose authorizer turns the other nodes away. StandardAuthorizer admits only super
// users until it has read the ACLs from the metadata log, and reading them needs a quorum.
func (v *validator) checkLockout(n identity, net *listenerConfig) {
	const everyoneKey = "allow.everyone.if.no.acl.found"
	if !n.isController || !v.since(3, 3) || v.Config[authorizerKey].String() != catalog.StandardAuthorizer ||
		!v.isKnown(superUsersKey, votersKey) {
		return
	}
	superUsers := strings.Split(v.Config[superUsersKey].String(), ";")
	for i := range superUsers {
		superUsers[i] = catalog.Trim(superUsers[i])
	}
	name := net.controllerNames[0] // nodes connect to the first
	var cause, fix string
	switch {
	case v.isAnonymousListener(name, net) && !slices.Contains(superUsers, anonymous):
		cause = "on listener " + name + " the nodes are " + anonymous + ", which is not in " + superUsersKey
		fix = "have the nodes log in on " + name + " and add their principals to " + superUsersKey +
			"; or add " + anonymous + " to it, if only they can reach any listener that takes no login"
	case v.Config[superUsersKey].String() == "":
		cause = superUsersKey + " is empty"
		fix = "add the principals that the nodes have on " + name + " to " + superUsersKey
	default:
		return
	}
	at := keys(superUsersKey, authorizerKey)
	switch voters := max(len(VoterIDs(v.Config[votersKey])), len(v.Config[bootstrapKey].List())); {
	case voters > 1:
		line := v.refuse(at, "Whenever they start without a quorum, the controllers cannot form one: %s, "+
			"and until the ACLs are loaded the authorizer admits only super users", cause)
		line.Problem = cluster.Unworkable
		line.Fix = fix
	case !v.isEnabled(everyoneKey):
		line := v.refuse(at, "%s, so brokers can register only if an ACL lets them", cause)
		line.Problem = cluster.Unresolved
	}
}

// isAnonymousListener reports whether a listener is known to give every connection the anonymous principal.
func (v *validator) isAnonymousListener(name string, net *listenerConfig) bool {
	ofListener := func(key string) (string, bool) {
		key = v.listenerKey(name, key)
		return v.Config[key].String(), v.isKnown(key)
	}
	if builder, _ := ofListener("principal.builder.class"); v.release.Key(catalog.PlugIn, builder) == nil {
		return false
	}
	clientAuth, known := ofListener("ssl.client.auth")
	protocol := net.protocols[strings.ToUpper(name)]
	return protocol == "PLAINTEXT" || protocol == "SSL" && known && strings.EqualFold(clientAuth, "none")
}
