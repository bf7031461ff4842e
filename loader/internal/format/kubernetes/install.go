package kubernetes

import (
	"path"
	"regexp"
	"slices"

	"github.com/kafvet/kafvet/loader/internal/kafkachart"
	"github.com/kafvet/kafvet/loader/internal/source"
)

var (
	helmCommand  = regexp.MustCompile(`(?m)^[^#\n]*\bhelm\b.*\b(?:install|upgrade)\b(?:.*\\\r?\n)*.*`)
	valuesOption = regexp.MustCompile(`\s(?:-f|--values)[\s=]+["']?([^\s"']+)`)
	chartVersion = regexp.MustCompile(`\s--version[\s=]+["']?(\$?)\{?([\w.]+)`)
	bitnamiChart = regexp.MustCompile(`\bbitnami\w*/kafka["']?(\s|$)`)
)

// installCommand is a call of helm that installs a chart with a values file.
type installCommand struct {
	script source.File
	// start and end are the command's offsets in the script.
	start, end int
	isBitnami  bool
	version    string
}

// installCommands returns the helm commands that use a values file, from the scripts in the same folder.
func (p *genericReader) installCommands(values string) (commands []installCommand) {
	entries, _ := p.tree.ReadDir(path.Dir(values)) // without the scripts, the version is inferred from the values
	for _, entry := range entries {
		isScript := path.Ext(entry.Name()) == ".sh" || entry.Name() == "Makefile"
		if !isScript || !entry.Type().IsRegular() {
			continue
		}
		script, err := p.tree.ReadFile(path.Join(path.Dir(values), entry.Name()))
		if err != nil {
			continue
		}
		for _, at := range helmCommand.FindAllIndex(script.Text, -1) {
			text := string(script.Text[at[0]:at[1]])
			namesFile := func(m []string) bool { return path.Clean(m[1]) == path.Base(values) }
			if slices.ContainsFunc(valuesOption.FindAllStringSubmatch(text, -1), namesFile) {
				commands = append(commands, installCommand{
					script: script, start: at[0], end: at[1],
					isBitnami: bitnamiChart.MatchString(text), version: versionIn(text, script.Text),
				})
			}
		}
	}
	return commands
}

// versionIn returns a command's --version. It resolves a variable, if the script sets that exactly once.
func versionIn(command string, script []byte) string {
	m := chartVersion.FindStringSubmatch(command)
	switch {
	case m == nil:
		return ""
	case m[1] == "":
		return m[2]
	}
	assignment := regexp.MustCompile(`(?m)^\s*(?:export\s+)?` + regexp.QuoteMeta(m[2]) + `=["']?([\d.]*)`)
	if all := assignment.FindAllSubmatch(script, -1); len(all) == 1 {
		return string(all[0][1])
	}
	return ""
}

func (c installCommand) text() []byte { return c.script.Text[c.start:c.end] }

// applyVersion gives a release the chart's version, if the commands that name one agree on it.
func applyVersion(commands []installCommand, release *kafkachart.Release) {
	commands = slices.DeleteFunc(slices.Clone(commands), func(c installCommand) bool { return c.version == "" })
	hasOtherVersion := func(c installCommand) bool { return c.version != commands[0].version }
	if len(commands) == 0 || slices.ContainsFunc(commands, hasOtherVersion) {
		return
	}
	c := commands[0]
	release.Version = c.version
	release.IsPartial = false // the commands show all the values files
	release.Assumed = []string{"version " + c.version + " of the chart, which " + path.Base(c.script.Path) + " installs"}
}
