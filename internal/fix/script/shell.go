package script

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/fix"
	"github.com/kafvet/kafvet/internal/quote"
)

// The files of a script.
const (
	FixesFile        = "fixes.sh"
	RollbackFile     = "rollback.sh"
	MoveFile         = "replicas.json"
	RollbackMoveFile = "rollback.json"
	ElectionFile     = "election.json"
	// MoveStartedFile exists while a move that the scripts started may be running.
	MoveStartedFile = "move-started"
)

//go:embed functions.sh
var functions string

// Files returns the script's files, by name. Throttle is in bytes a second.
func (s *Script) Files(throttle int64) map[string][]byte {
	files := map[string][]byte{FixesFile: s.fixesScript(throttle), RollbackFile: s.rollbackScript(throttle)}
	if len(s.Move.Forward.Partitions) > 0 {
		files[MoveFile], files[RollbackMoveFile] = asJSON(s.Move.Forward), asJSON(s.Move.Rollback)
	}
	if len(s.Election.Partitions) > 0 {
		files[ElectionFile] = asJSON(s.Election)
	}
	return files
}

func asJSON(value any) []byte {
	text, _ := json.MarshalIndent(value, "", "  ") // it holds only numbers and strings
	return append(text, '\n')
}

func (s *Script) fixesScript(throttle int64) []byte {
	sh := s.newShell("Mends", throttle)
	if len(s.Settings) > 0 {
		sh.heading("Change the settings that need nothing else first")
		sh.apply("", s.Settings)
	}
	if len(s.Move.Forward.Partitions) > 0 {
		sh.heading("Reassign partitions: " + s.describeMove())
		sh.move(MoveFile, RollbackMoveFile, s.DuringMove)
	}
	if len(s.Election.Partitions) > 0 {
		sh.heading("Return leaders to their preferred replicas")
		sh.line("\tkafka kafka-leader-election.sh --election-type PREFERRED --path-to-json-file \"$here/%s\"", ElectionFile)
	}
	if len(s.MinISR) > 0 {
		sh.heading("Change the min ISR, once all replicas are in sync")
		sh.line("\tawait_in_sync")
		sh.apply("", s.MinISR)
	}
	return sh.end()
}

func (s *Script) rollbackScript(throttle int64) []byte {
	sh := s.newShell("Undoes "+FixesFile+", or as much of it as has run, on", throttle)
	if raised := without(s.MinISR, s.DuringMove); len(raised) > 0 {
		sh.heading("Put the min ISR back")
		sh.apply("", undoSteps(raised))
	}
	if len(s.Move.Forward.Partitions) > 0 {
		sh.heading("Put the replicas back")
		sh.move(RollbackMoveFile, MoveFile, nil)
		sh.apply("", undoSteps(s.DuringMove))
	}
	if len(s.Settings) > 0 {
		sh.heading("Put the other settings back")
		sh.apply("", undoSteps(slices.DeleteFunc(slices.Clone(s.Settings), Step.undoMayDelete)))
		for _, step := range s.Settings {
			if step.undoMayDelete() {
				notice := fmt.Sprintf("%s stays %s on %s, as going back to %s could delete records",
					step.Key, step.Value, step.Resource, step.effective)
				sh.line("\t%s", quote.Command("echo", notice))
			}
		}
	}
	return sh.end()
}

// undoSteps returns the steps that undo the given ones, in reverse order.
func undoSteps(steps []Step) []Step {
	back := slices.Clone(steps)
	slices.Reverse(back)
	for i := range back {
		back[i].Value, back[i].Why = back[i].Old, ""
	}
	return back
}

// shell is the text of a bash script.
type shell struct {
	strings.Builder
	headings int
}

func (s *Script) newShell(purpose string, throttle int64) *shell {
	doc, sh := s.Before.Document, &shell{}
	sh.line("#!/usr/bin/env bash\n# %s the Kafka cluster %s.", purpose, quote.Printable(doc.Name))
	sh.line("# Written by kafvet plan fixes. " +
		"It needs Kafka's tools on PATH, stops at the first failure, and can be run again.")
	sh.line("set -euo pipefail\n")
	if doc.Kafka.BootstrapServer == "" {
		sh.line("bootstrap_server=${KAFVET_BOOTSTRAP_SERVER:?set it to HOST:PORT}")
	} else {
		sh.line("bootstrap_server=${KAFVET_BOOTSTRAP_SERVER:-%s}", quote.Command(doc.Kafka.BootstrapServer))
	}
	sh.line("command_config=${KAFVET_COMMAND_CONFIG:-%s}", quote.Command(doc.Kafka.CommandConfig))
	sh.line("throttle=${KAFVET_THROTTLE:-%d} # bytes a second; a move ends only if that is more than the producers write",
		throttle)
	sh.line("here=$(dirname \"$0\")\n\nmain() {\n\techo \"Kafka at $bootstrap_server\"")
	return sh
}

func (sh *shell) line(format string, args ...any) { fmt.Fprintf(sh, format+"\n", args...) }

func (sh *shell) heading(text string) {
	sh.headings++
	sh.line("\n\t%s", quote.Command("echo", fmt.Sprintf("== %d. %s", sh.headings, text)))
}

// move writes a reassignment from the layout in one file to that in another. The steps in first run before it.
func (sh *shell) move(to, from string, first []Step) {
	sh.line("\tif needs_move %s %s; then", to, from)
	sh.apply("\t", first)
	sh.line("\t\tmove %[1]s\n\tfi\n\tclear_throttle %[1]s", to)
}

// apply writes a line for each step.
func (sh *shell) apply(indent string, steps []Step) {
	for _, step := range steps {
		entityType, name := step.Entity()
		words := []string{"set_config", entityType, name, fix.ConfigArgument(step.Key, step.Value)}
		if step.Value.IsZero() {
			words = []string{"delete_config", entityType, name, step.Key}
		}
		comment := ""
		if step.Why != "" {
			comment = " # " + quote.Printable(step.Why)
		}
		sh.line("\t%s%s%s", indent, quote.Command(words...), comment)
	}
}

func (sh *shell) end() []byte {
	if sh.headings == 0 {
		sh.line("\techo 'There is nothing to do.'")
	} else {
		sh.line("\n\techo Done.")
	}
	sh.line("}\n\n%s\nmain", functions)
	return []byte(sh.String())
}
