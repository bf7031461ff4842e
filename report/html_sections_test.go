package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/sections"
)

func TestHTMLSaysWhatWasReadInWords(t *testing.T) {
	result := fleet()
	result.Clusters[0].Observed = []cluster.Section{cluster.BrokerCount, cluster.LogDirs}
	const want = "<dt>What was read</dt><dd>the number of brokers, the state of data folders</dd>"
	if !strings.Contains(render(t, "html", result, options), want) {
		t.Errorf("the page lacks %s", want)
	}

	neverObserved := []cluster.Section{
		sections.Brokers, sections.Producers, sections.Consumers, sections.Versions, sections.Waivers,
		sections.Previous, sections.Gate, sections.Stop, sections.Recovery,
	}
	for _, section := range sections.Names() {
		if sections.Of(section).Title == "" && !slices.Contains(neverObserved, section) {
			t.Errorf("the section %s has no title", section)
		}
	}
}
