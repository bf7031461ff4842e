package workload

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// maxScripts limits how many scripts are followed, since scripts may call each other.
const maxScripts = 16

var (
	// wrappers run the command that follows them.
	wrappers = strings.Fields("exec env tini dumb-init nohup -- entrypoint.sh")
	shells   = strings.Fields("sh bash ash dash")
	// harmlessPrograms change neither a file's text nor a variable.
	harmlessPrograms = strings.Fields(`: [ awk basename break cat cd chmod chown continue cut date dig dirname echo exit
		expr false getent grep head hostname ls mkdir nc nslookup printf pwd return rev rm rmdir seq sleep sort tail test tr
		true ulimit umask wait wc kafka-storage kafka-storage.sh`)
	serverStart = regexp.MustCompile(`^kafka-server-start(\.sh)?$`)
	commandFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
)

// script records what a container's command does that matters to Kafka's config.
type script struct {
	// isOpaque means that the command does something that is not understood, such as editing a file.
	isOpaque bool
	// runsEntrypoint means that the command hands over to the image's own entrypoint.
	runsEntrypoint bool
	// serverStarts counts the calls of kafka-server-start, and configPath is the file that the last call is given.
	serverStarts int
	configPath   string
	overrides    []nodeconfig.Entry
	// hasOtherArguments means that Kafka is given arguments that are not known.
	hasOtherArguments bool
	// functions names the functions that are defined. Their bodies are followed at the definition, not at each call.
	functions []string
	// unsetNames are the variables that the command may remove.
	unsetNames []string
	// literals holds all the literal text of the shell scripts.
	literals []string
	// sedPatterns are the patterns that sed replaces.
	sedPatterns []*regexp.Regexp
	// files are the members of ConfigMaps' data that are run as scripts.
	files []yamlnode.Field
	// shellCount is how many shell scripts have been followed.
	shellCount int
}

// word is an argument of a command.
type word struct {
	image.Value
	// field is the YAML scalar that contains the word, and line is the word's line in the file.
	field yamlnode.Field
	line  int
}

func (c *container) readCommand() {
	var words []word
	for _, item := range slices.Concat(c.spec.Get("command").Items(), c.spec.Get("args").Items()) {
		words = append(words, word{c.expand(item), item, item.Line})
		c.Command = strings.TrimSpace(c.Command + " " + item.Text())
	}
	c.followCommand(words)
}

// followCommand records the effects of one command, without running it.
func (c *container) followCommand(words []word) {
	words = c.skipWrappers(words)
	if len(words) == 0 {
		return
	}
	program, args := words[0].Text, words[1:]
	name := path.Base(program)
	if file, ok := c.fileAt(program); ok {
		c.script.files = append(c.script.files, file)
		c.Command += " " + file.Text()
		c.followScript(file.Embedded(), file)
		c.readOverrides(args, false)
		return
	}
	switch {
	case slices.Contains(shells, name):
		c.followShell(args)
	case serverStart.MatchString(name):
		c.followServerStart(args)
	case image.IsEntrypoint(program):
		c.script.runsEntrypoint = true
		c.readOverrides(args, false)
	case name == "unset":
		for _, arg := range args {
			c.unset(arg.Text)
		}
	case name == "set": // with -a, a plain assignment exports
		c.script.isOpaque = c.script.isOpaque || slices.ContainsFunc(args, func(w word) bool {
			return w.Text == "allexport" || strings.HasPrefix(w.Text, "-") && strings.Contains(w.Text, "a")
		})
	case name == "sed":
		c.script.addSedPatterns(args)
	case mayWriteFile(name, args):
		c.script.isOpaque = true
	case !slices.Contains(harmlessPrograms, name) && !slices.Contains(c.script.functions, program):
		c.script.isOpaque = true
		c.readOverrides(words, false)
	}
}

// writingArguments match the arguments with which an otherwise harmless program writes to a file.
var writingArguments = map[string]*regexp.Regexp{
	"awk":  regexp.MustCompile(`^(-i|--include|-f|--file)|\bprintf?\b.*[>|]|\bsystem\s*\(`),
	"sort": regexp.MustCompile(`^(-[a-zA-Z]*o|--output)`),
}

func mayWriteFile(program string, args []word) bool {
	writes := writingArguments[program]
	return writes != nil && slices.ContainsFunc(args, func(arg word) bool { return writes.MatchString(arg.Text) })
}

// skipWrappers returns the command that env, exec and their like run.
func (c *container) skipWrappers(words []word) []word {
	for ; len(words) > 0; words = words[1:] {
		first := words[0]
		if name, _, ok := strings.Cut(first.Text, "="); ok && !strings.HasPrefix(name, "-") {
			c.setUnknown(name, first.field, first.line)
			continue
		}
		_, isMounted := c.fileAt(first.Text)
		if isMounted || len(words) == 1 || !slices.Contains(wrappers, path.Base(first.Text)) {
			break
		}
	}
	return words
}

func (c *container) followShell(args []word) {
	for i, arg := range args {
		switch {
		case commandFlag.MatchString(arg.Text) && i+1 < len(args):
			c.followScript(args[i+1].Text, args[i+1].field)
			c.readOverrides(args[i+2:], false)
			return
		case !strings.HasPrefix(arg.Text, "-") && arg.Text != "pipefail":
			c.followCommand(args[i:])
			return
		}
	}
}

func (c *container) followServerStart(args []word) {
	s := &c.script
	if len(args) > 0 && args[0].Text == "-daemon" {
		args = args[1:]
	}
	if len(args) == 0 {
		s.isOpaque = true
		return
	}
	s.serverStarts++
	if s.serverStarts > 1 && s.configPath != args[0].Text {
		args[0].Text = ""
	}
	s.configPath = args[0].Text
	c.readOverrides(args[1:], true)
}

// readOverrides records each --override among the arguments. Only kafka-server-start is known to honour them.
func (c *container) readOverrides(args []word, isServer bool) {
	s := &c.script
	for i := 0; i < len(args); i++ {
		arg := args[i]
		assignment, isJoined := strings.CutPrefix(arg.Text, "--override=")
		if arg.Text == "--override" && i+1 < len(args) {
			i++
			arg, assignment = args[i], args[i].Text
		} else if !isJoined {
			s.hasOtherArguments = s.hasOtherArguments || isServer
			continue
		}
		key, value, ok := strings.Cut(assignment, "=")
		if !ok || strings.Contains(key, "$") {
			s.hasOtherArguments = true
			continue
		}
		e := nodeconfig.Entry{Key: key, Value: value, File: arg.field.Path(), Line: arg.line, Unknown: arg.Unknown}
		_, e.Written, _ = strings.Cut(arg.Written, "=")
		if !isServer {
			e.Unknown = "the container's command may not pass this --override on to Kafka"
		}
		s.overrides = append(s.overrides, e)
	}
}

// setUnknown records that the script exports a variable with an unknown value.
func (c *container) setUnknown(name string, field yamlnode.Field, line int) {
	c.Env.Set(image.Variable{Name: name, Value: unknownValue(fromScript), File: field.Path(), Line: line})
}

// unset makes a declared variable unknown, as the script may remove it only in some branches.
func (c *container) unset(name string) {
	if v, ok := c.Env.Get(name); ok {
		v.Value = unknownValue(fromScript)
		c.Env.Set(v)
	}
	c.script.unsetNames = append(c.script.unsetNames, name)
}

// addSedPatterns records the patterns of sed's s commands.
func (s *script) addSedPatterns(args []word) {
	for _, arg := range args {
		isInPlace := strings.HasPrefix(arg.Text, "--in-place") ||
			strings.HasPrefix(arg.Text, "-") && strings.Contains(arg.Text, "i")
		s.isOpaque = s.isOpaque || isInPlace
		for command := range strings.SplitSeq(arg.Text, ";") {
			command = strings.TrimSpace(command)
			if len(command) < 4 || command[0] != 's' {
				continue
			}
			pattern, _, _ := strings.Cut(command[2:], command[1:2])
			if edit, err := regexp.Compile(pattern); err == nil && !edit.MatchString("") {
				s.sedPatterns = append(s.sedPatterns, edit)
			}
		}
	}
}
