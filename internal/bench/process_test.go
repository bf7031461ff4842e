package bench

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const conftestModule = "github.com/open-policy-agent/conftest@v0.71.1"

var (
	keep    = flag.String("keep", "", "leave the programs and the clusters in this `folder`, to profile them")
	workDir string
)

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	workDir = *keep
	if workDir == "" {
		workDir, err = os.MkdirTemp("", "kafvet-bench-")
		defer os.RemoveAll(workDir)
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

var installed = map[string]bool{}

// install builds a program, once, and returns its path.
func install(b *testing.B, name, pkg string) string {
	b.Helper()
	if !installed[name] {
		cmd := exec.CommandContext(b.Context(), "go", "install", pkg)
		cmd.Env = append(os.Environ(), "GOBIN="+workDir)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("go install %s: %v\n%s", pkg, err, out)
		}
		installed[name] = true
	}
	return filepath.Join(workDir, name)
}

func kafvet(b *testing.B) string {
	b.Helper()
	return install(b, "kafvet", "../../cmd/kafvet")
}

// cost is what one run of a program took.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
	stderr    string
}

// run runs a program, which must exit with the given code.
func run(b *testing.B, code int, words ...string) cost {
	b.Helper()
	return runExpecting(b, []int{code}, words...)
}

// runExpecting runs a program, which must end with one of some exit codes. It goes through GNU time: a
// child of this process would start with this process's peak memory as its own.
func runExpecting(b *testing.B, codes []int, words ...string) cost {
	b.Helper()
	peak := filepath.Join(workDir, "peak")
	cmd := exec.CommandContext(b.Context(), "time",
		append([]string{"--quiet", "--format=%M", "--output=" + peak}, words...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	_, exited := errors.AsType[*exec.ExitError](err)
	if err != nil && !exited || !slices.Contains(codes, cmd.ProcessState.ExitCode()) {
		b.Fatalf("%q: %v, want exit %v\n%s", words, err, codes, &stderr)
	}
	text, err := os.ReadFile(peak)
	must(b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	must(b, err)
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), kilobytes / 1024, stderr.String()}
}

// measure reports the median run of some work as a sub-benchmark, and how it compares with that of another, if
// one is given.
func measure(b *testing.B, name string, base cost, work func() cost) (median cost) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		var runs []cost
		for b.Loop() {
			runs = append(runs, work())
		}
		median = medianOf(runs)
		median.report(b, base)
	})
	return median
}

// medianOf returns the run with the median time.
func medianOf(runs []cost) cost {
	slices.SortFunc(runs, func(x, y cost) int { return int(x.wall - y.wall) })
	return runs[len(runs)/2]
}

func (c cost) report(b *testing.B, base cost) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.wall.Seconds(), "s")
	b.ReportMetric(c.cpu.Seconds(), "cpu-s")
	b.ReportMetric(c.peakMB, "MB")
	if base.wall > 0 {
		b.ReportMetric(float64(c.wall)/float64(base.wall), "x-time")
		b.ReportMetric(float64(c.cpu)/float64(base.cpu), "x-cpu")
		b.ReportMetric(c.peakMB/base.peakMB, "x-memory")
	}
}

// command returns the work of running a program.
func command(b *testing.B, code int, words ...string) func() cost {
	b.Helper()
	return func() cost { return run(b, code, words...) }
}

// commandToVerdict returns the work of running kafvet to a verdict, whichever that is.
func commandToVerdict(b *testing.B, words ...string) func() cost {
	b.Helper()
	return func() cost { return runExpecting(b, []int{0, 1}, words...) }
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
