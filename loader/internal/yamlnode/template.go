package yamlnode

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/template"
)

// Stand-ins replace a template's tags, so that the text can be parsed as YAML.
const (
	printingStandIn = "__kafvet_printed__" // a tag that prints something
	silentStandIn   = "__kafvet_silent__"  // one that does not
)

var (
	indentCall  = regexp.MustCompile(`\bn?indent (\d+)`)
	topLevelKey = regexp.MustCompile(`^\w+:(\s+["']?[\w./-]+["']?\s*$)?`)
)

var standInRemover = strings.NewReplacer(printingStandIn, "", silentStandIn, "")

// lineStart is a line's number and its indent.
type lineStart struct{ line, indent int }

// sourceFile is a file's text, and what is known about its template tags.
type sourceFile struct {
	path string
	// original has the lines as they are in the file, and masked has them with stand-ins for the tags.
	original []string
	masked   []template.Line
	// tagBelow maps the line of a key to the line of a tag that may print more members under that key.
	tagBelow map[int]int
	// tagIndents maps the line of a tag to the depth that it gives to indent or nindent.
	tagIndents map[int]int
}

// branch returns the innermost branch around a line, or nil.
func (s *sourceFile) branch(line int) *template.Branch {
	if line < 1 || line > len(s.masked) {
		return nil
	}
	return s.masked[line-1].Branch
}

func (s *sourceFile) standIn(tag template.Tag) string {
	if tag.Kind != template.Prints {
		return silentStandIn
	}
	if m := indentCall.FindStringSubmatch(tag.Code); m != nil {
		s.tagIndents[tag.Line], _ = strconv.Atoi(m[1])
	}
	return printingStandIn
}

// asYAML is the [linesAsYAML] for a file that may be a template. It blanks the lines that hold only tags, and records
// which keys those may print under.
func (s *sourceFile) asYAML(start, end int) (lines []string, isTemplate bool) {
	lines = make([]string, end-start)
	var parents []lineStart // the first is the document
	childless := false
	for i, masked := range s.masked[start:end] {
		line, number := masked.Text, start+i+1
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		lines[i] = line
		if content == "" || content[0] == '#' {
			continue
		}
		hasTag := hasStandIn(line)
		isTemplate = isTemplate || hasTag
		switch rest := strings.TrimSpace(withoutStandIns(content)); {
		case isDirective(line):
			lines[i] = ""
		case isSeparator(line):
			if hasTag {
				lines[i] = "---"
			}
		case rest == "" || rest[0] == '#':
			lines[i] = ""
			if !strings.Contains(content, printingStandIn) {
				continue
			}
			if stated, ok := s.tagIndents[number]; ok {
				indent = stated
			}
			s.notePrintingTag(lineStart{number, indent}, parents, childless)
		default:
			if parents == nil {
				parents = []lineStart{{number, -1}}
			}
			for parents[len(parents)-1].indent >= indent {
				parents = parents[:len(parents)-1]
			}
			parents = append(parents, lineStart{number, indent})
			childless = strings.HasSuffix(rest, ":")
		}
	}
	return lines, isTemplate
}

// notePrintingTag records the keys under which a tag on a line of its own may print. childless means that the last of
// the parents has nothing under it yet.
func (s *sourceFile) notePrintingTag(tag lineStart, parents []lineStart, childless bool) {
	for _, p := range slices.Backward(parents) {
		switch {
		case tag.indent == 0, tag.indent == p.indent && childless:
			// A tag at the margin may print at any depth, and a list may have the same indent as its key.
			s.tagBelow[p.line] = tag.line
		case tag.indent > p.indent:
			s.tagBelow[p.line] = tag.line
			return
		}
		childless = false
	}
}

// keepTopLevel reduces a document to its top-level keys, and marks everything under them as unknown. It is the fallback
// for a template that is not valid YAML until it is rendered.
func (s *sourceFile) keepTopLevel(lines []string, start int) {
	for i, line := range lines {
		number := start + i + 1
		lines[i] = topLevelKey.FindString(line)
		s.tagBelow[number] = number
	}
}

// alwaysRenderedTogether reports whether two lines are in the same branch, and no tag prints lines between them.
func (s *sourceFile) alwaysRenderedTogether(first, second int) bool {
	if s.branch(first) != s.branch(second) {
		return false
	}
	between := s.masked[min(first, len(s.masked)):min(second, len(s.masked))]
	return !slices.ContainsFunc(between, func(line template.Line) bool {
		return strings.HasPrefix(strings.TrimSpace(strings.ReplaceAll(line.Text, silentStandIn, "")), printingStandIn)
	})
}

// printsContent reports whether a line has a tag that prints something, outside a comment.
func printsContent(line template.Line) bool {
	content, _, _ := strings.Cut(line.Text, "#")
	return strings.Contains(content, printingStandIn)
}

func hasStandIn(text string) bool {
	return strings.Contains(text, printingStandIn) || strings.Contains(text, silentStandIn)
}

func withoutStandIns(text string) string {
	if !hasStandIn(text) {
		return text
	}
	return standInRemover.Replace(text)
}
