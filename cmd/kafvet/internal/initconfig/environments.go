package initconfig

import (
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/cluster"
)

var (
	// Test and staging are left out, because such clusters are often meant to match production.
	developmentName = regexp.MustCompile(
		`(?i)(^|[^a-z])(dev|devel|develop|development|local|laptop|sandbox|minikube|kind|k3d)($|[^a-z])`,
	)
	productionName = regexp.MustCompile(`(?i)prod|prd|live`)
)

// isDevelopment reports whether the name of a cluster's environment marks it as a development cluster.
func isDevelopment(doc *cluster.Document) bool {
	return developmentName.MatchString(doc.Environment) && !productionName.MatchString(doc.Environment)
}

// environmentEntries returns an entry for each rendered cluster that is the only one in its environment.
func environmentEntries(docs []*cluster.Document) map[string]entry {
	entries := map[string]entry{}
	for _, doc := range docs {
		inEnvironment, hasOtherValues := 0, false
		for _, other := range docs {
			if slices.Equal(other.RenderedFrom, doc.RenderedFrom) && slices.Equal(other.Values, doc.Values) {
				inEnvironment++
			} else if slices.Equal(other.RenderedFrom, doc.RenderedFrom) {
				hasOtherValues = true
			}
		}
		if doc.RenderedFrom == nil || inEnvironment > 1 {
			continue
		}
		e := entry{paths: doc.RenderedFrom, values: doc.Values}
		// Once values are listed, only those are rendered. So a chart's defaults must be listed too.
		defaults := path.Join(doc.RenderedFrom[0], "values.yaml")
		if _, err := os.Stat(defaults); err == nil && e.values == nil && hasOtherValues {
			e.values = []string{defaults}
		}
		entries[doc.Name] = e
	}
	return entries
}
