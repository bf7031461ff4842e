package report

import (
	"fmt"
	"strings"

	"github.com/kafvet/kafvet/audit"
)

var upgradeStyles = map[string]style{"blocked": red, "unknown": magenta, "ready": green}

func (p *textPage) migration(m *audit.Migration) {
	if m == nil {
		return
	}
	p.startBlock()
	p.line(p.paint(blue, "migration"), "  ", p.paint(plain, "from ZooKeeper to KRaft, phase: "), p.paint(bold, m.Phase))
	p.paragraph(plain, m.Summary)
	p.paragraph(plain, "next: "+m.NextStep)
}

// upgrade writes the plan. It does not wrap commands, so that they can be pasted.
func (p *textPage) upgrade(plan *audit.UpgradePlan) {
	if plan == nil {
		return
	}
	releases := strings.Join(nonEmpty(prefixed("from ", plan.From), "to "+plan.To), " ")
	p.startBlock()
	p.line(p.paint(blue, "upgrade"), "  ", p.paint(plain, releases+": "), p.paint(upgradeStyles[plan.Status], plan.Status))
	for i, step := range plan.Steps {
		p.paragraph(plain, fmt.Sprintf("%d. %s", i+1, step.Text))
		if step.Command != "" {
			p.line(indent, "   ", p.paint(plain, step.Command))
		}
	}
}

// markdownPlans returns a cluster's migration and upgrade as text shows them, or nil if it has neither.
func markdownPlans(c *clusterResult) []string {
	p := &textPage{}
	p.migration(c.Migration)
	p.upgrade(c.Upgrade)
	if p.text.Len() == 0 {
		return nil
	}
	return []string{fenced(strings.TrimSpace(p.text.String()))}
}
