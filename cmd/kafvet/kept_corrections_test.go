package main

import (
	"path/filepath"
	"slices"
	"strings"
)

// correction is a result that is wrong in a kept report, and that today's kafvet changes on purpose.
type correction struct {
	report, cluster, rule string
	// status is how the rule ends today.
	status string
	// group, if set, is a consumer group whose member never committed, and which is now unknown.
	group string
	// key, if set, is the key of a finding that the rule used to miss.
	key string
}

var corrections = []correction{
	{
		report: "inputs.report.json", cluster: "files", rule: "replication-exceeds-brokers",
		status: "fail", key: transactionRFKey,
	},
	{report: "1-second/inputs.report.json", cluster: "files", rule: "tls-weak", status: "not-applicable"}, // no TLS
	{report: "1-second/inputs.report.json", cluster: "saved", rule: "consumer-lag", status: "unknown", group: "search"},
	{report: "1-second/live.report.json", cluster: "kfake", rule: "consumer-lag", status: "unknown", group: "stuck"},
	{report: "1-second/live.report.json", cluster: "kfake", rule: "consumer-stalled", status: "unknown", group: "stuck"},
}

const transactionRFKey = "transaction.state.log.replication.factor"

// applyCorrections corrects the statuses in an old report. It also removes from today's report the findings and
// unknowns that cause the new statuses, so that the two can be compared.
func applyCorrections(path string, old, today object) {
	for _, c := range corrections {
		if !strings.HasSuffix(filepath.ToSlash(path), c.report) {
			continue
		}
		for _, rule := range membersWith(old["rules"], "id", c.rule) {
			if rule["cluster"] == c.cluster {
				rule["status"] = c.status
			}
		}
		for _, group := range membersWith(membersWith(old["clusters"], "name", c.cluster)[0]["groups"], "name", c.group) {
			if group["status"] == "ok" {
				group["status"] = "unknown"
			}
		}
		today["findings"] = slices.DeleteFunc(today["findings"].([]any), func(member any) bool {
			return member.(object)["rule"] == c.rule && c.key != "" && member.(object)["key"] == c.key
		})
		today["unknown"] = slices.DeleteFunc(today["unknown"].([]any), func(member any) bool {
			u := member.(object)
			return u["rule"] == c.rule && u["resource"].(object)["name"] == c.group &&
				strings.HasSuffix(u["reason"].(string), "has never committed there")
		})
	}
}

// membersWith returns the members of a JSON list that have some value in a field.
func membersWith(list any, field, value string) (found []object) {
	members, _ := list.([]any)
	for _, member := range members {
		if member.(object)[field] == value {
			found = append(found, member.(object))
		}
	}
	return found
}
