// Command kafvet audits Apache Kafka's files and running clusters against policies.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kafvet/kafvet/internal/quote"
)

//go:generate sh -c "go run . rules --format markdown > ../../docs/rules.md"

// errRefused is exit 1: there are findings, or the answer is no. The report has said why.
var errRefused = errors.New("refused")

// errInterrupted is exit 2, after Ctrl-C or SIGTERM.
var errInterrupted = errors.New("interrupted")

// problems is an error with several messages. It gives exit 2 like any other, and run prints each on its own line.
type problems []string

func (p problems) Error() string { return strings.Join(p, "; ") }

func problemsOf(errs []error) (lines problems) {
	for _, err := range errs {
		lines = append(lines, err.Error())
	}
	return lines
}

// orNil returns nil if there are none.
func (p problems) orNil() error {
	if len(p) == 0 {
		return nil
	}
	return p
}

func main() {
	tuneGC()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)   // a second Ctrl-C ends the process at once
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error like any other, and exit 2
	code := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "kafvet",
		Short: "Audit Apache Kafka's files and running clusters against policies",
		Long: `kafvet audits Apache Kafka. It judges the value that Kafka will really use, says where that
comes from, and never passes what it could not see. It never changes a cluster, and edits files
only under fix --write.

Exit codes: 0 passed, 1 findings or not safe, 2 the job was not fully done.`,
		Example: `  kafvet check config/                      broker and controller files
  kafvet check -b kafka:9092                a running cluster
  kafvet fix | git apply --allow-empty      mend what an edit can
  kafvet gate -b kafka:9092 --stop 3        may broker 3 stop now?
  kafvet explain min.insync.replicas config/`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("kafvet {{.Version}}\n")
	root.AddCommand(
		checkCommand(), diffCommand(), inputsCommand(), initCommand(), gateCommand(), leadersCommand(), lagCommand(),
		fixCommand(), planCommand(), snapshotCommand(), explainCommand(), rulesCommand(), testCommand(), versionCommand(),
	)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	switch {
	case ctx.Err() != nil: // the interrupt caused any other error, and a calling script must stop
		err = errInterrupted
	case err == nil:
		return 0
	case errors.Is(err, errRefused):
		return 1
	}
	lines, ok := errors.AsType[problems](err)
	if !ok {
		lines = problems{strings.Join(strings.Fields(err.Error()), " ")} // cobra's errors span several lines
	}
	for _, line := range lines {
		fmt.Fprintln(stderr, "kafvet:", quote.Printable(line))
	}
	return 2
}
