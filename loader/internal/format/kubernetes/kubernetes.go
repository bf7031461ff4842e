// Package kubernetes reads manifests. It knows two groups of resources:
//
//   - The custom resources of Kafka's operators, either as they are applied or as templates.
//   - Generic resources, which concern Kafka only because of their content: the workloads and ConfigMaps of brokers
//     that no operator runs, and the releases of Bitnami's chart.
package kubernetes

import (
	"bytes"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// Format reads clusters, node pools, topics, users and Connect workers.
type Format struct{}

// Name returns "kubernetes".
func (Format) Name() string { return "kubernetes" }

// Claims reports whether a file has a supported resource, or a document that was clearly meant as one.
func (Format) Claims(file source.File) bool {
	if hasOperatorResource(file) {
		return true
	}
	isWorthParsing := mayHaveGenericKafka(file.Text, file.IsRendered()) || mayBeValues(file)
	return isWorthParsing && yamlnode.LooksLikeYAML(file.Path, file.Text) && readManifest(file).hasGenericKafka()
}

func hasOperatorResource(file source.File) bool {
	text := file.Text
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	hasHint := slices.ContainsFunc([]string{"afka", "AFKA", "onfluent", "KRaft", "redpanda"}, has)
	if !hasHint || !yamlnode.LooksLikeYAML(file.Path, text) {
		return false
	}
	hasGroup := slices.ContainsFunc(groupSuffixes, has)
	isRead := func(top map[string]string) bool { return kindOf(top["apiVersion"], top["kind"]) != otherKind }
	if hasGroup && slices.ContainsFunc(yamlnode.Outline(text), isRead) {
		return true
	}
	if !hasGroup && !kindField.Match(text) {
		return false
	}
	// Only parsing can tell a resource from a mention of one, as in a CRD or an owner reference.
	m := readManifest(file)
	return len(m.resources)+len(m.broken)+len(m.resourceErrors)+len(m.multiKind) > 0
}

// Read returns the clusters with their pools, and also the topics, the users' ACLs and the Connect workers.
func (Format) Read(files []source.File, tree format.Tree) format.Result {
	var result format.Result
	var all, brokenPools []*resource
	patches := newKustomizations(tree, files)
	var manifests []*manifest
	for _, file := range files {
		manifests = append(manifests, (&manifest{File: file, isPatch: patches.isPatch(file.Path)}).read())
	}
	for _, m := range readGeneric(manifests, tree, patches, &result) {
		for _, r := range m.resources {
			m.leftover = append(m.leftover, r.spans...)
		}
		m.addProblems(&result)
	}
	for _, m := range manifests {
		m.addProblems(&result)
		all = append(all, m.resources...)
		brokenPools = append(brokenPools, m.brokenPools()...)
	}
	markPatches(all)
	index := newIndex(all)
	pools := index.pools(all, brokenPools)
	// owners holds the clusters of each pool and KRaftController.
	owners := map[*resource][]*resource{}
	for _, r := range all {
		switch r.kind {
		case strimziKafka:
			// A patch that changes no settings leaves nothing to judge.
			if !r.isPatch || r.Get("spec", "kafka", "config").Exists() {
				result.Clusters = append(result.Clusters, strimziCluster(r, distinct(pools[r])))
			}
			for _, pool := range pools[r] {
				owners[pool] = append(owners[pool], r)
			}
		case confluentKafka:
			if r.isPatch && !r.Get("spec", "configOverrides", "server").Exists() {
				continue
			}
			controllers := index.controllers(r)
			result.Clusters = append(result.Clusters, confluentCluster(r, controllers))
			for _, controller := range controllers {
				owners[controller] = append(owners[controller], r)
			}
		case strimziUser:
			access, _ := readUser(r) // validate has already rejected any user with an error
			access.Ref = index.clusterRef(r, strimziKafka, r.namespace, r.strimziClusterName())
			result.Access = append(result.Access, access)
		case strimziConnect:
			if !r.isPatch {
				result.Clients = append(result.Clients, readConnect(r, index, tree))
			}
		default:
			if r.topic != nil {
				result.Topics = append(result.Topics, r.topicInCluster(index))
			}
		}
	}
	for _, r := range all {
		r.addUsage(&result, owners[r])
	}
	return result
}
