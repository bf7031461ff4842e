// Package compose reads the Kafka nodes of Docker Compose files, as Compose and
// then each image's entrypoint would. It never reads the process's environment.
package compose

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/template"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// Format reads Compose files that run a broker, a controller or a Connect worker.
type Format struct{}

// Name returns "compose".
func (Format) Name() string { return "compose" }

var (
	servicesKey = regexp.MustCompile(`\bservices["']?[ \t]*:`)
	// nodeEvidence matches the signs of a Kafka node, for use on a file that does not parse.
	nodeEvidence = regexp.MustCompile(
		`(?m)^[^#\n]*(?:KAFKA_(?:CFG_)?(?:PROCESS_ROLES|ADVERTISED_LISTENERS|BROKER_ID|NODE_ID)\b` +
			`|image["']?:.*(?:/kafka|/kafka-native|/cp-kafka|/cp-server)(?:[:@"'\s]|$))`)
)

// Claims reports whether a file has a service that is a node or a worker, or includes a file that may have one.
func (Format) Claims(file source.File) bool { return hasNode(file) || hasInclude(file) }

func hasNode(file source.File) bool {
	text := file.Text
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	kafkaWords := []string{"kafka", "KAFKA_", "confluentinc/", "_STORAGE_TOPIC"}
	if !has("services") || !slices.ContainsFunc(kafkaWords, has) || !servicesKey.Match(text) {
		return false
	}
	if !yamlnode.HasTopKey(text, func(key string) bool { return key == "services" }) {
		return false
	}
	p, err := load(file, noFiles{})
	if err != nil {
		return isMeantAsCompose(file) && nodeEvidence.Match(text) && !isTemplate(text)
	}
	return p.hasKafka()
}

// isMeantAsCompose reports whether a file that does not parse is a broken Compose file. Mostly, only the name
// distinguishes one from a README or a script that quotes a valid Compose file.
func isMeantAsCompose(file source.File) bool {
	ext := path.Ext(file.Path)
	isScript := bytes.HasPrefix(file.Text, []byte("#!"))
	if ext == ".yml" || ext == ".yaml" || ext == ".json" || ext == "" && !isScript {
		return true
	}
	return yamlnode.LooksLikeYAML(file.Path, file.Text) && hasRepeatedKey(file)
}

func hasRepeatedKey(file source.File) bool {
	docs := yamlnode.ReadLiteral(file.Path, file.Text)
	return slices.ContainsFunc(docs, func(doc yamlnode.Document) bool { return doc.HasDuplicateKey })
}

// isTemplate reports whether a text has a template tag where YAML allows none. A tag within a string, as in docker
// inspect -f '{{.Id}}', is ordinary text.
func isTemplate(text []byte) bool {
	return slices.ContainsFunc(template.Scan(string(text)), func(tag template.Tag) bool {
		before := bytes.TrimRight(text[:tag.Offset], " \t")
		startsValue := len(before) == 0 || strings.ContainsRune("\n:=-", rune(before[len(before)-1]))
		return tag.Kind != template.Comment && (startsValue || !strings.HasPrefix(tag.Text, "{{"))
	})
}

// Read returns the clusters and Connect workers of each file, and the topics that the nodes' images create.
func (Format) Read(files []source.File, tree format.Tree) format.Result {
	var result format.Result
	var projects []*project
	usedElsewhere := map[origin]bool{}
	for _, file := range files {
		p, err := load(file, tree)
		if err != nil {
			result.Errors = append(result.Errors, err)
			continue
		}
		if slices.ContainsFunc(projects, func(other *project) bool { return slices.Equal(other.files, p.files) }) {
			continue // COMPOSE_FILE lists both files
		}
		projects = append(projects, p)
		for _, s := range p.kafkaServices() {
			for _, l := range s.layers {
				usedElsewhere[l.origin] = usedElsewhere[l.origin] || l.path != p.path
			}
		}
	}
	for _, p := range projects {
		if !p.hasKafka() { // it was claimed for its include
			p.reportKafkaIncludes(&result)
			continue
		}
		result.Errors = append(result.Errors, p.errs...)
		result.Unread = append(result.Unread, p.unread...)
		// Skip a file if another file's project has read all of its nodes and workers.
		isOwn := func(s *service) bool { return !usedElsewhere[origin{p.path, s.Name}] }
		if slices.ContainsFunc(p.kafkaServices(), isOwn) && !p.isIncluded(projects) {
			mainFile := p.declare(&result, projects)
			result.Used = append(result.Used, p.uses(mainFile)...)
		}
	}
	noteUnreadText(&result, projects)
	// A broken file gives the same error once for itself, and once for each file that refers to it.
	slices.SortStableFunc(result.Errors, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	result.Errors = slices.CompactFunc(result.Errors, func(a, b error) bool { return a.Error() == b.Error() })
	return result
}
