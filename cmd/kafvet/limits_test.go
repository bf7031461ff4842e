package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/audit"
	"github.com/kafvet/kafvet/internal/clitest"
	"github.com/kafvet/kafvet/internal/textfile"
)

// reference is a way to make kafvet open a file that is not named on its command line.
type reference struct {
	file string
	// from is the file that refers to it, if any, and text is the content of from.
	from, text string
	args       string
}

var references = map[string]reference{
	"a walk":             {file: "server.properties"},
	"the default config": {file: ".kafvet.yaml"},
	"the config's data":  {"owners.yaml", ".kafvet.yaml", "data: [owners.yaml]", ""},
	"a policy folder":    {file: "a.rego", args: "--policy ."},
	"Compose's .env":     {".env", "compose.yml", clitest.ComposeNode, ""},
	"an env_file":        {"a.env", "compose.yml", clitest.ComposeNode + "    env_file: a.env\n", ""},
	"extends":            {"base", "compose.yml", clitest.ComposeNode + "    extends: {file: base, service: a}\n", ""},
	"an override":        {"compose.override.yml", "compose.yml", clitest.ComposeNode, ""},
	"a kustomization":    {"kustomization.yaml", "topic.yaml", clitest.StrimziTopic, ""},
	"Terraform's file()": {"name", "main.tf", clitest.TerraformTopic(`file("name")`), ""},
	"a Terraform module": {"m/main.tf", "main.tf", `module "m" { source = "./m" }`, "main.tf"},
	"tfvars":             {"terraform.tfvars", "main.tf", clitest.TerraformTopic(`"t"`), "main.tf"},
	"a mount": {
		file: "a.conf", from: "compose.yml",
		text: clitest.ComposeNode + "    volumes: [./a.conf:/mnt/shared/config/server.properties]\n",
	},
	"a trust store": {
		file: "trust.jks", from: "client", text: "security.protocol=SSL\nssl.truststore.location=trust.jks\n",
		args: "-b 127.0.0.1:1 --command-config client",
	},
}

// setUp writes the referring file, and returns the arguments that make kafvet follow the reference.
func (r reference) setUp(t *testing.T) []string {
	t.Helper()
	chdirBesideHealthyCluster(t)
	must(t, os.Mkdir("m", 0o750))
	if r.from != "" {
		writeFile(t, r.from, r.text)
	}
	return strings.Fields("check " + r.args)
}

// commandsNamingAFile are the command lines that name a file directly. A test appends the file.
var commandsNamingAFile = []string{
	"check", "check --config", "check --baseline", "check --data", "check --policy",
	"check -b 127.0.0.1:1 --command-config",
}

// chdirBesideHealthyCluster moves to a folder that passes, so that silently skipping a file there gives a false pass.
func chdirBesideHealthyCluster(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir+"/healthy", os.DirFS("../../examples/healthy")))
	t.Chdir(dir)
}

// writeSparse writes a text, and pads it to a size with zeros that take no room.
func writeSparse(t *testing.T, path, text string, size int64) {
	t.Helper()
	must(t, os.Truncate(writeFile(t, path, text+strings.Repeat("#\n", 512)), size))
}

func TestFileOverTheLimit(t *testing.T) {
	for name, r := range references {
		t.Run(name, func(t *testing.T) {
			args := r.setUp(t)
			writeSparse(t, r.file, "", textfile.MaxSize+1)
			kafvet(t, args...).WantRefusal(t, r.file, "over the limit of 64 MiB")
		})
	}
	for _, command := range commandsNamingAFile {
		t.Run(command, func(t *testing.T) {
			chdirBesideHealthyCluster(t)
			writeSparse(t, "large.rego", "", textfile.MaxListingSize+1)
			kafvet(t, strings.Fields(command+" large.rego")...).WantRefusal(t, "large.rego", "over the limit of")
		})
	}
	t.Run("a snapshot", func(t *testing.T) {
		chdirBesideHealthyCluster(t)
		writeSparse(t, "a.json", `{"schema_version": 1, "clusters": [`, textfile.MaxListingSize+1)
		kafvet(t, "check").WantRefusal(t, "a.json: it is over the limit of 2048 MiB")
	})
	t.Run("stdin that never ends", func(t *testing.T) {
		var stderr bytes.Buffer
		code := run(t.Context(), []string{"check", "-"}, endlessReader{}, new(bytes.Buffer), &stderr)
		outcome{Code: code, Stderr: stderr.String()}.WantRefusal(t, "stdin", "over the limit of 64 MiB")
	})
}

type endlessReader struct{}

func (endlessReader) Read(p []byte) (int, error) { return copy(p, strings.Repeat("y\n", len(p))), nil }

// The Kafka resources may come last, as in the output of helm template.
func TestLargeFileInAFolder(t *testing.T) {
	chdirBesideHealthyCluster(t)
	padding := strings.Repeat("# "+strings.Repeat("x", 1021)+"\n", 5<<10)
	writeFile(t, "all.yaml", padding+clitest.StrimziTopic)
	check(t).Finding(t, "replication-factor", "topic t")

	writeSparse(t, "all.yaml", padding, textfile.MaxSize+1)
	if got := kafvet(t, "check"); got.Code != 0 {
		t.Errorf("a file with no sign of Kafka is not skipped: %s", got.Stderr)
	}
	file, err := os.OpenFile("all.yaml", os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteString(clitest.StrimziTopic)
	must(t, err)
	must(t, file.Close())
	kafvet(t, "check").WantRefusal(t, "all.yaml: it is over the limit of 64 MiB, and may be Kafka's")
}

func TestLogThatUnpacksWithoutEnd(t *testing.T) {
	t.Parallel()
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, err := w.Write(make([]byte, 16<<20))
	must(t, errors.Join(err, w.Close()))
	log := writeFile(t, t.TempDir()+"/server.log.gz", strings.Repeat(member.String(), 256))
	kafvet(t, "check", "--logs", log).WantRefusal(t, "server.log.gz", "unpacks to over 500 times its size")
}

func TestNestingAndExpansion(t *testing.T) {
	for name, input := range clitest.PastLimits() {
		t.Run(name, func(t *testing.T) {
			chdirBesideHealthyCluster(t)
			for path, text := range input.Files {
				writeFile(t, path, text)
			}
			got := kafvet(t, strings.Fields("check "+input.Args)...)
			if len(input.Files) > 2 { // each of the files that were still open has a line
				got.Stderr = slices.Collect(strings.Lines(got.Stderr))[0]
			}
			got.WantRefusal(t, input.File, input.Limit)
		})
	}
}

func TestLongChainOfMergesIsFollowed(t *testing.T) {
	chdirBesideHealthyCluster(t)
	merges := "m0: &m0 {unclean.leader.election.enable: true}\n" + clitest.Chain("m%[1]d: &m%[1]d {<<: *m%[2]d}", 1100)
	writeFile(t, "a.yaml", merges+strings.Replace(clitest.StrimziTopic, "replicas: 1", "replicas: 3, config: *m1100", 1))
	check(t).Want(t, audit.Failed, "unclean-election")
}

// A large snapshot is read from the disk piece by piece, and a small one from memory.
func TestLargeSnapshotIsReadAsASmallOne(t *testing.T) {
	chdirBesideHealthyCluster(t)
	writeFile(t, "topic.yaml", clitest.StrimziTopic)
	small := kafvet(t, "snapshot", "topic.yaml").Stdout
	large := strings.Replace(small, `"topics": [`, strings.Repeat("\n", 5<<20)+`"topics": [`, 1)
	for name, text := range map[string]string{"as written": large, "with a byte order mark": "\ufeff" + large} {
		t.Run(name, func(t *testing.T) {
			check(t, writeFile(t, "large.json", text)).Finding(t, "replication-factor", "topic t")
		})
	}

	cut := large[:len(large)-len("]\n}\n")]
	line := fmt.Sprintf("large.json:%d: broken JSON", 1+strings.Count(cut, "\n"))
	kafvet(t, "check", writeFile(t, "large.json", cut)).WantRefusal(t, line)
	kafvet(t, "check", writeFile(t, "large.json", large+"{}")).WantRefusal(t, "large.json:", "broken JSON")
}
