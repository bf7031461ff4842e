package kubernetes

import (
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// The reasons for which a resource is unread.
const (
	checkRendered = "; check the rendered output"

	unreadPatch      = "a Kustomize patch is not applied; check the output of kustomize build"
	unreadPool       = "the Kafka resource of this KafkaNodePool is not among the files"
	unreadController = "no Kafka resource among the files is known to use this KRaftController"
	unreadScript     = "a script may change a broker's config; check the running cluster with -b"
	unreadACL        = "kafvet does not judge the acl of a NAIS Topic"
	unreadValues     = "the topics that the chart provisions are not all literal" + checkRendered
	unreadValuesText = "these values for Bitnami's chart are not one mapping of plain YAML" + checkRendered
	unreadLayer      = "the release has later values that are not among the files, and may override these" + checkRendered
	unreadOverlay    = "these values may override other values for Bitnami's chart; check the output of helm template"
	unreadPostRender = "a post-renderer may change what the chart deploys; check the running cluster with -b"
	unreadNotYAML    = "the template is not YAML until it is rendered" + checkRendered
	unreadChoice     = "a template chooses between resources" + checkRendered
	unreadLoop       = "a template makes topics in a loop" + checkRendered
	unreadUserLoop   = "a template makes users in a loop" + checkRendered
	unreadGenerated  = "a template prints a whole document" + checkRendered
	unreadOverride   = "a template may replace the settings above it" + checkRendered
)

// addProblems adds the file's errors to a result, along with the parts of the file that were not read as resources.
func (m *manifest) addProblems(result *format.Result) {
	result.Errors = append(result.Errors, m.syntaxErrors...)
	if !m.isPatch {
		result.Errors = append(result.Errors, m.resourceErrors...)
	} else if len(m.resourceErrors) > 0 { // a patch that has a target needs no apiVersion or name
		result.Unread = append(result.Unread, format.Unread{File: m.Path, Line: m.firstDoc.Line, Reason: unreadPatch})
	}
	note := func(fields []yamlnode.Field, reason string) {
		for _, f := range fields {
			result.Unread = append(result.Unread, format.Unread{File: m.Path, Line: f.Line, Reason: reason})
		}
	}
	note(m.topLevelOnly, unreadNotYAML)
	note(m.multiKind, unreadChoice)
	if m.generatedDoc != nil {
		result.Unread = append(result.Unread, format.Unread{
			File: m.Path, Line: m.generatedDoc.Line, Reason: unreadGenerated, Text: m.generatedDoc.Excerpt(m.leftover...),
		})
	}
	if len(m.leftover) > 0 {
		result.AddUnreadRest(m.Path, m.firstDoc.Excerpt(m.leftover...))
	}
}

// addUsage records in a result which clusters used the resource, and why it was not read in full, if it was not.
func (r *resource) addUsage(result *format.Result, owners []*resource) {
	for _, kafka := range owners {
		result.Used = append(result.Used, format.Use{File: r.Path(), For: kafka.Path()})
	}
	if r.topic != nil {
		result.Unread = append(result.Unread, r.topic.unread...)
	} else {
		result.Unread = append(result.Unread, r.whyUnread(owners != nil)...)
	}
}

// whyUnread says why the resource is not read in full, if it is not.
func (r *resource) whyUnread(hasOwner bool) []format.Unread {
	because := func(reason string, line int, text []byte) []format.Unread {
		return []format.Unread{{File: r.Path(), Line: line, Reason: reason, Text: text}}
	}
	switch {
	case r.isPatch:
		return because(unreadPatch, r.Line, r.Excerpt(r.spans...))
	case r.kind == strimziPool && !hasOwner:
		return because(unreadPool, r.Line, r.Excerpt(r.spans...))
	case r.kind == confluentController && !hasOwner:
		return because(unreadController, r.Line, r.Excerpt(r.spans...))
	case r.isTopic() && r.InLoop():
		return because(unreadLoop, r.Line, nil) // the list that it loops over may be anywhere in the file
	case r.kind == strimziUser && r.InLoop():
		return because(unreadUserLoop, r.Line, nil)
	case r.config().OverriddenAt() > 0:
		return because(unreadOverride, r.config().OverriddenAt(), r.Excerpt(r.spans...))
	case r.kind == naisTopic && r.specField("acl").Items() != nil:
		acl := r.specField("acl")
		return because(unreadACL, acl.Line, r.Lines(r.Spans(acl.Node)...))
	}
	return nil
}
