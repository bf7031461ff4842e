package image

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

var (
	startsServer = regexp.MustCompile(`kafka-server-start|start-kafka\.sh|/docker/(?:run|launch)\b` +
		`|/kafka/run\.sh|(?:^| )/run\.sh`)
	runsTool = regexp.MustCompile(
		`\bkafka-(?:topics|configs|acls|console|producer|consumer|ready|storage|mirror|verifiable)` +
			`|connect-(?:distributed|standalone|mirror)|zookeeper-server-start|^(?:sleep|tail|true)\b`)
	nodeName     = regexp.MustCompile(`^kafka[-_]?(?:broker|controller)?[-_]?\d*$|^confluent-local$`)
	otherProgram = regexp.MustCompile(`(?:^|[-_/])(?:ui|connect|schema|zookeeper|exporter|rest|ksqldb|kafdrop|akhq` +
		`|kcat|kafkacat|console|manager|redpanda)(?:$|[-_/])`)
	nodeVariable = regexp.MustCompile(`^KAFKA_(?:CFG_)?(?:PROCESS_ROLES|BROKER_ID|NODE_ID|CONTROLLER_QUORUM_VOTERS` +
		`|ZOOKEEPER_CONNECT|LISTENERS|ADVERTISED_LISTENERS|ADVERTISED_HOST_NAME|LISTENER_SECURITY_PROTOCOL_MAP)$`)
)

// Container is a Compose service or a container of a pod.
type Container struct {
	// Kind is what messages call the container, such as "service".
	Kind, Name string
	Image      Reference
	// IsBuiltLocally means that the image is built from local sources, not pulled.
	IsBuiltLocally bool
	// Command is the entrypoint and the command, where they replace the image's.
	Command string
	Env     Variables
	// ServiceLink is set if Kubernetes adds KAFKA_PORT to the variables.
	ServiceLink *Variable
	// Partial, if set, says what part of the definition could not be read.
	Partial string
}

// RunsKafka reports whether the container is a broker or a controller, and not a
// client, or a tool that borrows a node's image or variables.
func (c *Container) RunsKafka() bool {
	starts := startsServer.MatchString(c.Command)
	switch {
	case !starts && runsTool.MatchString(c.Command):
		return false
	case c.Image.IsKafka():
		return c.Command == "" || starts || c.countNodeVariables() >= 2
	case otherProgram.MatchString(c.Image.Name()):
		return false
	case c.countNodeVariables() >= 2, strings.Contains(c.Command, "kafka-server-start"):
		return true
	case c.IsOverlay() && slices.ContainsFunc(c.Env, SetsNodeOnly):
		return true
	}
	if c.Command != "" {
		return false
	}
	isIncomplete := c.Partial != "" || c.Image.Unknown
	return nodeName.MatchString(c.Image.Name()) || isIncomplete && nodeName.MatchString(c.Name)
}

// IsOverlay reports whether the container has no image, and so can only amend a container from another file.
func (c *Container) IsOverlay() bool { return c.Image.Repository == "" && !c.IsBuiltLocally }

// countNodeVariables counts the variables that only a Kafka node uses. An env_file is often given to every service, so
// shared variables count only if the container's name or image suggests Kafka.
func (c *Container) countNodeVariables() int {
	isNamedLikeKafka := c.Image.Unknown || strings.Contains(c.Image.Repository, "kafka") ||
		strings.Contains(c.Name, "broker") || nodeName.MatchString(c.Name)
	count := 0
	for _, v := range c.Env {
		if nodeVariable.MatchString(v.Name) && (isNamedLikeKafka || !v.Shared) {
			count++
		}
	}
	return count
}

// SetsNodeOnly reports whether a variable names a setting that nodes have and clients do not.
func SetsNodeOnly(v Variable) bool {
	rest, ok := strings.CutPrefix(v.Name, kafkaPrefix)
	if !ok || v.Shared {
		return false
	}
	key := catalog.LatestKey(catalog.Broker, dottedKey(strings.TrimPrefix(rest, "CFG_")))
	return key != nil && !key.Client && key.Name != "zookeeper.connect" && strings.Contains(key.Name, ".")
}

// Replicas returns a container's replica count as a field. A negative count means that it is unknown.
func Replicas(count int, at cluster.Position) *cluster.Field {
	if count < 0 {
		return &cluster.Field{Position: at, Unknown: true}
	}
	return &cluster.Field{Position: at, Value: strconv.Itoa(count)}
}
