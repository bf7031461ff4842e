package audit

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/audit/internal/policy"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/platforms"
	"github.com/kafvet/kafvet/internal/quote"
)

// aivenBlock is a block of Aiven's Terraform provider in which Kafka's settings have names of their own.
type aivenBlock struct {
	// format wraps one argument in the block.
	format string
	// option returns the provider's name for one of Kafka's keys, if it has one.
	option func(key string) (string, bool)
}

var (
	aivenTopicConfig   = aivenBlock{"config { %s }", platforms.AivenTopicOption}
	aivenServiceConfig = aivenBlock{"kafka_user_config { kafka { %s } }", platforms.AivenServiceOption}
)

// aivenBlockFor returns the block that a change to a file belongs in, or nil if the file is not Terraform for Aiven.
func (ca *clusterAudit) aivenBlockFor(f policy.Finding, c *targetChange) *aivenBlock {
	extension := path.Ext(strings.TrimSuffix(c.file, ".json"))
	isTerraform := slices.Contains([]string{".tf", ".tofu", ".tfvars"}, extension)
	declared := ca.declaration(f.Resource)
	isAivenTopic := declared != nil && strings.Contains(declared.Owner, "aiven_kafka_topic.")
	isAivenTerraform := isAivenTopic || ca.Kafka.Platform == cluster.Aiven && isTerraform
	switch {
	case !isAivenTerraform || c.by != fix.ByEdit:
		return nil
	case !c.onTopic:
		return &aivenServiceConfig
	case isAivenTopic:
		return &aivenTopicConfig
	}
	return nil // a kafka_topic, which takes Kafka's keys
}

// edits returns the steps of a change in the provider's terms.
func (b *aivenBlock) edits(c *targetChange) (steps []string) {
	step := func(verb, key, rest string) {
		if name, ok := b.option(key); ok {
			steps = append(steps, quote.Printable(verb+" "+fmt.Sprintf(b.format, name+rest)+" in "+c.file))
		} else {
			steps = append(steps, platforms.NoAivenOption)
		}
	}
	for _, assignment := range c.add {
		key, value, _ := strings.Cut(assignment, "=")
		if !json.Valid([]byte(value)) { // it is not a number or a boolean
			value = strconv.Quote(value)
		}
		step("set", key, " = "+value)
	}
	for _, key := range c.remove {
		step("remove", key, "")
	}
	return slices.Compact(steps)
}
