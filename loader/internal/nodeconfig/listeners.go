package nodeconfig

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	listenersKey        = "listeners"
	advertisedKey       = "advertised.listeners"
	protocolMapKey      = "listener.security.protocol.map"
	controllerNamesKey  = "controller.listener.names"
	interBrokerNameKey  = "inter.broker.listener.name"
	interBrokerProtoKey = "security.inter.broker.protocol"
	controlPlaneKey     = "control.plane.listener.name"
)

var (
	listenerPattern   = regexp.MustCompile(`^(.*)://\[?([0-9a-zA-Z\-%._:]*)\]?:(-?[0-9]+)$`)
	securityProtocols = []string{"PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"}
)

type listener struct {
	name, host string
	port       int64
}

type listenerList []listener

func (l listenerList) has(name string) bool {
	return slices.ContainsFunc(l, func(e listener) bool { return e.name == name })
}

// listenerConfig is a node's parsed listeners.
type listenerConfig struct {
	protocols         map[string]string // by listener name
	bound, advertised listenerList
	controllerNames   []string
}

// checkListeners stops at the first step that finds a problem, because later problems would only follow from it.
func (v *validator) checkListeners(n identity) {
	if !v.isKnown(listenersKey, protocolMapKey, controllerNamesKey) {
		return
	}
	before := len(v.Lines)
	net := listenerConfig{controllerNames: v.Config[controllerNamesKey].List()}
	for _, step := range []func(identity, *listenerConfig){
		v.parseProtocols, v.parseBound, v.checkControllerListeners, v.checkEarlyStart,
		v.parseAdvertised, v.checkControllerNotAdvertised, v.checkAdvertised, v.checkInterBroker, v.checkControlPlane,
		v.checkLockout,
	} {
		step(n, &net)
		if len(v.Lines) > before {
			return
		}
	}
}

// listenerKey returns a listener's own spelling of a key if the file sets that, and otherwise the key itself.
func (v *validator) listenerKey(listenerName, key string) string {
	if own := "listener.name." + strings.ToLower(listenerName) + "." + key; v.isInFile(own) {
		return own
	}
	return key
}

// binds reports whether the node is known to have a listener. It does not need the protocol map.
func (v *validator) binds(name string) bool {
	listeners, isSet := v.Config[listenersKey]
	if !isSet { // Kafka 2.8 has no default
		return name == "PLAINTEXT" && v.isKnown(listenersKey)
	}
	return slices.ContainsFunc(listeners.List(), func(item string) bool {
		return strings.HasPrefix(strings.ToUpper(item), name+"://")
	})
}

func (v *validator) parseProtocols(n identity, net *listenerConfig) {
	pairs, ok := parsePairs(v.Config[protocolMapKey].String())
	net.protocols = map[string]string{}
	for name, protocol := range pairs {
		net.protocols[strings.ToUpper(name)] = strings.ToUpper(protocol)
		ok = ok && slices.Contains(securityProtocols, strings.ToUpper(protocol))
	}
	if !ok {
		v.refuse(keys(protocolMapKey), "%s must be a list of NAME:PROTOCOL, each protocol one of %s",
			protocolMapKey, strings.Join(securityProtocols, ", "))
	}
	// If no map is set and no listener is secured, Kafka assumes that the controller's listeners are PLAINTEXT.
	secured := func(item string) bool {
		name, _, _ := strings.Cut(item, ":")
		return slices.Contains(securityProtocols[1:], strings.ToUpper(name))
	}
	if !n.onZooKeeper && v.since(3, 1) && !v.isInFile(protocolMapKey) &&
		!slices.ContainsFunc(slices.Concat(net.controllerNames, v.Config[listenersKey].List()), secured) {
		for _, name := range net.controllerNames {
			net.protocols[name] = "PLAINTEXT"
		}
	}
}

func (v *validator) parseList(key string, net *listenerConfig) (list listenerList) {
	for _, item := range v.Config[key].List() {
		m := listenerPattern.FindStringSubmatch(item)
		if m == nil {
			v.refuse(keys(key), "%s must be a list of NAME://HOST:PORT%s", key, likelyCause(v.Config[key].String()))
			return nil
		}
		port, err := strconv.ParseInt(m[3], 10, 32)
		l := listener{strings.ToUpper(m[1]), m[2], port}
		switch {
		case err != nil:
			v.refuse(keys(key), "%s has a port that is out of range", key)
		case net.protocols[l.name] == "":
			v.refuse(keys(key, protocolMapKey), "listener %s needs an entry in %s%s", l.name, protocolMapKey, likelyCause(item))
		case list.has(l.name):
			v.refuse(keys(key), "%s names %s twice", key, l.name)
		default:
			list = append(list, l)
			continue
		}
		return nil
	}
	return list
}

func (v *validator) parseBound(_ identity, net *listenerConfig) {
	net.bound = v.parseList(listenersKey, net)
	if _, isSet := v.Config[listenersKey]; !isSet { // Kafka 2.8 has no default, and uses two older keys
		port, _ := v.Config["port"].Int()
		net.bound = listenerList{{"PLAINTEXT", v.Config["host.name"].String(), port}}
	}
	byPort := map[int64]listenerList{}
	for _, l := range net.bound {
		byPort[l.port] = append(byPort[l.port], l)
	}
	for _, port := range slices.Sorted(maps.Keys(byPort)) {
		if shared := byPort[port]; port != 0 && (!maySharePort(shared) || len(shared) > 1 && !v.since(3, 6)) {
			v.refuse(keys(listenersKey), "listeners uses port %d twice", port)
			return
		}
	}
}

// maySharePort allows two listeners on a port only if one is IPv4 and the other IPv6.
func maySharePort(onPort listenerList) bool {
	if len(onPort) != 2 {
		return len(onPort) == 1
	}
	a, errA := netip.ParseAddr(onPort[0].host)
	b, errB := netip.ParseAddr(onPort[1].host)
	return errA == nil && errB == nil && a.Is4() != b.Is4()
}

func (v *validator) checkControllerListeners(n identity, net *listenerConfig) {
	names := net.controllerNames
	if !v.since(3, 1) {
		if n.isController && v.since(3, 0) && !slices.ContainsFunc(names, net.bound.has) {
			v.refuse(keys(controllerNamesKey), "%s must name one of listeners", controllerNamesKey)
		}
		return
	}
	if !v.usesQuorum(n) {
		if len(names) > 0 && v.isKnown(migrationKey) {
			v.refuse(keys(controllerNamesKey), "%s needs process.roles, and must not be set on ZooKeeper", controllerNamesKey)
		}
		return
	}
	if len(names) == 0 {
		v.refuse(keys(controllerNamesKey), "%s is required", controllerNamesKey)
	}
	for _, name := range names {
		switch {
		case n.onZooKeeper:
		case n.isController && !net.bound.has(name):
			v.refuse(keys(controllerNamesKey), "%s names %s, which must then be in listeners", controllerNamesKey, name)
		case !n.isController && net.bound.has(name):
			v.refuse(keys(listenersKey, controllerNamesKey),
				"listeners must not have the controller's listener %s, as this node is only a broker", name)
		case net.protocols[strings.ToUpper(name)] == "":
			v.refuse(keys(protocolMapKey, controllerNamesKey), "the controller's listener %s needs an entry in %s",
				name, protocolMapKey)
		}
	}
	hasOthers := slices.ContainsFunc(net.bound, func(l listener) bool { return !slices.Contains(names, l.name) })
	if !n.isBroker && hasOthers && (v.since(3, 3) || !v.isInFile(advertisedKey) && v.isKnown(advertisedKey)) {
		v.refuse(keys(listenersKey),
			"listeners must have only those of %s, as this node is only a controller", controllerNamesKey)
	}
}

func (v *validator) checkEarlyStart(_ identity, net *listenerConfig) {
	for _, name := range v.Config["early.start.listeners"].List() {
		if !net.bound.has(name) {
			v.refuse(keys("early.start.listeners"), "early.start.listeners names %s, which is not in listeners", name)
		}
	}
}

func (v *validator) parseAdvertised(_ identity, net *listenerConfig) {
	if v.isInFile(advertisedKey) {
		net.advertised = v.parseList(advertisedKey, net)
		return
	}
	if v.isInFile("advertised.host.name") || v.isInFile("advertised.port") { // only Kafka 2.8 reads these
		net.advertised = listenerList{{name: "PLAINTEXT", host: v.Config["advertised.host.name"].String()}}
		return
	}
	net.advertised = slices.DeleteFunc(slices.Clone(net.bound), func(l listener) bool {
		return slices.Contains(net.controllerNames, l.name)
	})
}

// checkControllerNotAdvertised applies before Kafka 3.9, where only the list of voters gives a controller's address.
func (v *validator) checkControllerNotAdvertised(n identity, net *listenerConfig) {
	if v.since(3, 9) || !v.isInFile(advertisedKey) || !v.isKnown(advertisedKey) {
		return
	}
	if !n.isBroker && (v.since(3, 3) || v.since(3, 1) && len(net.advertised) > 0) {
		v.refuse(keys(advertisedKey), "%s must not be set on a dedicated controller before Kafka 3.9", advertisedKey)
		return
	}
	for _, l := range net.advertised {
		refused := !n.onZooKeeper
		if !v.since(3, 1) { // these compare the address too
			refused = slices.Contains(net.bound, l)
		}
		if refused && slices.Contains(net.controllerNames, l.name) {
			v.refuse(keys(advertisedKey), "%s must not have the controller's listener %s before Kafka 3.9",
				advertisedKey, l.name)
		}
	}
}

func (v *validator) checkAdvertised(n identity, net *listenerConfig) {
	if !v.isKnown(advertisedKey) {
		return
	}
	for _, l := range net.advertised {
		forController := slices.Contains(net.controllerNames, l.name)
		switch {
		case l.host == "0.0.0.0":
			v.refuse(keys(advertisedKey, listenersKey), "listener %s would be advertised as 0.0.0.0; "+
				"give it an address that clients can reach in %s", l.name, advertisedKey)
		case n.isBroker && (!forController || !v.since(3, 9)) && !net.bound.has(l.name):
			v.refuse(keys(advertisedKey), "%s has %s, which is not in listeners", advertisedKey, l.name)
		}
	}
}

func (v *validator) interBrokerName() string {
	if v.isInFile(interBrokerNameKey) {
		return strings.ToUpper(v.Config[interBrokerNameKey].String())
	}
	return strings.ToUpper(v.Config[interBrokerProtoKey].String())
}

func (v *validator) checkInterBroker(n identity, net *listenerConfig) {
	if !v.isKnown(interBrokerNameKey, interBrokerProtoKey) {
		return
	}
	name, named := v.interBrokerName(), v.isInFile(interBrokerNameKey)
	protocol := name
	if named {
		protocol = net.protocols[name]
	}
	forController := slices.Contains(net.controllerNames, name)
	isAdvertised := net.advertised.has(name) && (!forController || n.onZooKeeper || !v.since(3, 1))
	switch {
	case named && v.isInFile(interBrokerProtoKey):
		v.refuse(keys(interBrokerNameKey), "only one of %s and %s may be set", interBrokerNameKey, interBrokerProtoKey)
	case !named && !slices.Contains(securityProtocols, protocol):
		v.refuse(keys(interBrokerProtoKey), "%s must be one of %s",
			interBrokerProtoKey, strings.Join(securityProtocols, ", "))
	case protocol == "":
		v.refuse(keys(interBrokerNameKey), "%s names %s, which needs an entry in %s",
			interBrokerNameKey, name, protocolMapKey)
	case !n.isBroker && named && forController && v.sinceKafka4():
		v.refuse(keys(interBrokerNameKey), "%s must not name the controller's listener", interBrokerNameKey)
	case n.isBroker && v.isKnown(advertisedKey) && !isAdvertised:
		v.refuse(keys(interBrokerNameKey, interBrokerProtoKey, advertisedKey, listenersKey),
			"brokers reach each other on listener %s, which this one does not advertise; see %s", name, interBrokerNameKey)
	case strings.HasPrefix(protocol, "SASL_"):
		v.checkMechanism(name)
	}
}

func (v *validator) checkMechanism(listenerName string) {
	const mechanismKey = "sasl.mechanism.inter.broker.protocol"
	enabledKey := v.listenerKey(listenerName, "sasl.enabled.mechanisms")
	if v.Partial != "" || !v.isKnown(mechanismKey, enabledKey) {
		return
	}
	if mechanism := v.Config[mechanismKey].String(); !slices.Contains(v.Config[enabledKey].List(), mechanism) {
		v.refuse(keys(mechanismKey, enabledKey, interBrokerNameKey, interBrokerProtoKey), "%s is %s, which must be in %s",
			mechanismKey, mechanism, enabledKey)
	}
}

func (v *validator) checkControlPlane(n identity, net *listenerConfig) {
	if !v.isInFile(controlPlaneKey) ||
		!v.isKnown(controlPlaneKey, advertisedKey, interBrokerNameKey, interBrokerProtoKey) {
		return
	}
	switch name := strings.ToUpper(v.Config[controlPlaneKey].String()); {
	case !n.onZooKeeper && v.since(3, 1):
		v.refuse(keys(controlPlaneKey), "%s must not be set on KRaft", controlPlaneKey)
	case !net.advertised.has(name) && !slices.Contains(net.controllerNames, name) || name == v.interBrokerName():
		v.refuse(keys(controlPlaneKey),
			"%s must name an advertised listener other than the one between brokers", controlPlaneKey)
	}
}
