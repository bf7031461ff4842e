package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/atomicfile"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/report"
)

// maxWidth keeps lines readable on a very wide terminal.
const maxWidth = 120

// outputFlags say where a result goes.
type outputFlags struct {
	format  string
	files   reportFiles
	verbose bool
}

type reportFile struct {
	write        report.Writer
	format, path string
}

// reportFiles is the --report flag.
type reportFiles []reportFile

func (r *reportFiles) String() string { return "" }
func (r *reportFiles) Type() string   { return "NAME=FILE" }

func (r *reportFiles) Set(value string) error {
	format, path, _ := strings.Cut(value, "=")
	if path == "" {
		return fmt.Errorf("must be %s, such as sarif=kafvet.sarif", r.Type())
	}
	write, err := report.For(format)
	*r = append(*r, reportFile{write, format, path})
	return err
}

func (o *outputFlags) register(cmd *cobra.Command) {
	o.format = "text"
	choiceFlag(cmd, &o.format, "format", "f", "format of stdout", report.Formats()...)
	cmd.Flags().Var(&o.files, "report", "also write a format to a file; repeatable")
	cmd.Flags().BoolVarP(&o.verbose, "verbose", "v", false, "in text, show every cause, resource and fix")
}

// hasFormat reports whether some report is written in a format.
func (o *outputFlags) hasFormat(format string) bool {
	return o.format == format || slices.ContainsFunc(o.files, func(f reportFile) bool { return f.format == format })
}

// write writes every report that it can, and returns a message for each that it cannot. After Ctrl-C it writes none.
func (o *outputFlags) write(cmd *cobra.Command, result *audit.Result, strict bool) problems {
	if cmd.Context().Err() != nil {
		return problems{errInterrupted.Error()}
	}
	var failures problems
	opts := report.Options{
		Version: version(), Time: time.Now(), Strict: strict, Verbose: o.verbose, RepoPath: cachedRepoPath(),
	}
	for _, file := range o.files {
		var text bytes.Buffer
		err := file.write(&text, result, opts)
		if err == nil {
			err = atomicfile.Write(file.path, text.Bytes())
		}
		if err != nil {
			failures = append(failures, err.Error())
		}
	}
	if width, ok := terminalWidth(cmd.OutOrStdout()); ok {
		opts.Width = min(width, maxWidth)
		opts.Color = os.Getenv("NO_COLOR") == ""
	}
	write, err := report.For(o.format)
	if err == nil {
		err = write(cmd.OutOrStdout(), result, opts)
	}
	if err != nil {
		failures = append(failures, "cannot write the report: "+err.Error())
	}
	return failures
}

// cachedRepoPath returns repoPath with a cache in front of it.
func cachedRepoPath() func(string) string {
	known := map[string]string{}
	return func(path string) string {
		if _, ok := known[path]; !ok {
			known[path] = repoPath(path)
		}
		return known[path]
	}
}

// repoPath makes a path relative to the root of its git repository or, outside one, to the working folder.
func repoPath(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	root := textfile.RepoRoot(filepath.Dir(abs))
	// A code host knows a file only by its real path, not through a symbolic link.
	realRoot, rootErr := filepath.EvalSymlinks(root)
	target, err := filepath.EvalSymlinks(abs)
	if root != "" && errors.Join(rootErr, err) == nil && textfile.Within(realRoot, target) {
		return textfile.Relative(realRoot, target)
	}
	return textfile.Relative(cmp.Or(root, "."), abs)
}

func printJSON(cmd *cobra.Command, value any) error { return encodeJSON(cmd.OutOrStdout(), value) }

func encodeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func printText(cmd *cobra.Command, text string) error {
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
