package kafkatest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const waitTimeout = 3 * time.Minute

var startedLine = regexp.MustCompile(`Kafka Server started|\] started \(kafka\.server|binding to port`)

type process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended
	<-p.done
}

func (p *process) output() []byte {
	text, _ := os.ReadFile(p.log) // an unreadable log shows as a node that never starts
	return text
}

func (p *process) tail() []byte {
	text := p.output()
	return text[max(0, len(text)-4000):]
}

// Launch starts nodes that are not running, and does not wait for them.
func (c *Cluster) Launch(tb testing.TB, ids ...int) {
	tb.Helper()
	for _, id := range ids {
		main := "kafka.Kafka"
		if c.isZooKeeper(id) {
			main = "org.apache.zookeeper.server.ZooKeeperServerMain"
		}
		c.running[id] = c.launch(tb, id, main, c.File(id))
	}
}

// UseVersion has the nodes that start from now on run another release.
func (c *Cluster) UseVersion(version string) { c.opts.Version = version }

// Relaunch restarts a node on a logging config, as Kafka's scripts would with LOG_DIR set, and waits until it answers.
// Each of properties is a system property, as KEY=VALUE.
func (c *Cluster) Relaunch(tb testing.TB, id int, logConfig, logDir string, properties ...string) {
	tb.Helper()
	c.Stop(tb, id)
	args := []string{logConfigFlag(c.opts.Version, logConfig), "-Dkafka.logs.dir=" + logDir} // of two flags the later wins
	for _, property := range properties {
		args = append(args, "-D"+property)
	}
	c.running[id] = c.launch(tb, id, append(args, "kafka.Kafka", c.File(id))...)
	client := c.Client(tb)
	Eventually(tb, fmt.Sprintf("node %d to answer", id), func() bool {
		metadata, err := kmsg.NewPtrMetadataRequest().RequestWith(tb.Context(), client)
		return err == nil && slices.ContainsFunc(metadata.Brokers, func(b kmsg.MetadataResponseBroker) bool {
			return int(b.NodeID) == id
		})
	})
}

func logConfigFlag(version, path string) string {
	if isBeforeKafka4(version) {
		return "-Dlog4j.configuration=file:" + path
	}
	return "-Dlog4j2.configurationFile=" + path
}

// Boot starts nodes that are not running, and waits until they are up.
func (c *Cluster) Boot(tb testing.TB, ids ...int) {
	tb.Helper()
	c.Launch(tb, ids...)
	for _, id := range ids {
		p := c.running[id]
		Eventually(tb, fmt.Sprintf("node %d to start", id), func() bool {
			select {
			case <-p.done:
				tb.Fatalf("node %d ended while starting:\n%s", id, p.tail())
			default:
			}
			return startedLine.Match(p.output())
		})
	}
}

// Stop shuts nodes down cleanly, as kafka-server-stop.sh does, and waits for them to end.
func (c *Cluster) Stop(tb testing.TB, ids ...int) {
	tb.Helper()
	for _, id := range ids {
		check(tb, c.running[id].cmd.Process.Signal(syscall.SIGTERM))
	}
	for _, id := range ids {
		select {
		case <-c.running[id].done:
		case <-time.After(waitTimeout):
			tb.Fatalf("node %d did not stop:\n%s", id, c.running[id].tail())
		}
		delete(c.running, id)
	}
}

// Kill ends nodes with no shutdown, as a crash does.
func (c *Cluster) Kill(ids ...int) {
	for _, id := range ids {
		c.running[id].kill()
		delete(c.running, id)
	}
}

// Freeze suspends a node, as a long pause or a dying disk does. It stays listed for a while, and its ports
// still connect.
func (c *Cluster) Freeze(tb testing.TB, id int) {
	tb.Helper()
	c.signal(tb, id, "STOP")
}

// Thaw lets a frozen node run on.
func (c *Cluster) Thaw(tb testing.TB, id int) {
	tb.Helper()
	c.signal(tb, id, "CONT")
}

// signal goes through the shell, as package syscall lacks these signals on some systems.
func (c *Cluster) signal(tb testing.TB, id int, name string) {
	tb.Helper()
	kill := fmt.Sprintf("kill -%s %d", name, c.running[id].cmd.Process.Pid)
	check(tb, exec.CommandContext(tb.Context(), "sh", "-c", kill).Run())
}

// Eventually waits until ok is true, and fails the test if that takes minutes.
func Eventually(tb testing.TB, what string, ok func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(waitTimeout); !ok(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (c *Cluster) launch(tb testing.TB, id int, args ...string) *process {
	tb.Helper()
	// A node started by a subtest outlives that subtest.
	cmd := c.java(context.WithoutCancel(tb.Context()), tb, "INFO", args...)
	log, err := os.CreateTemp(c.dir, fmt.Sprintf("node-%d-*.log", id))
	check(tb, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	check(tb, cmd.Start())
	p := &process{cmd: cmd, log: log.Name(), done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // whoever cares reads ProcessState
		close(p.done)
	}()
	return p
}

func (c *Cluster) java(ctx context.Context, tb testing.TB, logLevel string, args ...string) *exec.Cmd {
	tb.Helper()
	logConfig := logConfigFlag(c.opts.Version, c.logConfig())
	cmd, err := Java(ctx, c.opts.Version, slices.Concat([]string{logConfig, "-Dlevel=" + logLevel}, c.opts.JVM, args)...)
	check(tb, err)
	return cmd
}

func (c *Cluster) logConfig() string {
	if isBeforeKafka4(c.opts.Version) {
		return filepath.Join(c.dir, "log4j.properties")
	}
	return filepath.Join(c.dir, "log4j2.properties")
}

// writeLogConfig writes a config for each Log4j, as a cluster may be upgraded from one to the other.
func (c *Cluster) writeLogConfig(tb testing.TB) {
	tb.Helper()
	const log4j2 = `rootLogger=${sys:level}, console
appender.console.type=Console
appender.console.name=console
appender.console.target=SYSTEM_ERR
appender.console.layout.type=PatternLayout
appender.console.layout.pattern=[%d] %p %m (%c)%n
`
	const log4j = `log4j.rootLogger=${level}, console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.Target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=[%d] %p %m (%c)%n
`
	check(tb, os.WriteFile(filepath.Join(c.dir, "log4j.properties"), []byte(log4j), 0o600))
	check(tb, os.WriteFile(filepath.Join(c.dir, "log4j2.properties"), []byte(log4j2), 0o600))
}
