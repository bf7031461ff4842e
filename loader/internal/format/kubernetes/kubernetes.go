// Package kubernetes reads manifests: the custom resources of Kafka's operators, as they are applied or as templates,
// the workloads and ConfigMaps of brokers that no operator runs, and the releases of Bitnami's chart.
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

// Claims reports whether a file has a resource of a kind that is read, or one that was plainly meant as such.
func (Format) Claims(file source.File) bool {
	return hasOperatorResource(file) || (mayHavePlainKafka(file.Text, file.IsRendered()) || mayBeValues(file)) &&
		yamlnode.Plausible(file.Path, file.Text) && readManifest(file).hasPlainKafka()
}

func hasOperatorResource(file source.File) bool {
	text := file.Text
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if !slices.ContainsFunc([]string{"afka", "AFKA", "onfluent", "KRaft", "redpanda"}, has) || !yamlnode.Plausible(file.Path, text) {
		return false
	}
	hasGroup := slices.ContainsFunc(groups, has)
	isRead := func(top map[string]string) bool { return kindOf(top["apiVersion"], top["kind"]) != other }
	if hasGroup && slices.ContainsFunc(yamlnode.Outline(text), isRead) {
		return true
	}
	if !hasGroup && !kindField.Match(text) {
		return false
	}
	// Only a parse tells a resource from a mention of one, as in a CRD or an owner reference.
	m := readManifest(file)
	return len(m.resources)+len(m.broken)+len(m.misses)+len(m.doubled) > 0
}

// Read returns the clusters, each with its pools, the topics, the users' ACLs and the Connect workers.
func (Format) Read(files []source.File, tree format.Tree) format.Result {
	var result format.Result
	var all, brokenPools []*resource
	patches := newKustomizations(tree, files)
	var manifests []*manifest
	for _, file := range files {
		manifests = append(manifests, (&manifest{File: file, isPatch: patches.isPatch(file.Path)}).read())
	}
	for _, m := range readPlain(manifests, tree, patches, &result) {
		for _, r := range m.resources {
			m.others = append(m.others, r.spans...)
		}
		m.account(&result)
	}
	for _, m := range manifests {
		m.account(&result)
		all, brokenPools = append(all, m.resources...), append(brokenPools, m.brokenPools()...)
	}
	markPatches(all)
	index := newIndex(all)
	pools := index.pools(all, brokenPools)
	// owners holds the clusters of each pool and KRaftController.
	owners := map[*resource][]*resource{}
	for _, r := range all {
		switch r.kind {
		case strimziKafka:
			// A patch of anything but settings leaves nothing to judge.
			if !r.patch || r.Get("spec", "kafka", "config").Exists() {
				result.Clusters = append(result.Clusters, strimziCluster(r, distinct(pools[r])))
			}
			for _, pool := range pools[r] {
				owners[pool] = append(owners[pool], r)
			}
		case confluentKafka:
			if r.patch && !r.Get("spec", "configOverrides", "server").Exists() {
				continue
			}
			controllers := index.controllers(r)
			result.Clusters = append(result.Clusters, confluentCluster(r, controllers))
			for _, controller := range controllers {
				owners[controller] = append(owners[controller], r)
			}
		case strimziUser:
			access, _ := readUser(r) // validate has turned away any that has an error
			access.Ref = index.ref(r, strimziKafka, r.namespace, r.Get("metadata", "labels", clusterLabel).Literal())
			result.Access = append(result.Access, access)
		case strimziConnect:
			if !r.patch {
				result.Clients = append(result.Clients, readConnect(r, index, tree))
			}
		default:
			if r.topic != nil {
				result.Topics = append(result.Topics, r.topicInCluster(index))
			}
		}
	}
	for _, r := range all {
		r.account(&result, owners[r])
	}
	return result
}
