// Package kafkatest runs real Apache Kafka on loopback, from Maven Central's
// jars, for the tests that make a claim about Kafka's behaviour.
package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The releases that tests run: the newest, and the last with ZooKeeper.
const (
	Latest = "4.4.0"
	LastZK = "3.9.2"
)

// Releases has a patch release for each minor one in the catalogue, oldest first.
var Releases = []string{
	"2.8.2", "3.0.2", "3.1.2", "3.2.3", "3.3.2", "3.4.1", "3.5.2", "3.6.2", "3.7.2", "3.8.1", LastZK,
	"4.0.2", "4.1.2", "4.2.2", "4.3.2", Latest,
}

const (
	copyDependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
	log4jVersion     = "2.25.5"
)

// Require skips the test on a machine without Java and Maven. With CI=true it
// fails the test instead, so that CI cannot go green by running nothing.
func Require(tb testing.TB) {
	tb.Helper()
	for _, program := range []string{"java", "mvn"} {
		if _, err := exec.LookPath(program); err == nil {
			continue
		}
		why := fmt.Sprintf("%s needs real Kafka, which needs Java 17 and Maven: %s is not on PATH", tb.Name(), program)
		if os.Getenv("CI") == "true" {
			tb.Fatal(why)
		}
		// Without -v, go test hides all that a passing package prints.
		if tty, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil && !testing.Verbose() {
			_, _ = fmt.Fprintln(tty, "skipped:", why)
			_ = tty.Close()
		}
		tb.Skip(why)
	}
}

// Java returns a command that runs a class, or a source file, with a Kafka
// release on the classpath. The first use of a release downloads it.
func Java(ctx context.Context, version string, args ...string) (*exec.Cmd, error) {
	libs, err := jars(ctx, version)
	if err != nil {
		return nil, fmt.Errorf("fetching Kafka %s: %w", version, err)
	}
	// These JVMs are many and short-lived: start-up time matters, peak speed does not.
	jvm := []string{"-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", filepath.Join(libs, "*")}
	cmd := exec.CommandContext(ctx, "java", append(jvm, args...)...)
	dieWithParent(cmd)
	return cmd, nil
}

func cacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "kafvet-test")
	return dir, os.MkdirAll(dir, 0o750)
}

// jars returns the folder that holds a release. It is filled under another
// name and then renamed, as several test binaries may want it at once.
func jars(ctx context.Context, version string) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	libs := filepath.Join(cache, "kafka-"+version)
	if _, err := os.Stat(libs); err == nil {
		return libs, nil
	}
	work, err := os.MkdirTemp(cache, "download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), []byte(pom(version)), 0o600); err != nil {
		return "", err
	}
	mvn := exec.CommandContext(ctx, "mvn", "-q", "-B", copyDependencies, "-DoutputDirectory=libs",
		"-DincludeScope=runtime")
	mvn.Dir = work
	if out, err := mvn.CombinedOutput(); err != nil {
		return "", fmt.Errorf("mvn: %w\n%s", err, out)
	}
	if err := os.Rename(filepath.Join(work, "libs"), libs); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return libs, nil
}

func pom(version string) string {
	var deps strings.Builder
	add := func(group, artifact, version string) {
		fmt.Fprintf(&deps, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>",
			group, artifact, version)
	}
	add("org.apache.kafka", "kafka_2.13", version)
	add("org.apache.kafka", "kafka-tools", version)
	if !isBeforeKafka4(version) {
		add("org.apache.logging.log4j", "log4j-slf4j-impl", log4jVersion)
		add("org.apache.logging.log4j", "log4j-core", log4jVersion)
	}
	return `<project><modelVersion>4.0.0</modelVersion><groupId>kafvet</groupId><artifactId>kafkatest</artifactId>` +
		`<version>0</version><dependencies>` + deps.String() + `</dependencies></project>`
}

// isBeforeKafka4 reports whether a release is from before 4.0.
func isBeforeKafka4(version string) bool {
	return strings.HasPrefix(version, "3.") || strings.HasPrefix(version, "2.")
}
