package terraform

import (
	"slices"

	"github.com/kafvet/kafvet/loader/internal/source"
)

// noteUnreadInPlan records the resources that a plan leaves out, and the ones that it has but kafvet does not judge.
// The plan's applyable field is no help, because it is also false for a plan with no changes.
func (r *reader) noteUnreadInPlan(f source.File, plan *node) {
	unreadBefore := len(r.result.Unread)
	for _, rc := range plan.get("resource_changes").elements() {
		if rc.get("mode").known() == "data" || rc.get("type") == nil {
			continue
		}
		kind := rc.get("type").known()
		if evaluatedArguments[kind] != nil {
			continue
		}
		text := rc.get("change").flatten(nil)
		reason := whyUnjudged(kind, rc.get("change", "after", "chart").known(), text)
		if reason != "" {
			r.noteUnread(rc.get("type").place, reason, text)
		}
	}
	if firstKafkaType(resourceType, f.Text) < 0 && len(r.result.Unread) == unreadBefore {
		return
	}
	deferred := plan.get("deferred_changes").elements()
	defersKafka := slices.ContainsFunc(deferred, func(d *node) bool {
		return isKafkaType(d.get("resource_change", "type").known())
	})
	switch errored, complete := plan.get("errored"), plan.get("complete"); {
	case errored.known() == "true":
		r.fail(errored.errorf("the plan failed, and so leaves resources out; " +
			"mend what terraform plan reports, and plan again"))
	case defersKafka:
		const reason = "the plan defers changes to Kafka's resources; check the next plan too"
		r.noteUnread(plan.get("deferred_changes").place, reason, nil)
	case complete.known() == "false" && deferred == nil:
		r.noteUnread(complete.place, "the plan is not complete, as with -target; check a plan of the whole module", nil)
	}
}
