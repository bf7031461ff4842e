package properties

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/catalog"
)

var (
	dottedKey = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+$`)
	// sharedKey matches broker keys that Connect, Schema Registry, REST proxies, Trino or meta.properties also use.
	sharedKey = regexp.MustCompile(`^(listeners|advertised\.listeners|node\.id|broker\.id|log\.dir|max\.connections.*|` +
		`(ssl|sasl|zookeeper)\..*)$`)
)

// configuresNode reports whether the lines are a broker's or controller's
// config, and not a client's, another product's, or prose that quotes one.
func configuresNode(lines []logicalLine) bool {
	hasNesting := slices.ContainsFunc(lines, func(l logicalLine) bool {
		return !l.isIndented && strings.HasSuffix(strings.TrimSpace(l.raw), ":")
	})
	has := map[string]bool{}
	var total, dotted, brokerOnly int
	for _, l := range lines {
		if startsWithTag(l.raw) {
			continue
		}
		total++
		name := l.rawKey()
		looksLikeSetting := dottedKey.MatchString(name) || name == "listeners"
		if !looksLikeSetting || hasNesting && l.isIndented {
			continue
		}
		dotted++
		has[name] = true
		if key := catalog.LatestKey(catalog.Broker, name); key != nil && !key.Client && !sharedKey.MatchString(name) {
			brokerOnly++
		}
	}
	switch {
	case dotted*2 < total:
		return false
	case has["process.roles"], has["zookeeper.connect"] && (has["broker.id"] || has["node.id"]):
		return true
	case has["bootstrap.servers"] || has["group.id"]:
		return brokerOnly >= 3
	}
	return brokerOnly >= 3 || brokerOnly > 0 && brokerOnly*10 >= dotted
}
