// Package sniff detects Kafka configuration in the files that no format reads. Such a file names a Kafka resource type,
// assigns broker or topic keys, or calls Kafka's tools to change something.
//
// To recognise another kind of file, add a row to [signs], or to the list of tools or resource types. Then add a hit
// and a near miss to an archive in testdata. The signs are tried only on a file that has one of the [hints] or a
// dotted Kafka key.
package sniff

import (
	"bytes"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
)

// Evidence shows that a text configures Kafka.
type Evidence struct {
	Line int
	// Reason says what the text is and, if possible, how to get it checked. It quotes nothing from the text except a
	// resource type or a tool's name.
	Reason string
}

// A sign is one way in which a file shows that it configures Kafka.
type sign struct {
	find finder
	// reason has %s where the match's name goes.
	reason string
}

// A finder returns the first place where a file has a sign.
type finder func(*file) (match, bool)

// match is where a sign was found.
type match struct {
	offset int
	// name is a resource type or a tool, for the signs that have one.
	name string
}

const (
	checkHelm      = "; check the output of helm template"
	checkKustomize = "; check the output of kustomize build"
	checkOpenShift = "; check the output of oc process"
	checkRendered  = "; check the rendered file"
	checkCluster   = "; check the running cluster with -b"
)

// signs are tried in order, so the most specific come first.
var signs = []sign{
	{anyEntry(isKustomizeTarget), "it patches a Kafka resource" + checkKustomize},
	{anyEntry(isPatchPath), "it patches a Kafka resource" + checkKustomize},
	{onlyIn(isHelmTemplate, judgedResource), "it is a Helm template of Kafka resources" + checkHelm},
	{onlyIn(isOpenShiftTemplate, judgedResource), "it is an OpenShift Template of Kafka resources" + checkOpenShift},
	{judgedResource, "it holds a %s resource that is not a plain manifest; check the manifest that it yields"},
	{unjudgedResource, "kafvet does not judge %s resources"},
	{cloudResource, "kafvet does not judge %s resources"},
	{anyEntry(isKafkaModule), "it uses a Kafka module that kafvet does not follow; " +
		"check the plan, from terraform show -json"},
	{anyEntry(deploysChart), "it deploys a Helm chart of Kafka" + checkHelm},
	{puppetClass, "it configures Kafka through Puppet; check the server.properties that Puppet writes"},
	{anyEntry(isAnsibleSetting), "it configures Kafka through Ansible" + checkCluster},
	{ansibleByPath, "it configures Kafka through Ansible" + checkCluster},
	{toolCall, "it calls %s to set up or change Kafka" + checkCluster},
	{propertiesEdit, "it edits a broker's properties; check the file that results"},
	{propertiesTemplate, "it is a template of a broker's properties" + checkRendered},
	{anyEntry(isChartValue), "it has values for a Helm chart of Kafka" + checkHelm},
	{brokerImage, "it runs a Kafka broker" + checkCluster},
	{anyEntry(isReassignment), "it assigns partitions to brokers" + checkCluster},
	{onlyIn(isValuesFile, anyEntry(setsPartitionsOrReplicas)), "it lists topics as Helm values" + checkHelm},
	{anyEntry(setsPartitionsOrReplicas), "it lists topics in a form that kafvet does not read" + checkCluster},
	{topicTable, "it lists topics in a form that kafvet does not read" + checkCluster},
	{onlyIn(isValuesFile, assignedKey), "it sets broker or topic keys as Helm values" + checkHelm},
	{onlyIn(isHelmTemplate, assignedKey), "it is a Helm template that sets broker or topic keys" + checkCluster},
	{assignedKey, "it sets broker or topic keys in a form that kafvet does not read" + checkCluster},
	{anyEntry(isKafkaSection), "it has the settings of a Kafka deployment" + checkCluster},
}

// hints are words that few files contain. A file with no hint in its text or its name, and no dotted key, is skipped
// after only a few substring searches.
var hints = strings.Fields(`kafka msk kraft redpanda confluent topic partition broker insync in_sync in-sync unclean
	minisr min_isr advertised cleanable quorum rpk transaction everyone protocol_map protocolmap plaintext:// ssl://`)

// Find returns the evidence in a file's text, and false if there is none.
func Find(path string, text []byte) (Evidence, bool) {
	name := newFileName(path)
	if textfile.IsBinary(text) || name.isDocumentOrCode() {
		return Evidence{}, false
	}
	if lower := lowerASCII(text); !containsAny(lower, hints...) && !name.hasHint() && !hasDottedKey(lower) {
		return Evidence{}, false
	}
	if isOutputOrCode(text) {
		return Evidence{}, false
	}
	f := newFile(name, text)
	for _, s := range signs {
		if m, ok := s.find(f); ok {
			line := 1 + bytes.Count(text[:m.offset], []byte("\n"))
			return Evidence{Line: line, Reason: strings.Replace(s.reason, "%s", m.name, 1)}, true
		}
	}
	return Evidence{}, false
}

// anyEntry returns a finder for the first entry of the outline that passes a test.
func anyEntry(test func(*file, *entry) bool) finder {
	return func(f *file) (match, bool) {
		for _, e := range f.entries {
			if test(f, e) {
				return match{offset: e.start}, true
			}
		}
		return match{}, false
	}
}

// onlyIn restricts a finder to the files that pass a test.
func onlyIn(test func(*file) bool, find finder) finder {
	return func(f *file) (match, bool) {
		if !test(f) {
			return match{}, false
		}
		return find(f)
	}
}
