package report

import (
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/kafvet/kafvet/internal/fix"
)

// sarifColumnKind is the unit of a [fix.Replacement]'s columns.
const sarifColumnKind = "utf16CodeUnits"

// fix holds only the new text, so it cannot leak a secret from the file.
func (s *sarifWriter) fix(suggestion *fix.Suggestion) *sarif.Fix {
	result := sarif.NewFix().WithDescription(sarifMessage(strings.Split(suggestion.Description, "\n")...))
	for _, inFile := range groupBy(suggestion.Replacements, func(r fix.Replacement) string { return r.File }) {
		path, _ := s.inRepo(inFile[0].File, 0)
		change := sarif.NewArtifactChange().WithArtifactLocation(sarif.NewArtifactLocation().WithURI(pathURI(path)))
		for _, r := range inFile {
			region := sarif.NewRegion().
				WithStartLine(r.Line).WithStartColumn(r.Column).WithEndLine(r.Line).WithEndColumn(r.EndColumn)
			change.AddReplacement(sarif.NewReplacement().WithDeletedRegion(region).
				WithInsertedContent(sarif.NewArtifactContent().WithText(r.Text)))
		}
		result.AddArtifactChange(change)
	}
	return result
}
