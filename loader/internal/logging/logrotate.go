package logging

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/setting"
)

var (
	commonDirectives = []string{
		"rotate", "copy", "create", "hourly", "daily", "weekly", "monthly", "size", "missingok", "compress",
	}
	scriptStarts = []string{"prerotate", "postrotate", "firstaction", "lastaction", "preremove"}

	directive = regexp.MustCompile(`^(no|not|delay|un)?(rotate|(rename)?copy(truncate)?|` +
		`hourly|daily|weekly|monthly|yearly|(min|max)?size|(min|max)age|missingok|ifempty|compress\w*|create\w*|` +
		`date\w+|olddir|mail\w*|shred\w*|sharedscripts|allowhardlink|(add)?extension|start|su|include|taboo\w+|` +
		`ignoreduplicates)$`)
	pathStart    = regexp.MustCompile(`^["']?([/~]|\$\{|TEMPLATE\()`)
	pathWord     = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	kafkaRestart = regexp.MustCompile(`(?i)restart.*kafka|kafka.*restart|kafka-server-start`)
)

// rotation holds the directives of a stanza, or the global ones that later stanzas inherit.
type rotation struct {
	cluster.Stanza
	copies, truncates, renames bool
	keepsAll, expires          bool
	// methodUnknown means that an include or a template may change the method.
	methodUnknown bool
}

// logrotateFile reads a logrotate config line by line.
type logrotateFile struct {
	*configFile
	globals rotation
	// current is the stanza that is being read, from its first path on.
	current        *rotation
	inBody         bool
	scriptLine     int // where the current script starts, or 0 outside a script
	directives     int
	hasForeignLine bool // it has a line that is not logrotate's
	stanzas        []cluster.Stanza
}

func parseLogrotate(file *configFile) *logrotateFile {
	f := &logrotateFile{configFile: file}
	for i, text := range strings.Split(file.text, "\n") {
		if i+1 == file.uncertainLine || file.tagLines[i+1] {
			f.target().methodUnknown = true
		}
		f.readLine(i+1, strings.TrimSpace(text))
	}
	return f
}

func isLogrotate(file *configFile) bool {
	f := parseLogrotate(file)
	return !f.hasForeignLine && f.directives > 0 && (len(f.stanzas) > 0 || f.current != nil && len(f.current.Paths) > 0)
}

func readLogrotate(file *configFile) (cluster.Logging, error) {
	switch f := parseLogrotate(file); {
	case file.mark != textfile.NoMark:
		return cluster.Logging{}, file.errorf(1,
			"logrotate misreads a file with a byte order mark, or in UTF-16; save it as plain UTF-8")
	case file.hasCR && !file.isTemplate():
		return cluster.Logging{}, file.errorf(1,
			"logrotate skips a stanza with Windows line ends; save the file with Unix ones")
	case f.scriptLine > 0:
		return cluster.Logging{}, file.errorf(f.scriptLine, "this script has no endscript")
	case f.current != nil:
		return cluster.Logging{}, file.errorf(f.current.Line, "this stanza has no closing }")
	default:
		if slices.ContainsFunc(f.stanzas, func(stanza cluster.Stanza) bool { return stanza.Method == "" }) {
			file.addGap(methodKey, "an include or a template may decide how logrotate rotates")
		}
		return cluster.Logging{Kind: cluster.Logrotate, Stanzas: f.stanzas}, nil
	}
}

// target returns the rotation that the next directive applies to.
func (f *logrotateFile) target() *rotation {
	if f.current != nil {
		return f.current
	}
	return &f.globals
}

func (f *logrotateFile) readLine(line int, text string) {
	words := strings.Fields(strings.Replace(text, "=", " ", 1))
	switch {
	case len(words) == 0 || text[0] == '#':
	case f.scriptLine > 0:
		if kafkaRestart.MatchString(text) {
			f.target().Restarts = true
		}
		if words[0] == "endscript" {
			f.scriptLine = 0
		}
	case f.inBody && text[0] == '}':
		f.closeStanza()
	case !f.inBody && (pathStart.MatchString(text) || f.current != nil && text[0] == '{'):
		f.readHeader(line, text)
	case slices.Contains(scriptStarts, words[0]):
		f.scriptLine = line
		f.directives++
	case directive.MatchString(words[0]):
		f.directives++
		f.target().apply(words, f.conditional[line])
	case !f.inBody:
		f.hasForeignLine = true
	case !isKnown(unmask(text)):
		f.current.methodUnknown = true
	}
}

func (f *logrotateFile) readHeader(line int, text string) {
	if f.current == nil {
		f.current = new(f.globals)
		f.current.Line = line
	}
	// The brace of a ${variable} does not open a stanza.
	brace := strings.IndexByte(strings.ReplaceAll(text, "${", "$$"), '{')
	if brace < 0 {
		f.addPaths(text)
		return
	}
	f.addPaths(text[:brace])
	f.inBody = true
	f.readLine(line, strings.TrimSpace(text[brace+1:]))
}

// addPaths adds to the current stanza the paths in text that are for a broker's logs.
func (f *logrotateFile) addPaths(text string) {
	for _, word := range pathWord.FindAllString(text, -1) {
		pattern := lookup(func(string) (string, bool) { return "", false }).expand(unmask(strings.Trim(word, `"'`)))
		if isBrokerLogPath(f.path, pattern) && !setting.HoldsSecret(pattern) {
			f.current.Paths = append(f.current.Paths, pattern)
		}
	}
}

func (r *rotation) apply(words []string, conditional bool) {
	name, negated := strings.CutPrefix(words[0], "no")
	value := strings.Join(words[1:], " ")
	switch name {
	case "copy":
		r.copies = !negated
		r.methodUnknown = r.methodUnknown || conditional
	case "copytruncate":
		r.truncates = !negated
		r.renames = r.renames && negated
		r.methodUnknown = conditional
	case "renamecopy":
		r.renames = !negated
		r.truncates = r.truncates && negated
		r.methodUnknown = r.methodUnknown || conditional
	case "include":
		r.methodUnknown = true
	case "rotate":
		r.keepsAll = value == "-1"
	case "maxage":
		r.expires = value != "0"
	}
}

func (f *logrotateFile) closeStanza() {
	r := f.current
	f.current, f.inBody = nil, false
	switch {
	case r.methodUnknown:
	case r.truncates:
		r.Method = cluster.RotateByCopyTruncate
	case r.copies && !r.renames:
		r.Method = cluster.RotateByCopy
	default:
		r.Method = cluster.RotateByMove
	}
	switch {
	case !r.keepsAll:
		r.Limit = cluster.CountLimit
	case r.expires:
		r.Limit = cluster.AgeLimit
	default:
		r.Limit = cluster.NoLimit
	}
	if len(r.Paths) > 0 {
		f.stanzas = append(f.stanzas, r.Stanza)
	}
}
