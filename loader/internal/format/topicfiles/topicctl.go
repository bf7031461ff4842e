package topicfiles

import (
	"strconv"
	"time"

	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

const retentionKey = "retention.ms"

// readTopicctl reads a document, and reports whether it was a topic or a set of ACLs.
func (r *reader) readTopicctl(doc yamlnode.Field) bool {
	spec := doc.Get("spec")
	partitions, replicas := spec.Get("partitions").Entry(), spec.Get("replicationFactor").Entry()
	if partitions == nil && replicas == nil {
		r.noteUnread("topicctl's ACLs are not judged", spec.Get("acls"))
		return spec.Get("acls").Exists()
	}
	t, ok := r.newTopic(doc, doc.Get("meta", "name"), spec.Get("settings"))
	if !ok {
		return true
	}
	t.Partitions, t.Replicas = partitions, replicas
	t.Labels = doc.Get("meta", "labels").Labels()

	// topicctl treats a retentionMinutes of 0 as unset.
	if f := spec.Get("retentionMinutes"); f.Entry() != nil && f.Literal() != "0" {
		e := *f.Entry()
		minutes, err := strconv.ParseUint(e.Value, 10, 40)
		switch {
		case e.Unknown != "":
		case err != nil:
			r.Errors = append(r.Errors, f.Errorf("retentionMinutes must be a whole number that is not negative"))
			e.Value, e.Unknown = "", "retentionMinutes is not valid"
		default:
			e.Value = strconv.FormatInt(int64(minutes)*time.Minute.Milliseconds(), 10)
		}
		e.Key = retentionKey
		if indexOf(t.Entries, retentionKey) < 0 {
			t.Entries = append(t.Entries, e)
		} else if e.Unknown == "" {
			r.Errors = append(r.Errors, f.Errorf("topicctl refuses a topic with both retentionMinutes and retention.ms"))
		}
	}
	r.addTopic(t)
	return true
}
