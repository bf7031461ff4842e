package kubernetes

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/kafkachart"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const (
	quotedString = `(?:"[^"]*"|'[^']*')`
	// shellWord matches an argument. A command may itself be in quotes, so a quote opens a string only at the start of a
	// name or a value.
	shellWord = quotedString + `?(?:[=,{]` + quotedString + `|\$\([^)]*\)|[^\s;&|])*`
)

var (
	helmCommand  = regexp.MustCompile(`(?m)^[^#\n]*\bhelm\b.*\b(?:install|upgrade)\b(?:.*\\\r?\n)*.*`)
	valuesOption = regexp.MustCompile(`\s(?:-f|--values)[\s=]+["']?([^\s"']+)`)
	chartVersion = regexp.MustCompile(`\s--version[\s=]+["']?(\$?)\{?([\w.]+)`)
	bitnamiChart = regexp.MustCompile(`\bbitnami\w*/kafka["']?(\s|$)`)

	// setOption matches a --set with its argument, or else a comment.
	setOption = regexp.MustCompile(`(?m)\s# [^"'\n]*$|\s(--set(?:-\w+)?)[\s=]+(` + shellWord + `)`)
	// setAssignment matches one name=value of a --set. A comma ends it, unless that is escaped, in $(...) or in a {list}.
	setAssignment = regexp.MustCompile(`(?:\\+.|\$\([^)]*\)|=\{(?:\$\{\w+\}|[^}])*\}|[^,])+`)
	// keysAfterVariable matches the end of a name such as $POOL.replicaCount.
	keysAfterVariable = regexp.MustCompile(`\$(?:\w+|[{(]\w+[})])(\.[\w.\[\]]+)$`)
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

// override is a value that a command gives with --set.
type override struct {
	name, value string
	line        int
}

const unknownValue = "${unknown}"

// setOptionOrder lists --set and its variants, in the order in which helm applies them.
var setOptionOrder = []string{"--set-json", "--set", "--set-string", "--set-file", "--set-literal"}

// setArgument is what follows --set or one of its variants, without its quotes.
type setArgument struct {
	option, text string
	line         int
}

// setArguments returns the command's arguments that set values, in the order in which helm applies them.
func (c installCommand) setArguments() (all []setArgument) {
	text := string(c.text())
	for _, at := range setOption.FindAllStringSubmatchIndex(text, -1) {
		if isComment := at[2] < 0; isComment {
			continue
		}
		all = append(all, setArgument{
			option: text[at[2]:at[3]],
			text:   strings.NewReplacer(`"`, "", "'", "").Replace(text[at[4]:at[5]]),
			line:   1 + bytes.Count(c.script.Text[:c.start+at[4]], []byte("\n")),
		})
	}
	slices.SortStableFunc(all, func(a, b setArgument) int {
		return slices.Index(setOptionOrder, a.option) - slices.Index(setOptionOrder, b.option)
	})
	return all
}

// assignments splits the argument into its name=value pairs.
func (a setArgument) assignments() []string {
	if a.option == "--set-literal" {
		return []string{a.text}
	}
	return setAssignment.FindAllString(a.text, -1)
}

// overrides returns the values that the command sets. The last wins.
func (c installCommand) overrides() (all []override) {
	for _, argument := range c.setArguments() {
		isPlain := argument.option == "--set" || argument.option == "--set-string"
		for _, assignment := range argument.assignments() {
			name, value, _ := strings.Cut(assignment, "=")
			for i, earlier := range all {
				if mayExpandTo(name, earlier.name) {
					all[i].value = unknownValue
				}
			}
			if !isPlain || strings.ContainsAny(value, "$`\\") {
				value = unknownValue
			}
			all = append(all, override{strings.ReplaceAll(name, `\\`, `\`), value, argument.line})
		}
	}
	return all
}

// mayExpandTo reports whether a name has a shell variable that could make it the other name.
func mayExpandTo(name, other string) bool {
	start, _, hasVariable := strings.Cut(name, "$")
	if !hasVariable || !strings.HasPrefix(other, start) {
		return false
	}
	end := keysAfterVariable.FindStringSubmatch(name)
	return end == nil || strings.HasSuffix(other, end[1])
}

// applyOverrides gives a release what the commands add to the values file. A value is unknown unless every command sets
// it alike.
func applyOverrides(commands []installCommand, release *kafkachart.Release) {
	valuesByCommand := make([]map[string]string, len(commands))
	for i, c := range commands {
		valuesByCommand[i] = map[string]string{}
		for _, o := range c.overrides() {
			valuesByCommand[i][o.name] = o.value
		}
	}
	for i, c := range commands {
		release.IsPartial = release.IsPartial || len(valuesOption.FindAll(c.text(), -1)) > 1
		for _, o := range c.overrides() {
			differs := func(values map[string]string) bool {
				value, isSet := values[o.name]
				return !isSet || value != valuesByCommand[i][o.name]
			}
			if slices.ContainsFunc(valuesByCommand, differs) {
				o.value = unknownValue
			}
			release.Set(o.name, o.value, c.script.Path, o.line)
		}
	}
}
