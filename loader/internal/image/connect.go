package image

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/clientconfig"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

const connectPrefix = "CONNECT_"

var (
	confluentConnect = regexp.MustCompile(
		`(?:^|/)(?:confluentinc|cnfldemos)/(?:cp-kafka|cp-server|kafka)-connect(?:-base|-datagen)?$`)
	debeziumConnect = regexp.MustCompile(`(?:^|/)debezium/connect(?:-base)?$`)
	storageTopic    = regexp.MustCompile(`^(?:CONNECT_)?(?:CONFIG|OFFSET)_STORAGE_TOPIC$`)
	// A command often installs plugins and then runs the image's entrypoint. That changes no setting.
	runsWorkerEntrypoint = regexp.MustCompile(`^(?:start)?$|/etc/confluent/docker/run|/docker-entrypoint\.sh start`)
	mayChangeWorker      = regexp.MustCompile(`(?i)storage[._]|\.properties|\bsource `)

	// workerInternalPaths are the paths at which a mount could change any of a worker's settings.
	workerInternalPaths = []string{
		"/etc/confluent/docker", "/etc/kafka-connect/kafka-connect.properties",
		"/docker-entrypoint.sh", "/kafka/config/connect-distributed.properties",
	}
	// debeziumVariables have no prefix, and override the variables of the same name with CONNECT_.
	debeziumVariables = []string{
		"BOOTSTRAP_SERVERS", "GROUP_ID", "CONFIG_STORAGE_TOPIC", "OFFSET_STORAGE_TOPIC", "STATUS_STORAGE_TOPIC",
	}
	// debeziumDefaults are from Kafka's sample connect-distributed.properties, which Debezium's image starts from.
	debeziumDefaults = []nodeconfig.Entry{
		{Key: "status.storage.topic", Value: "connect-status"},
		{Key: "config.storage.replication.factor", Value: "1"},
		{Key: "offset.storage.replication.factor", Value: "1"},
		{Key: "status.storage.replication.factor", Value: "1"},
	}
)

// RunsConnect reports whether the container is a Connect worker in distributed mode.
func (c *Container) RunsConnect() bool {
	isNamed := strings.Contains(c.Name+" "+c.Image.Repository, "connect")
	return !strings.Contains(c.Command, "connect-standalone") && slices.ContainsFunc(c.Env, func(v Variable) bool {
		return storageTopic.MatchString(v.Name) && (isNamed || !v.Shared)
	})
}

// Worker returns the config that the image writes for a Connect worker, given the targets of the container's mounts.
func (c *Container) Worker(at cluster.Position, mounts []string) clientconfig.Setup {
	s := clientconfig.Setup{
		Client:  cluster.Client{Kind: cluster.Connect, File: at.File, Line: at.Line},
		Partial: cmp.Or(c.Partial, c.whyWorkerIsPartial(mounts)),
	}
	if debeziumConnect.MatchString(c.Image.Repository) && s.Partial == "" {
		for _, e := range debeziumDefaults {
			s.Assignments = append(s.Assignments, clientconfig.Assignment{Entry: e, KafkaKey: e.Key})
		}
	}
	var entries []nodeconfig.Entry
	var unprefixed []clientconfig.Assignment
	for _, v := range c.Env {
		e := v.Entry()
		if strings.Contains(e.Value, "${") || strings.Contains(e.Value, "{{") {
			e.Unknown = cmp.Or(e.Unknown, "the value holds a placeholder that is filled in later")
		}
		entries = append(entries, e)
		if rest, ok := strings.CutPrefix(v.Name, connectPrefix); ok {
			s.Assignments = append(s.Assignments, clientconfig.Assignment{Entry: e, KafkaKey: dottedKey(rest)})
		} else if slices.Contains(debeziumVariables, v.Name) && !confluentConnect.MatchString(c.Image.Repository) {
			unprefixed = append(unprefixed, clientconfig.Assignment{Entry: e, KafkaKey: dottedKey(v.Name)})
		}
	}
	s.Assignments = append(s.Assignments, unprefixed...)
	s.Secrets = (&nodeconfig.File{OtherVariables: entries}).Secrets()
	return s
}

// whyWorkerIsPartial says why a worker may have settings that its variables do not show, or returns "".
func (c *Container) whyWorkerIsPartial(mounts []string) string {
	subject := c.Kind + " " + c.Name
	isKnownImage := confluentConnect.MatchString(c.Image.Repository) || debeziumConnect.MatchString(c.Image.Repository)
	switch {
	case c.IsBuiltLocally || !isKnownImage:
		return subject + " runs an image whose defaults are not known"
	case !runsWorkerEntrypoint.MatchString(c.Command) || mayChangeWorker.MatchString(c.Command):
		return subject + " has a command of its own, which could set any key"
	}
	for _, target := range mounts {
		for _, internal := range workerInternalPaths {
			if pathsOverlap(target, internal) {
				return subject + " mounts something over " + internal + ", which could set any key"
			}
		}
	}
	return ""
}
