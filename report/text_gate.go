package report

import (
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/quote"
)

var verdictStyles = map[audit.Verdict]style{
	audit.Safe: green, audit.Unsure: magenta, audit.Wait: yellow, audit.Never: red,
}

// verdict ends the gate's report.
func (p *textPage) verdict(result *audit.Result) {
	for _, note := range result.Notes {
		p.line(p.paint(faint, "note: "+note))
	}
	p.line(p.paint(verdictStyles[result.Verdict], string(result.Verdict)), ": ", p.paint(plain, describeVerdict(result)))
}

// describeVerdict puts the gate's verdict in words.
func describeVerdict(result *audit.Result) string {
	nodes := "node " + quote.List(result.Stop, ", ")
	if len(result.Stop) > 1 {
		nodes = strings.Replace(nodes, "node", "nodes", 1)
	}
	verb := "stop"
	if result.Retire {
		verb = "be retired"
	}
	answers := map[audit.Verdict]string{
		audit.Safe:   nodes + " may " + verb + " now",
		audit.Unsure: "kafvet cannot tell whether " + nodes + " may " + verb,
		audit.Wait:   nodes + " may not " + verb + " yet",
		audit.Never:  nodes + " may not " + verb + ", and waiting will not change that",
	}
	if len(result.Stop) == 0 {
		answers = map[audit.Verdict]string{
			audit.Safe: "the cluster has recovered", audit.Unsure: "kafvet cannot tell whether the cluster has recovered",
			audit.Wait: "the cluster has not recovered yet", audit.Never: "the cluster will not recover by itself",
		}
	}
	return answers[result.Verdict]
}
