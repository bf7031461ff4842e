package compose

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/template"

	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// maxValueBytes limits a value, because variables that refer to each other can multiply. It is also the longest value
// that Linux passes to a process.
const maxValueBytes = 128 << 10

// maxReferences limits the references in one value. Compose's own code takes minutes on a few thousand nested ones.
const (
	maxReferences     = 500
	tooManyReferences = "the value has more than 500 references to variables"
)

var (
	bareReference = regexp.MustCompile(`\$(?:(\w+)|\{(\w+)\})`)
	// envAssignment matches one assignment in an env file. A quoted value may span several lines.
	envAssignment = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([^\s#=:]+)` +
		`(?:[ \t]*[=:][ \t]*(?s:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'))?.*`)
)

// newLookup returns a function that resolves each reference in source from the first scope that has it. If none has it,
// and it is a bare $NAME or ${NAME}, the function marks v as unknown and keeps the reference where Compose would put an
// empty string.
func newLookup(v *image.Value, source string, scopes ...image.Variables) func(string) (string, bool) {
	bare := map[string]bool{}
	for _, m := range bareReference.FindAllStringSubmatch(source, -1) {
		bare[m[1]+m[2]] = true
	}
	size := 0
	return func(name string) (string, bool) {
		for _, scope := range scopes {
			if found, ok := scope.Get(name); ok {
				size += len(found.Text)
				if size > maxValueBytes {
					v.Unknown = "the value is too long"
					return "", true
				}
				v.Unknown = cmp.Or(v.Unknown, found.Unknown)
				return found.Text, true
			}
		}
		if !bare[name] {
			return "", false
		}
		v.Unknown = cmp.Or(v.Unknown, fromShell)
		return "${" + name + "}", true
	}
}

// fromShell does not name the variable, because the text after a $ may be the rest of a password.
const fromShell = "the value comes from the environment in which Compose runs"

// pwdReplacer resolves $PWD, on the assumption that Compose runs in the project's folder.
var pwdReplacer = strings.NewReplacer("${PWD}", ".", "$PWD", ".")

// scope holds the variables and the folder that resolve a Compose file's references and relative paths. An included
// file has its own.
type scope struct {
	folder    string
	variables image.Variables
}

// resolvePath resolves a path. It returns false for one that depends on the machine.
func (in *scope) resolvePath(written string) (string, bool) {
	v := in.expand(pwdReplacer.Replace(written))
	if v.Unknown != "" || v.Text == "" || path.IsAbs(v.Text) || strings.HasPrefix(v.Text, "~") {
		return "", false
	}
	return path.Join(in.folder, v.Text), true
}

// withEnv returns a scope for a folder, with the variables of some env files added. The scope's own variables win.
func (in *scope) withEnv(folder string, files ...source.File) *scope {
	var variables image.Variables
	for _, file := range files {
		for _, v := range in.parseEnv(file, variables) {
			variables.Set(v)
		}
	}
	for _, v := range in.variables {
		variables.Set(v)
	}
	return &scope{folder, variables}
}

func (in *scope) expand(source string) image.Value {
	if !strings.Contains(source, "$") {
		return image.Value{Text: source}
	}
	if strings.Count(source, "${") > maxReferences {
		return image.Value{Text: source, Unknown: tooManyReferences, Written: source}
	}
	v := image.Value{Written: source}
	text, err := template.Substitute(source, newLookup(&v, source, in.variables))
	if err != nil {
		return image.Value{Text: source, Unknown: fromShell, Written: source}
	}
	v.Text = text
	return v
}

// parseEnv reads an env file. Its values may refer to .env, to its own earlier lines and to earlier env files.
func (in *scope) parseEnv(env source.File, earlier image.Variables) image.Variables {
	file, text := env.Path, strings.ReplaceAll(string(env.Text), "\r\n", "\n")
	var vs image.Variables
	line, counted := 1, 0
	for _, at := range envAssignment.FindAllStringSubmatchIndex(text, -1) {
		line += strings.Count(text[counted:at[0]], "\n")
		counted = at[0]
		source := text[at[0]:at[1]]
		v := image.Variable{Name: text[at[2]:at[3]], File: file, Line: line}
		if strings.Count(source, "${") > maxReferences {
			v.Unknown = tooManyReferences
			vs.Set(v)
			continue
		}
		resolve := newLookup(&v.Value, source, in.variables, vs, earlier)
		parsed, err := dotenv.UnmarshalWithLookup(source+"\n", resolve)
		value, assigned := parsed[v.Name]
		v.Text = value
		switch {
		case err != nil:
			v.Unknown = fmt.Sprintf("Compose cannot parse %s:%d", file, line)
		case !assigned:
			v.Unknown = fromShell
		}
		vs.Set(v)
	}
	return vs
}
