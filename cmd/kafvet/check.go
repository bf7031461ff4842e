package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/atomicfile"
	"github.com/kafvet/kafvet/internal/baseline"
	"github.com/kafvet/kafvet/internal/interrupt"
	"github.com/kafvet/kafvet/internal/quote"
	"github.com/kafvet/kafvet/internal/sections"
	"github.com/kafvet/kafvet/loader"
)

type checkFlags struct {
	in     inputFlags
	out    outputFlags
	failOn string
	strict bool
	narrow audit.Narrowing

	baseline, writeBaseline, since, snapshot, upgradeTo string
	against                                             []string
}

func checkCommand() *cobra.Command {
	flags := &checkFlags{failOn: string(audit.Error)}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Judge files, snapshots or a running cluster by the rules",
		Long: "Check judges nodes' properties, Compose, Kubernetes, Terraform and topic files, " +
			`clients' and loggers' configs, and
snapshots; with -b a running cluster, with --live those of the config, and with --logs server logs.
PATH is a file, a folder, or - for stdin. With none of these, the working folder is read.
With PATH and -b, the files describe that cluster: live values win, and differences are drift.

Exit codes: 0 passed, 1 findings at or above --fail-on, 2 the job was not fully done.`,
		Example: `  kafvet check config/
  kafvet check --topic 'payments.*' --rule min-isr
  kafvet check --since origin/main --format github
  kafvet check -b kafka:9092 --against yesterday.json --save-snapshot today.json
  kafvet check -b kafka:9093 --command-config client.properties --bootstrap-controller controller:9094
  kafvet check -b kafka:9092 --bootstrap-controller controller:9093 --upgrade-to 4.4
  kafvet check --live --report html=audit.html --save-snapshot audit.json
  kafvet check config/ -b kafka:9092 --report sarif=kafvet.sarif --report junit=kafvet.xml
  kafvet check snapshot.json --policy policy/ --fail-on warning --strict`,
		RunE: flags.run,
	}
	flags.in.register(cmd)
	flags.in.registerPolicies(cmd)
	flags.in.registerSample(cmd)
	flags.in.logs.register(cmd)
	flags.out.register(cmd)
	choiceFlag(cmd, &flags.failOn, "fail-on", "", "the lowest severity that gives exit 1",
		"error", "warning", "info", "never")
	cmd.Flags().BoolVar(&flags.strict, "strict", false,
		"exit 2 on any unread Kafka file, and any unknown that no waiver accepts")
	cmd.Flags().StringArrayVar(&flags.narrow.Rules, "rule", nil, "report only the rule `ID`; repeatable")
	cmd.Flags().StringArrayVar(&flags.narrow.Topics, "topic", nil,
		"report only what affects the topics that match `GLOB`; repeatable")
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "report only what is new or worse than in this `FILE`")
	cmd.Flags().StringVar(&flags.writeBaseline, "write-baseline", "", "accept today's findings, and write them to `FILE`")
	cmd.Flags().StringVar(&flags.since, "since", "",
		"review a change: report only what is new or worse than at the merge base with `GITREF`")
	cmd.Flags().StringArrayVar(&flags.against, "against", nil,
		"the same, against an earlier file, folder or snapshot at `PATH`; repeatable")
	cmd.Flags().StringVar(&flags.snapshot, "save-snapshot", "",
		"save what was judged to `FILE`, which you can check again later")
	cmd.Flags().StringVar(&flags.upgradeTo, "upgrade-to", "", "say what blocks an upgrade to Kafka `X.Y`, and its steps")
	cmd.MarkFlagsMutuallyExclusive("since", "write-baseline")
	cmd.MarkFlagsMutuallyExclusive("against", "write-baseline")
	cmd.MarkFlagsMutuallyExclusive("rule", "write-baseline")
	cmd.MarkFlagsMutuallyExclusive("topic", "write-baseline")
	cmd.MarkFlagsMutuallyExclusive("since", "save-snapshot")
	return cmd
}

func (c *checkFlags) isReview() bool { return c.since != "" || c.against != nil }

func (c *checkFlags) run(cmd *cobra.Command, paths []string) error {
	src, auditor, err := c.in.sourceAndAuditor(cmd, paths)
	if err != nil {
		return err
	}
	if err := auditor.Narrow(c.narrow); err != nil {
		return err
	}
	if c.baseline != "" {
		entries, err := interrupt.Wait(cmd.Context(), func() ([]baseline.Entry, error) { return baseline.Read(c.baseline) })
		if err != nil {
			return err
		}
		auditor.UseBaseline(entries)
	}
	switch { // an empty value is most likely an unset variable
	case cmd.Flags().Changed("since") && c.since == "":
		return errors.New("--since is empty")
	case cmd.Flags().Changed("upgrade-to") && c.upgradeTo == "":
		return errors.New("--upgrade-to is empty")
	case slices.Contains(c.against, ""):
		return errors.New("--against is empty")
	case c.isReview():
		src.options.Since, src.options.Against = c.since, c.against
		auditor.OnlyChanges()
	}
	src.options.UpgradeTo = c.upgradeTo
	c.skipUnneeded(src, auditor)
	loaded, inputErrs := src.read(cmd.Context())
	result := auditor.Check(cmd.Context(), loaded.Documents)
	result.AddUnread(loaded.Unread...) // there may be no document to carry them
	result.Errors = slices.Insert(result.Errors, 0, inputErrs...)
	if err := c.saveSnapshot(loaded, inputErrs); err != nil {
		result.AddError(err.Error())
	}
	if c.out.hasFormat("sarif") {
		inputs := &fixInputs{options: src.options, auditor: auditor}
		inputs.options.Note = nil // the first read has printed the notes
		if src.liveClusters() != nil {
			inputs.running = loaded.Documents
		}
		if err := suggestEdits(cmd.Context(), inputs, result); err != nil { // the verdict does not depend on them
			fmt.Fprintln(cmd.ErrOrStderr(), "note: SARIF gets no fixes:", quote.Printable(err.Error()))
		}
	}

	errs := append(c.out.write(cmd, result, c.strict), result.Errors...)
	strictErrs := strictFailures(result)
	switch {
	case len(errs) > 0:
		return errs
	case c.writeBaseline != "":
		return writeBaseline(cmd, c.writeBaseline, result)
	case c.strict && len(strictErrs) > 0:
		return strictErrs
	case c.failOn != "never" && result.Reaches(audit.Severity(c.failOn)):
		return errRefused
	}
	return nil
}

// strictFailures returns a line for each thing that fails --strict.
func strictFailures(result *audit.Result) (lines problems) {
	if n := result.Unaccepted(); n > 0 {
		lines = append(lines, fmt.Sprintf("--strict fails on unknown results: %d", n))
	}
	if n := len(result.Unread); n > 0 {
		lines = append(lines, fmt.Sprintf("--strict fails on unread Kafka files: %d", n))
	}
	return lines
}

// saveSnapshot writes the file of --save-snapshot, if that flag is given.
func (c *checkFlags) saveSnapshot(loaded *loader.Result, inputErrs problems) error {
	toSave := *loaded
	isAbsent := func(doc *cluster.Document) bool { return doc.Absent }
	toSave.Documents = slices.DeleteFunc(slices.Clone(loaded.Documents), isAbsent)
	isTerraformPlan := func(doc *cluster.Document) bool { return doc.Previous != nil && doc.Review == nil }
	switch {
	case c.snapshot == "" || len(toSave.Documents) == 0:
		return nil
	case slices.ContainsFunc(toSave.Documents, isTerraformPlan):
		return errors.New("--save-snapshot: a snapshot holds a cluster, and a Terraform plan is a change to one; " +
			"keep the plan itself")
	}
	// Leave out the errors of the --against inputs, or they would fail every later snapshot too.
	for _, err := range loaded.Errors {
		if errors.Is(err, loader.ErrEarlierInput) {
			isThisError := func(message string) bool { return message == err.Error() }
			inputErrs = slices.DeleteFunc(slices.Clone(inputErrs), isThisError)
		}
	}
	return writeSnapshot(c.snapshot, &toSave, inputErrs)
}

// skipUnneeded skips the requests for sections that no enabled rule needs and no report shows.
func (c *checkFlags) skipUnneeded(src *source, auditor *audit.Auditor) {
	var reported []cluster.Section
	if c.isReview() { // a review shows how much data, and which groups, a change affects
		reported = append(reported, cluster.Sizes, cluster.LogDirs, cluster.Groups)
	}
	if c.out.hasFormat("html") { // the HTML report shows who may do what
		reported = append(reported, cluster.ACLs, cluster.SCRAMUsers, cluster.Quotas)
	}
	for _, live := range src.liveClusters() {
		live.Skip = sections.Skippable(func(section cluster.Section) bool {
			forNextReview := c.snapshot != "" && section == cluster.Sizes && auditor.Reads(cluster.LogDirs)
			return auditor.Reads(section) || slices.Contains(reported, section) || forNextReview
		})
	}
}

func writeBaseline(cmd *cobra.Command, path string, result *audit.Result) error {
	entries := result.Baseline()
	text, err := baseline.Encode(entries)
	if err == nil {
		err = atomicfile.Write(path, text)
	}
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s; findings accepted: %d\n", quote.Printable(path), len(entries))
	}
	return err
}
