package terraform

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	// kafkaArgument matches the arguments that only a Kafka module takes.
	kafkaArgument = regexp.MustCompile(`\b(replication_factor|kafka_version|number_of_broker_nodes|server_properties|` +
		`min[._]insync[._]replicas|retention[._](ms|bytes)|cleanup[._]policy|auto\.create\.topics\.enable|` +
		`default\.replication\.factor|unclean\.leader\.election\.enable)"?\s*[=:]`)
	partitionsArgument = regexp.MustCompile(`\b((num_)?partitions|partitions?_count)"?\s*[=:]`)
	topicName          = regexp.MustCompile(`(?i)(\b|_)topics?(\b|_)`)
	// topicsArgument and brokersArgument match the arguments of a module that creates topics or brokers. A client's module
	// may take them too.
	topicsArgument  = regexp.MustCompile(`\b(\w+_)?topics?(_names?)?"?\s*[=:]`)
	brokersArgument = regexp.MustCompile(`\b(\w*brokers?_(count|instance_type)|(num|number_of)_brokers)"?\s*[=:]|` +
		`\bbrokers\s*=\s*\d`)
	// otherService matches the names of other services that have topics, partitions or a replication factor.
	otherService = regexp.MustCompile(
		`(?i)(\b|_)(sns|pub[_-]?sub|service[_-]?bus|event[_-]?(grid|hubs?)|glue|dax|cassandra)(\b|_)`)
	// otherTopicArgument matches the arguments of SNS and Pub/Sub topics.
	otherTopicArgument = regexp.MustCompile(
		`\b(\w*subscriptions|fifo_topic|kms_master_key_id|message_retention_duration)\s*=`)
)

// checkCalls adds an error to a module for each call to a missing module that may have Kafka resources.
func (r *reader) checkCalls(m *module) {
	hasKafka := len(m.calls) > 0 && m.hasKafkaType()
	for _, c := range m.calls {
		if c.Block == nil || !hasKafka && !isKafkaCall(c.Block, m.textOf(c.file)) {
			continue
		}
		problem := "has no Terraform files" // as with a git submodule that was not fetched
		switch entries, err := r.tree.ReadDir(c.dir); {
		case errors.Is(err, fs.ErrNotExist):
			problem = "is not there"
		case err != nil:
			problem = "cannot be read"
		case slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isModuleFile(e.Name()) }):
			continue
		}
		at := placeOf(c.TypeRange)
		m.errs = append(m.errs, at.errorf("the folder of module %s, %s, %s", c.Labels[0], c.dir, problem))
		m.kafkaFiles = append(m.kafkaFiles, c.file)
	}
}

// textOf returns the text of one of the module's files.
func (m *module) textOf(file string) []byte {
	return m.sources[slices.IndexFunc(m.sources, func(f source.File) bool { return f.Path == file })].Text
}

// isKafkaCall reports whether a module block seems to create Kafka resources: its source is named for Kafka or for
// topics, or it passes their settings. The label alone does not count, as kafka_ui may well be a container service.
func isKafkaCall(b *hclsyntax.Block, file []byte) bool {
	source := sourceOf(b)
	if a := b.Body.Attributes["source"]; source == "" && a != nil { // OpenTofu allows variables in it
		source = string(a.Expr.Range().SliceBytes(file))
	}
	label, text := b.Labels[0], b.Range().SliceBytes(file)
	switch {
	case kafkaName.MatchString(source):
		return true
	case otherService.MatchString(label + " " + source):
		return false
	case kafkaName.MatchString(label) && brokersArgument.Match(text),
		kafkaName.MatchString(label) && topicName.MatchString(label) && topicsArgument.Match(text):
		return true
	}
	return kafkaArgument.Match(text) || partitionsArgument.Match(text) ||
		topicName.MatchString(source) && !otherTopicArgument.Match(text)
}

// sourceOf returns the source of a module block, or "".
func sourceOf(b *hclsyntax.Block) string {
	if source := b.Body.Attributes["source"]; b.Type == "module" && source != nil {
		return literal(source.Expr)
	}
	return ""
}

// localSourceOf returns the source of a block that calls a local module, or "".
func localSourceOf(b *hclsyntax.Block) string {
	if dir := sourceOf(b); strings.HasPrefix(dir, "./") || strings.HasPrefix(dir, "../") {
		return dir
	}
	return ""
}
