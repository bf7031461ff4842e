package ansible

import (
	"maps"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/inventory"
	"github.com/kafvet/kafvet/loader/internal/source"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// variableFile is a file of a role's defaults or vars, or a values file.
type variableFile struct {
	source.File
	root yamlnode.Node
	err  error
	// isInput means that an output lists the file among its inputs. used holds the variables that the outputs used.
	isInput bool
	used    map[string]bool
}

func (r *run) variableFile(path string) *variableFile {
	if file, ok := r.files[path]; ok {
		return file
	}
	file := &variableFile{used: map[string]bool{}}
	file.File, file.err = r.Tree.ReadFile(path)
	if file.err != nil {
		file.err = textfile.ReadError(file.err)
	} else {
		file.root, file.err = inventory.Parse(file.File)
	}
	r.files[path] = file
	return file
}

func (r *run) hasWantedVariables(path string) bool { return r.Wanted(r.variableFile(path).File) }

// leaveUnusedVariables reports as unread the wanted variables that an input sets and no template has used.
func (r *run) leaveUnusedVariables() {
	// The file's name is neutral, so that only the text decides.
	wanted := func(text []byte) bool { return r.Wanted(source.NewFile("variables.yml", text)) }
	for _, path := range slices.Sorted(maps.Keys(r.files)) {
		file := r.files[path]
		if !file.isInput {
			continue
		}
		lines, members := textfile.Lines(file.Text), file.root.Members()
		slices.SortStableFunc(members, func(a, b yamlnode.Member) int { return a.Line - b.Line })
		var rest []byte
		first := 0
		for i, member := range members {
			end := len(lines)
			if i+1 < len(members) {
				end = max(member.Line, members[i+1].Line-1)
			}
			if file.used[member.Key] || end > len(lines) || member.Line > end {
				continue
			}
			text := []byte(strings.Join(lines[member.Line-1:end], "\n") + "\n")
			rest = append(rest, text...)
			if first == 0 && wanted(text) {
				first = member.Line
			}
		}
		if first > 0 || len(rest) > 0 && wanted(rest) {
			r.leaveUnread(path, first, rest,
				"it also sets variables that no rendered template uses; check the running cluster with -b")
		}
	}
}
