package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
)

// controlSubjects says what the controls of the built-in rules are about.
var controlSubjects = map[string]string{
	"ISO27001:A.5.9":   "Inventory of information and other associated assets",
	"ISO27001:A.5.15":  "Access control",
	"ISO27001:A.5.17":  "Authentication information",
	"ISO27001:A.5.18":  "Access rights",
	"ISO27001:A.8.2":   "Privileged access rights",
	"ISO27001:A.8.3":   "Information access restriction",
	"ISO27001:A.8.5":   "Secure authentication",
	"ISO27001:A.8.6":   "Capacity management",
	"ISO27001:A.8.9":   "Configuration management",
	"ISO27001:A.8.10":  "Information deletion",
	"ISO27001:A.8.14":  "Redundancy",
	"ISO27001:A.8.15":  "Logging",
	"ISO27001:A.8.16":  "Monitoring activities",
	"ISO27001:A.8.24":  "Use of cryptography",
	"ISO27001:A.8.32":  "Change management",
	"PCI-DSS:4.2.1":    "Strong cryptography over public networks",
	"PCI-DSS:7.2.5":    "Least privilege for system accounts",
	"PCI-DSS:7.3.1":    "An access control system is in place",
	"PCI-DSS:7.3.3":    "Access is denied by default",
	"PCI-DSS:8.6.2":    "No passwords in config files",
	"PCI-DSS:10.2.1.4": "Invalid access attempts are logged",
	"SOC2:A1.1":        "Processing capacity",
	"SOC2:A1.2":        "Backup and recovery infrastructure",
	"SOC2:CC6.1":       "Logical access security",
	"SOC2:CC6.3":       "Roles and least privilege",
	"SOC2:CC6.7":       "Protection of data in transit",
	"SOC2:CC7.1":       "Detection of configuration changes",
	"SOC2:CC7.2":       "Monitoring for anomalies",
	"SOC2:CC8.1":       "Change management",
}

// htmlControl is a control with the rules that give evidence for it.
// It has no verdict, as those rules are only part of the evidence.
type htmlControl struct {
	ID, Subject string
	Rules       []htmlEvidence
}

// htmlEvidence is how a rule ended on the clusters.
type htmlEvidence struct {
	audit.Rule
	Outcomes []htmlOutcome
}

// htmlOutcome is the clusters on which a rule has one status.
type htmlOutcome struct {
	Status   ruleStatus
	Clusters []*htmlCluster
}

// TooManyToName reports whether the page counts the clusters instead of naming them.
// The limit is higher for a status that needs looking into.
func (o htmlOutcome) TooManyToName() bool {
	if o.Status == rulePassed || o.Status == ruleNotApplicable {
		return len(o.Clusters) > 3
	}
	return len(o.Clusters) > 12
}

func htmlControls(rules []audit.Rule, clusters []*htmlCluster) []htmlControl {
	rulesFor := map[string][]htmlEvidence{}
	for _, rule := range rules {
		evidence := htmlEvidence{Rule: rule}
		byStatus := indexBy(clusters, func(c *htmlCluster) string { return string(c.ruleStatuses[rule.ID]) })
		for _, s := range []ruleStatus{ruleFailed, ruleUnknown, ruleWaived, rulePassed, ruleNotApplicable} {
			if some := byStatus[string(s)]; some != nil {
				evidence.Outcomes = append(evidence.Outcomes, htmlOutcome{s, some})
			}
		}
		for _, id := range rule.Controls {
			rulesFor[id] = append(rulesFor[id], evidence)
		}
	}
	var controls []htmlControl
	for _, id := range slices.SortedFunc(maps.Keys(rulesFor), compareControls) {
		controls = append(controls, htmlControl{id, controlSubjects[id], rulesFor[id]})
	}
	return controls
}

var digitRuns = regexp.MustCompile(`\d+`)

// compareControls puts A.8.9 before A.8.14.
func compareControls(a, b string) int {
	pad := func(digits string) string { return strings.Repeat("0", max(0, 9-len(digits))) + digits }
	return strings.Compare(digitRuns.ReplaceAllStringFunc(a, pad)+" "+a, digitRuns.ReplaceAllStringFunc(b, pad)+" "+b)
}
