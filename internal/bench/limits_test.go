package bench

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/textfile"
)

// BenchmarkRefusal measures how soon input that is past a limit is refused, with 512 MB of memory to do it in.
func BenchmarkRefusal(b *testing.B) {
	capped := []string{"prlimit", "--data=536870912", kafvet(b), "check"}
	refuse := func(b *testing.B, name, limit string, words ...string) {
		b.Helper()
		measure(b, name, cost{}, func() cost {
			spent := run(b, 2, words...)
			if !strings.Contains(spent.stderr, limit) { // Go's exit code is 2 when it runs out of memory, too
				b.Fatalf("%s: want %q in:\n%.1000s", name, limit, spent.stderr)
			}
			return spent
		})
	}

	inputs := clitest.PastLimits()
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		b.Chdir(b.TempDir())
		for path, text := range inputs[name].Files {
			write(b, path, []byte(text))
		}
		refuse(b, name, inputs[name].Limit, append(capped, strings.Fields(inputs[name].Args)...)...)
	}

	// Each module calls the next twice. The instances up to the limit are read and judged, so this is too slow for a test.
	b.Chdir(b.TempDir())
	write(b, "m20/main.tf", []byte(clitest.TerraformTopic(`"t"`)))
	for i := range 20 {
		write(b, fmt.Sprintf("m%d/main.tf", i),
			fmt.Appendf(nil, "module \"m\" {\n  source = \"../m%d\"\n  count = 2\n}\n", i+1))
	}
	refuse(b, "Terraform's modules", "more than 100000 instances", capped...)

	b.Chdir(b.TempDir())
	padding := strings.Repeat("\n", 1024)
	write(b, "large.yaml", []byte(clitest.StrimziTopic+padding))
	must(b, os.Truncate("large.yaml", textfile.MaxSize+1))
	write(b, "large.json", []byte(`{"schema_version": 1, "clusters": [`+padding))
	must(b, os.Truncate("large.json", textfile.MaxListingSize+1))
	refuse(b, "large file", "limit of 64 MiB", append(capped, "large.yaml")...)
	refuse(b, "large snapshot", "limit of 2048 MiB", append(capped, "large.json")...)
	refuse(b, "endless stdin", "limit of 64 MiB", append([]string{"sh", "-c", `yes | "$@" -`, "sh"}, capped...)...)
}
