package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/atomicfile"
	"github.com/kafvet/kafvet/internal/fix/script"
	"github.com/kafvet/kafvet/internal/quote"
)

type planFixesFlags struct {
	in       inputFlags
	out      string
	throttle int64
}

func planFixesCommand() *cobra.Command {
	flags := &planFixesFlags{}
	cmd := &cobra.Command{
		Use:   "fixes --out DIR [PATH...]",
		Short: "Write a script for all that Kafka's tools can mend, in a safe order, and a rollback script",
		Long: "Fixes writes DIR/fixes.sh and DIR/rollback.sh, with their JSON files. " +
			`Each step was first tried on a copy of what
was read. Give the cluster's files as PATH too: what they own is then left to kafvet fix.`,
		Example: `  kafvet plan fixes -b kafka:9092 --bootstrap-controller controller:9093 --out mend
  less mend/fixes.sh
  mend/fixes.sh`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	flags.in.registerPolicies(cmd)
	cmd.Flags().StringVar(&flags.out, "out", "", "write the files to `DIR`")
	cmd.Flags().Int64Var(&flags.throttle, "throttle", defaultThrottle, "copy replicas at no more than `BYTES` a second")
	return cmd
}

func (p *planFixesFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case p.out == "":
		return errors.New("say where to write the script, with --out DIR")
	case p.throttle <= 0:
		return errors.New("--throttle must be above zero")
	}
	src, auditor, err := p.in.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	src.skipAllBut(cluster.Reassignments, cluster.LogDirs, cluster.Disks, cluster.Sizes, cluster.ACLs)
	doc, err := src.loadComplete(cmd.Context(), cluster.Topics, cluster.Partitions, cluster.Reassignments)
	if err != nil {
		return err
	}
	if doc.Kafka.CommandConfig != "" { // the script may be run from another folder
		if doc.Kafka.CommandConfig, err = filepath.Abs(doc.Kafka.CommandConfig); err != nil {
			return err
		}
	}
	planned, err := script.Plan(cmd.Context(), doc, auditor.Judge, diskWarningPercent(auditor))
	if err != nil {
		return err
	}
	files := planned.Files(p.throttle)
	archive, err := archiveEarlierScript(p.out, files)
	if err != nil {
		return err
	}
	if err := writeScript(p.out, files); err != nil {
		return err
	}
	text := planned.Summary()
	if archive != "" {
		text += "The plan that was there is now in " + quote.Printable(archive) + ".\n"
	}
	if !planned.Empty() {
		text += fmt.Sprintf("Read %s, and run it. %s is the rollback.\n",
			quote.Command(filepath.Join(p.out, script.FixesFile)), quote.Command(filepath.Join(p.out, script.RollbackFile)))
	}
	if err := printText(cmd, text); err != nil {
		return err
	}
	return problems(doc.Failures()).orNil()
}

// archiveEarlierScript moves an earlier plan into a subfolder, because its rollback may still be needed. It returns
// that folder, or "" if there is no earlier plan or the new one has the same rollback.
func archiveEarlierScript(dir string, files map[string][]byte) (string, error) {
	differs := func(name string) bool {
		old, err := os.ReadFile(filepath.Join(dir, name))
		return err == nil && !bytes.Equal(old, files[name])
	}
	if !slices.ContainsFunc([]string{script.RollbackFile, script.RollbackMoveFile}, differs) {
		return "", nil
	}
	archive, err := os.MkdirTemp(dir, "earlier-")
	if err != nil {
		return "", err
	}
	for _, name := range []string{
		script.FixesFile, script.RollbackFile, script.MoveFile, script.RollbackMoveFile,
		script.ElectionFile, script.MoveStartedFile,
	} {
		err := os.Rename(filepath.Join(dir, name), filepath.Join(archive, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return archive, nil
}

func writeScript(dir string, files map[string][]byte) error {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := atomicfile.Write(path, text); err != nil {
			return err
		}
		if filepath.Ext(name) == ".sh" {
			if err := os.Chmod(path, 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}
