package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/cmd/kafvet/internal/initconfig"
	"github.com/kafvet/kafvet/internal/atomicfile"
	"github.com/kafvet/kafvet/internal/config"
	"github.com/kafvet/kafvet/internal/quote"
)

const configName = initconfig.FileName

func initCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "init [PATH...]",
		Short: "Write a " + configName + " that fits the repository",
		Long: `Init reads PATH, or the working folder, as check does, and writes ` + configName + ` in the working folder.
The file lists the clusters that were found, and gives the development profile to an environment such as dev or local.
Apart from that profile, the file does not change what check finds.`,
		Example: `  kafvet init
  kafvet init deploy/ --force`,
		RunE: func(cmd *cobra.Command, paths []string) error { return runInit(cmd, paths, force) },
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the config that is here, or hide one in a folder above")
	return cmd
}

func runInit(cmd *cobra.Command, paths []string, force bool) error {
	if slices.Contains(paths, "-") {
		return errors.New("init takes files and folders, since a config cannot name stdin")
	}
	if !force {
		switch old, err := config.Find(); {
		case err != nil:
			return fmt.Errorf("%w; --force writes a new config", err)
		case old.Path != "":
			return fmt.Errorf("%s is already the config here; --force writes a new one", old.Path)
		}
	}
	roots := paths
	if len(roots) == 0 {
		roots = []string{"."}
	}
	docs, errs := initconfig.Load(cmd.Context(), roots, &config.File{})
	if len(errs) > 0 {
		return problemsOf(errs)
	}
	text, err := initconfig.Generate(cmd.Context(), roots, docs)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(configName, text); err != nil {
		return err
	}
	check := quote.Command(append([]string{"kafvet", "check"}, paths...)...)
	return printText(cmd, fmt.Sprintf(`wrote %s; clusters found: %d
To accept today's findings, and from then on fail only on what is new or worse:
  %[3]s --write-baseline kafvet-baseline.json
  %[3]s --baseline kafvet-baseline.json
`, configName, len(docs), check))
}
