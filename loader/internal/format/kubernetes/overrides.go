package kubernetes

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/kafkachart"
	"github.com/kafvet/kafvet/loader/internal/render"
)

const (
	quotedString = `(?:"[^"]*"|'[^']*')`
	// shellWord matches an argument. A command may itself be in quotes, so a quote opens a string only at the start of a
	// name or a value.
	shellWord = quotedString + `?(?:[=,{]` + quotedString + `|\$\([^)]*\)|[^\s;&|])*`
)

var (
	// setOption matches a --set with its argument, or else a comment.
	setOption = regexp.MustCompile(`(?m)\s# [^"'\n]*$|\s(--set(?:-\w+)?)[\s=]+(` + shellWord + `)`)
	// setAssignment matches one name=value of a --set. A comma ends it, unless that is escaped, in $(...) or in a {list}.
	setAssignment = regexp.MustCompile(`(?:\\+.|\$\([^)]*\)|=\{(?:\$\{\w+\}|[^}])*\}|[^,])+`)
	// keysAfterVariable matches the end of a name such as $POOL.replicaCount.
	keysAfterVariable = regexp.MustCompile(`\$(?:\w+|[{(]\w+[})])(\.[\w.\[\]]+)$`)
)

// override is a value that a command gives with --set.
type override struct {
	name, value string
	line        int
}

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
					all[i].value = render.Unknown
				}
			}
			if !isPlain || strings.ContainsAny(value, "$`\\") {
				value = render.Unknown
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
	overridesByCommand := make([][]override, len(commands))
	valuesByCommand := make([]map[string]string, len(commands))
	for i, c := range commands {
		overridesByCommand[i], valuesByCommand[i] = c.overrides(), map[string]string{}
		for _, o := range overridesByCommand[i] {
			valuesByCommand[i][o.name] = o.value
		}
	}
	for i, c := range commands {
		release.IsPartial = release.IsPartial || len(valuesOption.FindAll(c.text(), -1)) > 1
		for _, o := range overridesByCommand[i] {
			differs := func(values map[string]string) bool {
				value, isSet := values[o.name]
				return !isSet || value != valuesByCommand[i][o.name]
			}
			if slices.ContainsFunc(valuesByCommand, differs) {
				o.value = render.Unknown
			}
			release.Set(o.name, o.value, c.script.Path, o.line)
		}
	}
}
