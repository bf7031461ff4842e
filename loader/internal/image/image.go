// Package image knows Kafka's container images: which they are, what release each holds, and how its entrypoint
// turns variables and mounted files into a node's config. Compose files and Kubernetes workloads share it.
package image

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// Reference is an image's name.
type Reference struct {
	Repository, Tag string
	// Unknown means that the repository's last part comes from an unset variable.
	Unknown bool
	// hasDigest means that the name pins the image, whatever its tag.
	hasDigest bool
	// family is nil if the image is not recognised.
	family *family
}

// Parse reads a name such as registry.example/apache/kafka:4.0.0.
func Parse(text string) Reference {
	text, _, hasDigest := strings.Cut(text, "@")
	r := Reference{Repository: text, hasDigest: hasDigest}
	lastPart := strings.LastIndex(text, "/") + 1
	if name, tag, ok := strings.Cut(text[lastPart:], ":"); ok {
		r.Repository, r.Tag = text[:lastPart]+name, tag
	}
	r.Unknown = strings.Contains(r.Name(), "$")
	for _, f := range []*family{apache, confluent, bitnami, wurstmeister} {
		if f.repository.MatchString(r.Repository) {
			r.family = f
		}
	}
	return r
}

// Name returns the repository's last part.
func (r Reference) Name() string { return path.Base(r.Repository) }

// IsKafka reports whether the image is one of Kafka's whose entrypoint is known.
func (r Reference) IsKafka() bool { return r.family != nil }

// IsConfluent reports whether the image is one of Confluent's brokers.
func (r Reference) IsConfluent() bool { return r.family == confluent }

// IsBitnami reports whether the image is Bitnami's Kafka.
func (r Reference) IsBitnami() bool { return r.family == bitnami }

// Version returns Apache Kafka's X.Y, or "" if the tag does not tell.
func (r Reference) Version() string {
	if r.family == nil {
		return ""
	}
	return r.family.version(r.Tag)
}

// FloatingName returns the image's name if pulling it gives the newest Kafka, and otherwise "".
func (r Reference) FloatingName() string {
	// These two images are no longer built, so their "latest" stays at a release that runs on ZooKeeper.
	isAbandoned := r.family == wurstmeister || r.Name() == "cp-enterprise-kafka"
	isPinned := r.hasDigest || r.Tag != "" && !latestPattern.MatchString(r.Tag)
	if r.family == nil || isAbandoned || isPinned {
		return ""
	}
	return strings.TrimSuffix(r.Repository+":"+r.Tag, ":")
}

// latestPattern also matches the tags for one base image or processor, such as latest-ubi8 and latest.arm64.
var latestPattern = regexp.MustCompile(`^latest(-ubi\d+)?([.-](amd64|arm64))?$`)

var versionPattern = regexp.MustCompile(`^\d{1,2}\.\d{1,2}\b`)

func leadingVersion(tag string) string { return versionPattern.FindString(tag) }

// ConfluentVersion returns Apache Kafka's X.Y for a tag of Confluent Platform, or "".
func ConfluentVersion(tag string) string {
	major, rest, _ := strings.Cut(leadingVersion(tag), ".")
	minor, _ := strconv.Atoi(rest)
	switch major {
	case "5":
		return fmt.Sprintf("2.%d", minor)
	case "6":
		return fmt.Sprintf("2.%d", minor+6)
	case "7":
		return fmt.Sprintf("3.%d", minor)
	case "8":
		return fmt.Sprintf("4.%d", minor)
	}
	return ""
}
