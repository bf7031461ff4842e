package report

import (
	"cmp"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/kafvet/kafvet/audit"
)

func sarifRule(rule audit.Rule) *sarif.ReportingDescriptor {
	text := func(s string) *sarif.MultiformatMessageString { return sarif.NewMultiformatMessageString().WithText(s) }
	short := func(s string) string {
		if runes := []rune(strings.Join(strings.Fields(s), " ")); len(runes) > maxSARIFDescription {
			return string(runes[:maxSARIFDescription-1]) + "…"
		}
		return strings.Join(strings.Fields(s), " ")
	}
	description := cmp.Or(rule.Description, rule.Title)
	help := nonEmpty(
		description,
		prefixed("Fix: ", strings.TrimSpace(rule.Fix)),
		prefixed("Evidence for: ", strings.Join(rule.Controls, ", ")),
	)
	descriptor := sarif.NewReportingDescriptor().WithID(rule.ID).WithName(rule.ID).
		WithShortDescription(text(short(rule.Title))).WithFullDescription(text(short(description))).
		WithHelp(text(strings.Join(help, "\n\n"))).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(sarifLevels[rule.Severity]))
	if tags := distinct(rule.Controls, func(control string) string { return control }); len(tags) > 0 {
		descriptor.WithProperties(sarif.NewPropertyBag().WithTags(tags[:min(len(tags), maxSARIFTags)]))
	}
	return descriptor
}
