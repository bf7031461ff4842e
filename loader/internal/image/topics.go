package image

import (
	"strings"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
)

const createTopics = "KAFKA_CREATE_TOPICS"

// Topics returns the topics that the image creates from KAFKA_CREATE_TOPICS. The caller must set their Ref.
func (n *Node) Topics() []format.Topic {
	v, ok := n.Env.Get(createTopics)
	if !ok || !n.family.createsTopics {
		return nil
	}
	separators := ","
	if custom, ok := n.Env.Get(createTopics + "_SEPARATOR"); ok {
		separators = strings.ReplaceAll(custom.Text, `\n`, "\n")
	}
	var topics []format.Topic
	for spec := range strings.FieldsFuncSeq(v.Text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if t := parseTopic(strings.TrimSpace(spec), v); t.Name != "" {
			topics = append(topics, t)
		}
	}
	return topics
}

// parseTopic parses one NAME:PARTITIONS:REPLICAS[:CLEANUP_POLICY] from the value of v.
func parseTopic(spec string, v Variable) format.Topic {
	fields := strings.Split(spec, ":")
	field := func(i int, key string) *nodeconfig.Entry {
		e := &nodeconfig.Entry{Key: key, Line: v.Line}
		if i < len(fields) {
			e.Value = fields[i]
		}
		switch {
		case v.Unknown != "":
			e.Unknown = v.Unknown
		case e.Value == "":
			e.Unknown = createTopics + " does not give it"
		}
		return e
	}
	t := format.Topic{Name: fields[0], File: v.File, Line: v.Line, Partial: v.Unknown, KeptBy: createTopics}
	t.Partitions, t.Replicas = field(1, "partitions"), field(2, "replicas")
	if len(fields) > 3 && fields[3] != "" {
		t.Entries = []nodeconfig.Entry{*field(3, "cleanup.policy")}
	}
	return t
}
