package sniff

import (
	"regexp"
	"slices"
	"strings"
)

// command is one command of a script, a Makefile, a CI job or a container.
type command struct {
	offset int
	// text is in lower case, on one line and without quotes. It has one space before and after each word.
	text string
}

// maxVariable bounds what a variable expands to, and so the size of a command.
const maxVariable = 300

var (
	punctuation = strings.NewReplacer(
		`"`, " ", "'", " ", ",", " ", "[", " ", "]", " ", "(", " ", ")", " ", "`", " ", `\`, " ")
	separator = regexp.MustCompile(` (&&|\|\|?) |; `)
	// assignment matches a variable or an alias in a shell, Make, YAML or a batch file.
	assignment = regexp.MustCompile(`^ (?:(?:export|readonly|local|alias|set|declare -\w) )?\$?(\w+) ?([:?]?=|: )(.+)`)
	variable   = regexp.MustCompile(`\$ ?\{?\w+\}?|%\w+%|\{\{ ?\w+ ?\}\}`)
	// printOnlyCommand matches a command that only shows its words, or searches for them.
	printOnlyCommand = regexp.MustCompile(`^ (- )?(\w+: )?(@?echo|printf|write-host|log(_?(info|warn|error|debug))?|` +
		`usage:?|[ep]?grep|pkill|which|chmod|ln|ls) [^>]*(>&2 )?$|^ (- )?name: `)
	pipeToShell = regexp.MustCompile(`\| (ba)?sh\b`)
)

// findCommands splits a text into commands, as if it were a script. It expands the variables that the text sets.
func findCommands(f *file) []command {
	var commands []command
	variables := map[string]string{}
	for _, line := range slices.Concat(joinedLines(f.lower), containerCommands(f)) {
		text := " " + strings.Join(strings.Fields(punctuation.Replace(line.text)), " ") + " "
		if strings.ContainsAny(text, "$%{") {
			text = variable.ReplaceAllStringFunc(text, func(use string) string {
				if value, ok := variables[strings.Trim(use, "$%{} ")]; ok {
					return value
				}
				return use
			})
		}
		if m := assignment.FindStringSubmatch(text); m != nil && len(m[3]) <= maxVariable {
			// A Makefile's target may have a variable's name, and must not replace its value.
			if name := m[1]; m[2] != ": " || variables[name] == "" {
				variables[name] = strings.TrimSpace(m[3])
			}
		}
		isRun := pipeToShell.MatchString(text) // text that is piped into a shell is run
		for _, part := range separator.Split(text, -1) {
			part = " " + strings.TrimSpace(part) + " "
			if isRun || !printOnlyCommand.MatchString(part) {
				commands = append(commands, command{line.offset, part})
			}
		}
	}
	return commands
}

// joinedLines returns the lines of a text with their continuations joined on. A line continues after
// a backslash, PowerShell's backtick or a batch file's caret. A line that starts with an option also
// continues the one before, as in YAML's folded scalars.
func joinedLines(text string) []command {
	var lines []command
	offset, continued := 0, false
	for line := range strings.Lines(text) {
		offset += len(line)
		trimmed := strings.TrimSpace(line)
		if trimmed == "" {
			continue
		}
		content := strings.TrimLeft(strings.TrimPrefix(trimmed, "- "), `"'`)
		isOption := strings.HasPrefix(content, "--") && trimmed != "---"
		if len(lines) == 0 || !continued && !isOption {
			lines = append(lines, command{offset: offset - len(line)})
		}
		last := &lines[len(lines)-1]
		last.text = text[last.offset:offset]
		continued = strings.IndexByte("\\`^", trimmed[len(trimmed)-1]) >= 0
	}
	return lines
}

// commandKeys give a container or a task its command, in the order in which they are joined.
var commandKeys = strings.Fields("entrypoint entryPoint command Command cmd argv args")

// containerCommands returns the commands that are written as lists of words, in one key or in several.
func containerCommands(f *file) []command {
	var commands []command
	for _, e := range f.entries {
		if !e.has(commandKeys...) {
			continue
		}
		c := command{offset: e.end}
		for _, key := range commandKeys {
			if part := e.get(key); part != nil && !hasLiteralBlock(part) {
				_, value, _ := strings.Cut(f.lower[part.start:part.end], strings.ToLower(key))
				c.offset = min(c.offset, part.start)
				c.text += " " + strings.TrimLeft(value, `"':= `)
			}
		}
		if c.text != "" {
			words := slices.DeleteFunc(strings.Fields(c.text), func(word string) bool { return word == "-" })
			c.text = strings.Join(words, " ")
			commands = append(commands, c)
		}
	}
	return commands
}

// hasLiteralBlock reports whether an entry has a literal block, whose lines are commands of their own.
func hasLiteralBlock(e *entry) bool {
	return strings.HasPrefix(e.value, "|") || slices.ContainsFunc(e.children, hasLiteralBlock)
}
