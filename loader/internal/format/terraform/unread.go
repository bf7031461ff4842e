package terraform

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const checkThePlan = "; check the plan from terraform show -json"

var (
	// Each of these captures the type of a resource: in a module, in JSON syntax and in a plan.
	resourceBlock = regexp.MustCompile(lineStart + `resource[ \t]+"?([\w-]+)`)
	resourceKey   = regexp.MustCompile(`"(\w*(?:kafka|msk)\w*_\w+|\w+_kafka)"\s*:\s*[{\[]`)
	resourceType  = regexp.MustCompile(`"type"\s*:\s*"(\w*(?:kafka|msk)\w*)"`)

	moduleBlock = regexp.MustCompile(lineStart + `module[ \t]|"module"\s*:`)

	kafkaName = regexp.MustCompile(`(?i)kafka|(?:\b|_)msk(?:\b|_)`)
	// kafkaType matches the resource types that are named for Kafka. nonClusterType matches the ones among them that do
	// not configure a cluster.
	kafkaType      = regexp.MustCompile(`^(\w*kafka|aws_msk)(_|$)`)
	nonClusterType = regexp.MustCompile(
		`connect|schema|mirrormaker|replicator|policy|vpc|logging|endpoint|_(sink|source|pipe|trigger)`)

	kafkaChart    = regexp.MustCompile(`(?i)kafka|cp-helm-charts`)
	kafkaToolName = regexp.MustCompile(`(?i)\b(ui|exporter|connect|operator|schema|rest|proxy|manager|bridge|lag)\b`)
	kafkaManifest = regexp.MustCompile(`kafka\.strimzi\.io/|platform\.confluent\.io/`)
	// permissionType matches the resource types that may mention Kafka's settings and actions without setting any.
	permissionType = regexp.MustCompile(`_iam_|policy|security_group|firewall`)
)

// isKafkaType reports whether resources of a type configure a Kafka cluster, whether or not they are judged.
func isKafkaType(kind string) bool {
	return kafkaType.MatchString(kind) && !nonClusterType.MatchString(kind)
}

// hasSharedSettings reports whether resources of a type have settings that topics or clusters in other files may take.
func hasSharedSettings(kind string) bool {
	return kind == aivenService || kind == mskConfiguration || kind == confluentConfig
}

// hasKafkaType reports whether a module's file has a Kafka resource, whether or not it is judged.
func hasKafkaType(f source.File) bool {
	if isJSON(f.Path) {
		return !isVars(f.Path) && firstKafkaType(resourceKey, f.Text) >= 0
	}
	return firstKafkaType(resourceBlock, f.Text) >= 0
}

// firstKafkaType returns the offset of the first Kafka resource type that a pattern captures, or -1.
func firstKafkaType(pattern *regexp.Regexp, text []byte) int {
	if !bytes.Contains(text, []byte("kafka")) && !bytes.Contains(text, []byte("msk")) {
		return -1
	}
	for _, at := range pattern.FindAllSubmatchIndex(text, -1) {
		if isKafkaType(string(text[at[2]:at[3]])) {
			return at[2]
		}
	}
	return -1
}

// whyUnjudged says why a resource is unread. It returns "" if the resource has nothing to do with Kafka, or its type is
// read. chart is a helm_release's chart, and body is the resource's whole text.
func whyUnjudged(kind, chart string, body []byte) string {
	switch {
	case isKafkaType(kind) && evaluatedArguments[kind] == nil:
		return "Terraform's " + kind + " is not judged"
	case kind == "helm_release" && kafkaChart.MatchString(chart) && !kafkaToolName.MatchString(chart):
		return "a helm_release deploys Kafka; check the output of helm template"
	case strings.HasSuffix(kind, "_manifest") && kafkaManifest.Match(body):
		return "a manifest within Terraform is not judged; check it as a file of its own"
	}
	return ""
}

// noteUnreadFiles records everything in the modules that configures Kafka and was not judged.
func (r *reader) noteUnreadFiles() {
	files, replaced := map[string]source.File{}, map[string]bool{}
	for dir := range r.folders {
		for _, m := range r.reachable(r.givenModule(dir)) {
			for _, f := range m.sources {
				files[f.Path] = f
			}
			for _, f := range m.replaced {
				files[f.Path] = f
				replaced[f.Path] = true
			}
		}
	}
	used := map[string]bool{}
	for _, use := range r.result.Used {
		used[use.File] = true
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch f := files[name]; {
		case isVars(name):
			if !used[name] {
				r.noteUnreadVars(f)
			}
		case !replaced[name]:
			r.noteUnreadBlocks(f, used[name])
		case hasKafkaType(f):
			const reason = "OpenTofu reads the .tofu file of the same name in its place, and so does kafvet"
			r.noteUnread(place{name, 1}, reason, nil)
		}
	}
}

func (r *reader) noteUnread(at place, reason string, text []byte) {
	r.result.Unread = append(r.result.Unread, format.Unread{File: at.file, Line: at.line, Reason: reason, Text: text})
}

// noteUnreadBlocks records a file's unread blocks. used means that the file's module was evaluated.
func (r *reader) noteUnreadBlocks(f source.File, used bool) {
	mayMatter := used || kafkaName.Match(f.Text) || kafkaManifest.Match(f.Text) || moduleBlock.Match(f.Text)
	if !mayMatter {
		return
	}
	body, err := parseBody(f)
	if err != nil {
		if hasKafkaType(f) && !used {
			r.fail(err)
		}
		return
	}
	var otherResources []byte // the text of the other resources, padded to keep their line numbers
	unreadBefore := len(r.result.Unread)
	for _, b := range body.Blocks {
		text := b.Range().SliceBytes(f.Text)
		if reason := r.whyUnread(b, f.Text); reason != "" {
			r.noteUnread(placeOf(b.TypeRange), reason, r.withReferences(b, f))
		} else if isOtherResource(b) {
			padding := b.TypeRange.Start.Line - 1 - bytes.Count(otherResources, []byte("\n"))
			otherResources = append(append(otherResources, bytes.Repeat([]byte("\n"), max(0, padding))...), text...)
		}
	}
	if otherResources != nil && (used || len(r.result.Unread) > unreadBefore) {
		r.result.AddUnreadRest(f.Path, otherResources)
	}
}

// isOtherResource reports whether a block is a resource of a type that is not read, but may hold Kafka's settings.
func isOtherResource(b *hclsyntax.Block) bool {
	if b.Type != "resource" || len(b.Labels) != 2 {
		return false
	}
	return evaluatedArguments[b.Labels[0]] == nil && !permissionType.MatchString(b.Labels[0])
}

// whyUnread says why a block is unread, or returns "". file is the text of the block's file.
func (r *reader) whyUnread(b *hclsyntax.Block, file []byte) string {
	written := func(name string) string {
		if a := b.Body.Attributes[name]; a != nil {
			return string(a.Expr.Range().SliceBytes(file))
		}
		return ""
	}
	switch {
	case b.Type == "module" && (b.Body.Attributes["source"] == nil || publicModuleOf(b) != nil):
		// The block is an override, or calls a public module, which is judged.
	case b.Type == "module" && len(b.Labels) == 1 && localSourceOf(b) == "":
		// The source may hold a token, so only the name is shown.
		if isKafkaCall(b, file) {
			return "the remote module " + b.Labels[0] + " is not read" + checkThePlan
		}
	case localSourceOf(b) != "":
		if r.hasOnlyUnjudged(r.joinPath(path.Dir(b.TypeRange.Filename), localSourceOf(b))) {
			return "it calls a module whose Kafka resources are not judged"
		}
	case b.Type != "resource" || len(b.Labels) != 2:
	case b.Labels[0] == kafkaQuota:
		return r.unreadQuotas[placeOf(b.TypeRange)]
	case b.Labels[0] != mskConfiguration:
		return whyUnjudged(b.Labels[0], written("chart"), b.Range().SliceBytes(file))
	case !r.usedBlocks[placeOf(b.TypeRange)] && precedence(b.TypeRange.Filename) == 0:
		return "no cluster is known to use this " + mskConfiguration
	}
	return ""
}

// hasOnlyUnjudged reports whether the module in dir leads to Kafka resources, none of which is judged.
func (r *reader) hasOnlyUnjudged(dir string) bool {
	answer, isCached := r.onlyUnjudged[dir]
	if m := r.module(dir); !isCached && !r.leadsToKafka(m) {
		answer = slices.ContainsFunc(slices.Collect(maps.Values(r.reachable(m))), (*module).hasKafkaType)
	}
	r.onlyUnjudged[dir] = answer
	return answer
}

// hasKafkaType reports whether the module has a Kafka resource, whether or not it is judged.
func (m *module) hasKafkaType() bool {
	return slices.ContainsFunc(m.sources, hasKafkaType)
}
