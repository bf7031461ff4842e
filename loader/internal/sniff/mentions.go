package sniff

import (
	"regexp"
	"slices"
	"strings"
)

// This file recognises text that talks about Kafka's config without being config.

var (
	documentExtensions = strings.Fields(`.adoc .asciidoc .diff .htm .html .ipynb .markdown .md .mdx .org .pdf .rst .rtf
		.tex .txt .txtar`)
	diagramExtensions = strings.Fields(`.d2 .dot .drawio .excalidraw .gexf .gliffy .graphml .gv .mermaid .mmd .plantuml
		.puml .svg`)
	codeExtensions = strings.Fields(`.c .cc .cjs .clj .cljs .cpp .cs .css .cxx .dart .erl .ex .exs .feature .fs .go .gradle
		.groovy .h .hpp .hrl .hs .java .jl .js .jsx .kt .kts .lua .map .mjs .ml .php .pl .pm .proto .py .pyi .r .rb .rego .rs
		.sbt .scala .sql .svelte .swift .ts .tsx .vb .vue .zig`)
	outputExtensions = strings.Fields(".jsonl .lock .ndjson .prom .sarif .snap .sum .tfstate")

	documentNames = regexp.MustCompile(`^(authors|changelog|changes|codeowners|contributing|copying|history|licen[cs]e|` +
		`news|notes|notice|readme|release.notes|todo)([-_.]|$)`)
	outputNames = regexp.MustCompile(`\.log($|[-._]\d)|\.tfstate\.|[-.]lock\.(json|ya?ml|hcl)$|kafvet\.ya?ml$`)
)

// isDocumentOrCode reports whether a file's name marks it as documentation, source code or a program's output.
func (n fileName) isDocumentOrCode() bool {
	switch {
	case n.isCode(), oneOf(n.ext, documentExtensions...), oneOf(n.ext, diagramExtensions...),
		oneOf(n.ext, outputExtensions...):
		return true
	case n.base == "meta.properties": // Kafka writes it
		return true
	case n.ext == "" || n.stem() == "readme":
		return documentNames.MatchString(n.base)
	}
	return containsAny(n.base, "log", "lock", "tfstate", "kafvet") && outputNames.MatchString(n.base)
}

// IsSourceCode reports whether a file's name is that of a program's source. Shell scripts are not counted.
func IsSourceCode(path string) bool { return newFileName(path).isCode() }

func (n fileName) isCode() bool { return slices.Contains(codeExtensions, n.ext) && !n.isJenkinsfile() }

func (n fileName) isJenkinsfile() bool { return strings.Contains(n.base, "jenkinsfile") }

var (
	otherLanguage = regexp.MustCompile(`\A#!.*\b(python|ruby|node|perl|php|groovy|deno)`)
	logLine       = lazyRegexp(`^.{0,60}\d\d:\d\d:\d\d.{0,40}\b(INFO|WARN|ERROR|DEBUG)\b`)
	// outputStarts are line prefixes from a diff, from the settings that Kafka logs, and from kafvet's
	// own non-JSON reports.
	outputStarts = []string{
		"@@ -", "KafkaConfig values:",
		"error  ", "warning  ", "info  ", "unknown  ", "unread  ", "  assumed: ",
		"::error title=", "::warning title=", "::notice title=",
		"# HELP kafvet_", "<!-- kafvet -->", "<testsuites ", "<!DOCTYPE html",
	}
)

// isOutputOrCode reports whether the start of a text shows that it is a program, or a program's output.
func isOutputOrCode(text []byte) bool {
	head := string(text[:min(len(text), 1024)])
	if strings.HasPrefix(head, "#!") {
		return otherLanguage.MatchString(head)
	}
	for line := range strings.Lines(head) {
		if slices.ContainsFunc(outputStarts, func(start string) bool { return strings.HasPrefix(line, start) }) {
			return true
		}
		mayBeQuoted := containsAny(line, "#", ": \"") // a config may quote a log in a comment or a value
		if !mayBeQuoted && containsAny(line, "INFO", "WARN", "ERROR", "DEBUG") && logLine().MatchString(line) {
			return true
		}
	}
	return false
}

var (
	// mentionKeys hold prose, queries, or references to other resources.
	mentionKeys = strings.Fields(`annotations description Description documentation expr fail_msg labels managedFields
		matchLabels msg openAPIV3Schema ownerReferences summary`)
	// mentionKinds define, watch or police Kafka's resources.
	mentionKinds = strings.Fields(`ClusterPolicy ClusterServiceVersion CompositeResourceDefinition ConstraintTemplate
		CustomResourceDefinition GrafanaDashboard PrometheusRule ValidatingAdmissionPolicy`)
	// mentionMarks are pairs of keys that identify the mapping that has both.
	mentionMarks = [][]string{
		{"panels", "title"}, {"panels", "schemaVersion"}, // a dashboard
		{"openapi", "info"}, {"swagger", "info"}, {"asyncapi", "info"}, // descriptions of APIs
		{"terraform_version", "lineage"}, {"terraform_version", "values"}, // Terraform's state
		{"entries", "generated"},                                             // a Helm repository's index
		{"schema_version", "kafvet_version"}, {"schema_version", "baseline"}, // kafvet's JSON report, and a baseline
		{"check_name", "fingerprint"}, {"tool", "results"}, // GitLab's report, and SARIF
	}
)

// isMention reports whether an entry, with everything below it, can only be talking about Kafka's config.
func isMention(e *entry) bool {
	switch {
	case slices.Contains(mentionKeys, e.key):
		return !isTopicsKey(e.parentKey()) // a topic may have any name
	case e.key == "rules" || e.key == "waivers": // of alerts, linters, RBAC, the JMX exporter and kafvet
		return e.parentKey() == "" || e.parentKey() == "groups"
	case e.key == "defaults": // in kafvet's config
		return e.parentKey() == "clusters" && e.parent.key == ""
	case len(e.children) == 0:
		return false
	case slices.Contains(mentionKinds, e.get("kind").text()):
		return true
	case strings.Contains(e.get("$schema").text(), "json-schema.org"):
		return true
	}
	return slices.ContainsFunc(mentionMarks, func(keys []string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !e.has(key) })
	})
}

// dropMentions blanks the mentions in a text, and returns the other entries.
func dropMentions(name fileName, entries []*entry, text []byte) []*entry {
	if name.isScript() { // there, such keys are variables and targets
		return entries
	}
	var dropped *entry
	return slices.DeleteFunc(entries, func(e *entry) bool {
		if dropped != nil && e.start < dropped.end {
			return true
		}
		if !isMention(e) {
			return false
		}
		dropped = e
		blank(text[e.start:e.end])
		return true
	})
}
