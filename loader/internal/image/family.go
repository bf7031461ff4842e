package image

import (
	"regexp"
	"strings"
)

const (
	kafkaPrefix   = "KAFKA_"
	bitnamiPrefix = "KAFKA_CFG_"
)

// family describes the images that share an entrypoint.
type family struct {
	name, platform string
	repository     *regexp.Regexp
	// version returns Apache Kafka's X.Y for a tag, or "".
	version func(tag string) string

	// Variables that start with prefix become settings. toKey turns the rest of the name into the setting's key.
	prefix string
	toKey  func(string) string
	// aliases maps other variables to the keys that they set. They override the variables with the prefix.
	aliases map[string]string
	// createsTopics means that the image honours KAFKA_CREATE_TOPICS.
	createsTopics bool

	// mountPath is where the image looks for a mounted server.properties, or "" if it does not.
	mountPath string
	// mountDisablesEnv means that the image ignores its variables if it finds that file.
	mountDisablesEnv bool
	// ownConfigPath is the server.properties inside the image that the entrypoint starts from, if there is one.
	ownConfigPath string
	// internalPaths are the paths at which a mount could change any setting.
	internalPaths []string
	// complete adds the settings that the entrypoint fills in.
	complete func(*Node)
}

var (
	apache = &family{
		name: "Apache", platform: "apache",
		repository: regexp.MustCompile(`(?:^|/)apache/kafka(?:-native)?$`),
		version:    leadingVersion,
		prefix:     kafkaPrefix, toKey: escapedKey,
		mountPath:     "/mnt/shared/config/server.properties",
		internalPaths: []string{"/etc/kafka/docker", "/opt/kafka/config/server.properties"},
		complete:      completeApache,
	}
	confluent = &family{
		name: "Confluent", platform: "confluent",
		repository: regexp.MustCompile(`(?:^|/)confluentinc/cp-(?:kafka|server|enterprise-kafka)$`),
		version:    ConfluentVersion,
		prefix:     kafkaPrefix, toKey: escapedKey,
		internalPaths: []string{"/etc/confluent/docker", "/etc/kafka/kafka.properties"},
		complete:      completeConfluent,
	}
	bitnami = &family{
		name: "Bitnami", platform: "apache",
		repository: regexp.MustCompile(`(?:^|/)bitnami(?:legacy)?/kafka$`),
		version:    leadingVersion,
		prefix:     bitnamiPrefix, toKey: bitnamiKey, aliases: bitnamiAliases(),
		mountPath: "/bitnami/kafka/config/server.properties", mountDisablesEnv: true,
		internalPaths: []string{
			"/opt/bitnami/scripts", "/docker-entrypoint-initdb.d",
			"/opt/bitnami/kafka/config/server.properties", "/opt/bitnami/kafka/conf/server.properties",
		},
		ownConfigPath: "/opt/bitnami/kafka/config/server.properties",
		complete:      completeBitnami,
	}
	wurstmeister = &family{
		name: "wurstmeister", platform: "apache",
		repository: regexp.MustCompile(`(?:^|/)wurstmeister/kafka$`),
		version:    func(tag string) string { return leadingVersion(tag[strings.Index(tag, "-")+1:]) },
		prefix:     kafkaPrefix, toKey: dottedKey, createsTopics: true,
		internalPaths: []string{"/opt/kafka/config/server.properties", "/opt/overrides", "/usr/bin/start-kafka.sh"},
		ownConfigPath: "/opt/kafka/config/server.properties",
		complete:      completeWurstmeister,
	}
)

// guessFamily returns the family that an unrecognised image seems to follow, by its variables.
func guessFamily(env Variables) *family {
	f := &family{
		platform: "apache", prefix: kafkaPrefix, toKey: escapedKey, mountPath: apache.mountPath, createsTopics: true,
	}
	for _, v := range env {
		if strings.HasPrefix(v.Name, bitnamiPrefix) {
			f.prefix, f.toKey, f.aliases = bitnami.prefix, bitnami.toKey, bitnami.aliases
			f.mountPath, f.mountDisablesEnv = bitnami.mountPath, bitnami.mountDisablesEnv
		}
	}
	return f
}

func dottedKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", ".")) }
func envName(key string) string    { return strings.ToUpper(strings.ReplaceAll(key, ".", "_")) }

var keyEscapes = strings.NewReplacer("...", "-", "..", "_")

// escapedKey is dottedKey for images in which __ stands for an underscore and ___ for a hyphen.
func escapedKey(name string) string { return keyEscapes.Replace(dottedKey(name)) }
