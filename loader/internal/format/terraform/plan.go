package terraform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/format"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// isPlan reports whether a file is a plan that has Kafka resources, or may deploy Kafka in another way.
func isPlan(data []byte) bool {
	has := func(word string) bool { return bytes.Contains(data, []byte(word)) }
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) || !has(`"format_version"`) {
		return false
	}
	if !has(`"resource_changes"`) && !has(`"planned_values"`) && !has(`"errored"`) {
		return false
	}
	return firstKafkaType(resourceType, data) >= 0 ||
		has(`"helm_release"`) && has("kafka") ||
		has(`_manifest"`) && kafkaManifest.Match(data)
}

func (r *reader) readPlan(f source.File) {
	data := f.Text
	if err := json.Unmarshal(data, &struct{}{}); err != nil {
		r.fail(textfile.JSONError(f.Path, data, err))
		return
	}
	plan := newDecoder(f.Path, data).node()
	config := newPlanConfig(plan.get("configuration"))
	d := declaration{name: strings.TrimSuffix(f.Path, path.Ext(f.Path)), isPlan: true, changed: map[string]bool{}}
	for _, rc := range plan.get("resource_changes").elements() {
		res := resource{kind: rc.get("type").known(), address: rc.get("address").known()}
		hasAction := func(action string) bool {
			actions := rc.get("change", "actions").elements()
			return slices.ContainsFunc(actions, func(n *node) bool { return n.known() == action })
		}
		if evaluatedArguments[res.kind] == nil || rc.get("mode").known() == "data" || rc.get("deposed") != nil {
			continue
		}
		res.owner = cmp.Or(rc.get("previous_address").known(), res.address)
		res.replaced = hasAction("delete") && hasAction("create")
		before, after := res, res
		after.node = resourceState(rc, "after")
		if !hasAction("forget") { // a forgotten resource stays in Kafka
			before.node = resourceState(rc, "before")
		}
		config.add(before, &d.before, &d.accessAndDeploymentsBefore)
		config.add(after, &d.resources, &d.accessAndDeployments)
		d.changed[res.owner] = d.changed[res.owner] || isWorthComparing(before, after)
	}
	linkConfigurations(d.resources)
	r.noteUnreadInPlan(f, plan)
	if !judgedChange.Match(data) {
		return
	}
	providers := slices.Collect(maps.Values(config.providers))
	for _, list := range [][]resource{d.before, d.resources, d.accessAndDeploymentsBefore, d.accessAndDeployments} {
		mergeProviders(list, providers)
	}
	parts := r.declare(d)
	if len(parts.Clusters) == 0 {
		parts.Clusters = []format.Cluster{{Ref: d.name, File: f.Path, Line: 1, Platform: cluster.Apache}}
	}
	r.result.Add(parts)
}

// resourceState returns a resource as it is "before" or "after" its change, or nil if it does not exist then.
func resourceState(resourceChange *node, when string) *node {
	n := resourceChange.get("change", when)
	if n == nil {
		return nil
	}
	afterApply := unknownCause{reason: "it is known only after apply"}
	sensitive := unknownCause{reason: "it is sensitive", sensitive: true}
	n = markUnknown(n, resourceChange.get("change", when+"_unknown"), n.place, afterApply)
	n = markUnknown(n, resourceChange.get("change", when+"_sensitive"), n.place, sensitive)
	if resourceChange.get("type").known() == aivenService {
		markZerosUnknown(n.get("kafka_user_config", "kafka").elements())
	}
	if address := resourceChange.get("address"); address != nil {
		n.place = address.place
	}
	return n
}

// markUnknown makes unknown each part of n that is true in flags. The two have the same shape.
func markUnknown(n, flags *node, at place, why unknownCause) *node {
	if n != nil {
		at = n.place
	}
	if flags.known() == "true" {
		return &node{place: at, unknownCause: why}
	}
	if n == nil || flags == nil {
		return n
	}
	for key, flag := range flags.fields {
		if n.fields != nil {
			n.fields[key] = markUnknown(n.fields[key], flag, at, why)
		}
	}
	for i := range min(len(n.list), len(flags.list)) {
		n.list[i] = markUnknown(n.list[i], flags.list[i], at, why)
	}
	return n
}

// markZerosUnknown makes the zeros in blocks unknown, because a provider may store 0 for a number that is not set.
func markZerosUnknown(blocks []*node) {
	for _, block := range blocks {
		if block == nil {
			continue
		}
		for _, field := range block.fields {
			if field.known() == "0" {
				field.reason = "a plan shows an unset number as 0"
			}
		}
	}
}

// linkConfigurations handles each cluster whose configuration has no ARN yet. If the cluster's module creates just one
// configuration, it links the two.
func linkConfigurations(resources []resource) {
	for _, c := range resources {
		info := c.get("configuration_info").elements()
		if c.kind != mskCluster || len(info) == 0 || info[0].get("arn").unknown() == "" {
			continue
		}
		module, _, _ := strings.Cut(c.address, mskCluster+".")
		candidates := filter(resources, func(r resource) bool {
			return strings.HasPrefix(r.address, module+mskConfiguration+".") && r.get("arn").known() == ""
		})
		if len(candidates) == 1 {
			info[0].get("arn").ref = candidates[0].address
		}
	}
}
