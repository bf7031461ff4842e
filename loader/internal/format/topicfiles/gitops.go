package topicfiles

import (
	"cmp"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// gitopsKeys are the top-level keys of a kafka-gitops state file.
var gitopsKeys = []string{"settings", "topics", "services", "users", "customServiceAcls", "customUserAcls"}

func isForeignToGitops(key string) bool { return !slices.Contains(gitopsKeys, key) }

func (r *reader) readGitops(doc yamlnode.Field) {
	replicas := doc.Get("settings", "topics", "defaults", "replication").Entry()
	r.noteUnread("the ACLs of kafka-gitops are not judged",
		doc.Get("services"), doc.Get("users"), doc.Get("customServiceAcls"), doc.Get("customUserAcls"))
	topics := doc.Get("topics")
	if topics.Partial() != "" {
		r.noteTemplate(topics, "a template adds topics")
	}
	for _, f := range topics.Members() {
		settings := f.Get("configs")
		r.addTopic(format.Topic{
			Name: f.Key, File: f.Path(), Line: f.Line, Entries: settings.Entries(), Partial: settings.Partial(),
			Partitions: f.Get("partitions").Entry(), Replicas: cmp.Or(f.Get("replication").Entry(), replicas),
		})
	}
}
