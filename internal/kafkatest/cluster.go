package kafkatest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Mode says where a cluster keeps its metadata.
type Mode int

// The modes.
const (
	Dedicated Mode = iota // KRaft, with one controller that is not a broker
	Combined              // KRaft, every broker a controller too
	ZooKeeper
)

// ControllerID is the id of the dedicated controller, or of ZooKeeper. Brokers count from 1.
const ControllerID = 100

// Settings are the lines of a properties file.
type Settings map[string]string

func (s Settings) String() string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&text, "%s=%s\n", key, s[key])
	}
	return text.String()
}

// Options describe a cluster. The zero value is three brokers of the latest
// release and a dedicated controller.
type Options struct {
	Version    string
	Mode       Mode
	Brokers    int
	Racks      []string // by broker
	Broker     Settings // for every broker
	Controller Settings // for the dedicated controller
	Node       map[int]Settings
	Format     []string // more arguments for kafka-storage.sh format
	// Listeners are every broker's, beside the PLAINTEXT one that the methods of Cluster use.
	Listeners []Listener
	// Authorizer turns ACLs on. Whoever comes through a listener without a login is a super user.
	Authorizer bool
	JVM        []string // more arguments for java, for nodes and tools alike
}

// Cluster is a running cluster. It ends with the test that started it, so
// tests share one by being subtests of that test.
type Cluster struct {
	// ConfigDir holds each Kafka node's file, and nothing else:
	// broker-ID.properties and controller.properties.
	ConfigDir string

	opts        Options
	dir         string
	brokers     map[int]string // addresses by id
	controllers map[int]string
	listeners   map[string]map[int]string // the addresses of Options.Listeners, by name and id
	running     map[int]*process
}

// Start starts a cluster and waits until every node is up.
func Start(tb testing.TB, opts Options) *Cluster {
	tb.Helper()
	Require(tb)
	if opts.Mode == ZooKeeper {
		opts.Version = cmp.Or(opts.Version, LastZK)
	}
	opts.Version = cmp.Or(opts.Version, Latest)
	opts.Brokers = cmp.Or(opts.Brokers, 3)

	cache, err := cacheDir()
	check(tb, err)
	dir, err := os.MkdirTemp(cache, "cluster-") //nolint:usetesting // data under /tmp is a misconfiguration
	check(tb, err)
	c := &Cluster{ConfigDir: filepath.Join(dir, "config"), opts: opts, dir: dir, running: map[int]*process{}}
	tb.Cleanup(func() {
		for _, p := range c.running {
			p.kill()
		}
		check(tb, os.RemoveAll(dir))
	})
	check(tb, os.Mkdir(c.ConfigDir, 0o750))
	c.writeLogConfig(tb)
	c.assignPorts(tb)

	ids := slices.Sorted(maps.Keys(c.brokers))
	if opts.Mode != Combined {
		ids = append(ids, ControllerID)
	}
	for _, id := range ids {
		c.writeConfig(tb, id)
	}
	if opts.Mode == ZooKeeper {
		c.Boot(tb, ControllerID)
		c.Boot(tb, ids[:len(ids)-1]...)
		return c
	}
	c.format(tb, rand.Text()[:21]+"A", ids...) // 16 bytes in base64: the last character carries two bits
	c.Boot(tb, ids...)
	return c
}

// Bootstrap returns the brokers' addresses, as -b takes them.
func (c *Cluster) Bootstrap() string { return joinByID(c.brokers) }

// Address returns one broker's address.
func (c *Cluster) Address(id int) string { return c.brokers[id] }

// BootstrapController returns the addresses of the controllers' listeners.
func (c *Cluster) BootstrapController() string { return joinByID(c.controllers) }

// File returns the path of a node's properties file.
func (c *Cluster) File(id int) string {
	switch {
	case id != ControllerID && id != MigrationControllerID:
		return filepath.Join(c.ConfigDir, fmt.Sprintf("broker-%d.properties", id))
	case c.isZooKeeper(id):
		return filepath.Join(c.dir, "zookeeper.properties")
	default:
		return filepath.Join(c.ConfigDir, "controller.properties")
	}
}

func joinByID(addresses map[int]string) string {
	var list []string
	for _, id := range slices.Sorted(maps.Keys(addresses)) {
		list = append(list, addresses[id])
	}
	return strings.Join(list, ",")
}

func (c *Cluster) assignPorts(tb testing.TB) {
	tb.Helper()
	// All stay open until the last is chosen, or the kernel could hand one out twice.
	var held []net.Listener
	free := func() string {
		l, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
		check(tb, err)
		held = append(held, l)
		return l.Addr().String()
	}
	c.brokers, c.controllers = map[int]string{}, map[int]string{}
	for id := 1; id <= c.opts.Brokers; id++ {
		c.brokers[id] = free()
		if c.opts.Mode == Combined {
			c.controllers[id] = free()
		}
	}
	if c.opts.Mode != Combined {
		c.controllers[ControllerID] = free()
	}
	c.listeners = map[string]map[int]string{}
	for _, l := range c.opts.Listeners {
		if l.Name != ControllerListener {
			c.listeners[l.Name] = map[int]string{}
			for id := range c.brokers {
				c.listeners[l.Name][id] = free()
			}
		}
	}
	for _, l := range held {
		check(tb, l.Close())
	}
}

func (c *Cluster) writeConfig(tb testing.TB, id int) {
	tb.Helper()
	settings := c.settings(id)
	maps.Copy(settings, c.opts.Node[id])
	check(tb, os.WriteFile(c.File(id), []byte(settings.String()), 0o600))
}

func (c *Cluster) settings(id int) Settings {
	data := c.dataDir(id)
	if c.isZooKeeper(id) {
		host, port, _ := strings.Cut(c.controllers[id], ":")
		return Settings{"dataDir": data, "clientPortAddress": host, "clientPort": port, "admin.enableServer": "false"}
	}
	s := Settings{"log.dirs": data}
	var roles, listeners []string
	own := c.opts.Controller
	if address, ok := c.brokers[id]; ok {
		roles = []string{"broker"}
		listeners = []string{"PLAINTEXT://" + address}
		own = c.opts.Broker
		s["advertised.listeners"] = listeners[0]
		s["offsets.topic.num.partitions"] = "3"
		s["group.initial.rebalance.delay.ms"] = "0"
		if id <= len(c.opts.Racks) {
			s["broker.rack"] = c.opts.Racks[id-1]
		}
	}
	if address, ok := c.controllers[id]; ok {
		roles = append(roles, "controller")
		listeners = append(listeners, "CONTROLLER://"+address)
	}
	s["listeners"] = strings.Join(listeners, ",")
	if c.opts.Mode == ZooKeeper {
		s["broker.id"] = strconv.Itoa(id)
		s["zookeeper.connect"] = c.controllers[ControllerID]
	} else {
		voters := map[int]string{}
		for voter, address := range c.controllers {
			voters[voter] = fmt.Sprintf("%d@%s", voter, address)
		}
		s["node.id"] = strconv.Itoa(id)
		s["process.roles"] = strings.Join(roles, ",")
		s["controller.listener.names"] = "CONTROLLER"
		s["controller.quorum.voters"] = joinByID(voters)
	}
	c.secure(id, s)
	maps.Copy(s, own)
	return s
}

func (c *Cluster) dataDir(id int) string { return filepath.Join(c.dir, "data-"+strconv.Itoa(id)) }

func (c *Cluster) isZooKeeper(id int) bool { return c.opts.Mode == ZooKeeper && id == ControllerID }

func (c *Cluster) format(tb testing.TB, clusterID string, ids ...int) {
	tb.Helper()
	var started []*process
	for _, id := range ids {
		args := []string{"kafka.tools.StorageTool", "format", "--cluster-id=" + clusterID, "-c", c.File(id)}
		started = append(started, c.launch(tb, id, append(args, c.opts.Format...)...))
	}
	for _, p := range started {
		<-p.done
		if !p.cmd.ProcessState.Success() {
			tb.Fatalf("Kafka refused a node's config:\n%s", p.tail())
		}
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
