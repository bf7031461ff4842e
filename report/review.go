package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
)

// splitUntouched drops and counts the clusters about which a review has nothing to say.
func splitUntouched(clusters []*clusterResult) (touched []*clusterResult, untouched int) {
	touched = slices.DeleteFunc(slices.Clone(clusters), func(c *clusterResult) bool {
		return c.Untouched && len(c.findings)+len(c.unknown)+len(c.Errors) == 0
	})
	return touched, len(clusters) - len(touched)
}

// untouchedLine counts the clusters that a review leaves out, or returns "".
func untouchedLine(touched []*clusterResult, untouched int) string {
	switch {
	case untouched == 0:
		return ""
	case len(touched) == 0:
		return "no change to " + counted(untouched, "cluster")
	}
	return "no change to " + counted(untouched, "other cluster")
}

// unreadToList returns the unread files that a report lists rather than only counts. A review lists none, unless it is
// verbose or strict: each file that the change touches already has an error, and the others are beside the point.
func (o Options) unreadToList(result *audit.Result) []cluster.UnreadFile {
	if result.Review != nil && !o.Verbose && !o.Strict {
		return nil
	}
	return result.Unread
}

// ignoredTrailers returns a sentence for each trailer that accepts nothing.
func ignoredTrailers(result *audit.Result) (lines []string) {
	if result.Review == nil {
		return nil
	}
	for _, t := range result.Review.IgnoredTrailers {
		lines = append(lines,
			fmt.Sprintf("\"Kafvet-Accept: %s\" in commit %s accepts nothing: %s", t.Text, t.Commit, t.Reason))
	}
	return lines
}

// comparedWith says what a review compared the inputs with, or returns "".
func comparedWith(result *audit.Result) string {
	switch review := result.Review; {
	case review == nil:
		return ""
	case review.Since != "":
		return "the merge base with " + review.Since
	default:
		return strings.Join(review.Against, ", ")
	}
}

// trailers suggests the commit trailers that would accept the findings.
func (p *textPage) trailers(findings []audit.Finding) {
	const few = 10
	trailers := nonEmpty(distinct(findings, func(f audit.Finding) string { return f.Trailer })...)
	if len(trailers) == 0 {
		return
	}
	p.paragraph(faint, "or accept it in a commit's message, with the reason at the end of the line:")
	for i, trailer := range trailers {
		if i == few && !p.Verbose {
			p.line(indent, indent, p.paint(faint, fmt.Sprintf("... and %d more; --verbose shows them", len(trailers)-i)))
			return
		}
		p.line(indent, indent, p.paint(plain, trailer))
	}
}

// fixWithoutTrailer leaves out the two lines that offer a finding's trailer, so that findings can share the rest.
func fixWithoutTrailer(f audit.Finding) string {
	if f.Trailer == "" {
		return f.Fix
	}
	lines := strings.Split(f.Fix, "\n")
	return strings.Join(lines[:len(lines)-2], "\n")
}
