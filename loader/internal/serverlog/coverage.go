package serverlog

import (
	"fmt"
	"path"
	"strings"

	"github.com/kafvet/kafvet/cluster"
)

// logSet is a set of the log files that Kafka's stock logging config writes.
type logSet uint8

const (
	serverLog logSet = 1 << iota // a broker's
	controllerLog
	stateChangeLog
	cleanerLog
	authorizerLog
)

var logNames = []struct {
	log  logSet
	name string
}{
	{serverLog, "server"}, {controllerLog, "controller"}, {stateChangeLog, "state-change"},
	{cleanerLog, "log-cleaner"}, {authorizerLog, "kafka-authorizer"},
}

// stockLogsOf returns the logs that the stock config would write a record to, if the record's context shows that.
func stockLogsOf(context []byte) logSet {
	switch {
	case hasPrefix(context, "Broker id="):
		return stateChangeLog
	case hasPrefix(context, "Controller id=") && contains(context, " epoch="):
		// On ZooKeeper, the active controller logs its elections in the state change log.
		return stateChangeLog | controllerLog
	case hasPrefix(context, "QuorumController id="):
		return controllerLog
	case hasPrefix(context, "Partition "), hasPrefix(context, "LocalLog "), hasPrefix(context, "UnifiedLog "),
		hasPrefix(context, "GroupCoordinator "), hasPrefix(context, "Replica"), hasPrefix(context, "Broker"),
		hasPrefix(context, "KafkaServer "):
		return serverLog
	}
	return 0
}

// coverage records which logs were given. If a log is missing, the absence of its events proves nothing.
type coverage struct {
	given logSet
	// hasInfo means that some line is at INFO, as most events are.
	hasInfo bool
}

// addFile works out which logs a file stands for. It goes by the file's lines and also by its name,
// because a healthy log is often empty.
func (c *coverage) addFile(file string, lines logSet) {
	var named logSet
	name := strings.Replace(path.Base(file), "stage-change", "state-change", 1) // a typo in Kafka 4.0's config
	for _, l := range logNames {
		if strings.HasPrefix(name, l.name+".log") {
			named = l.log
		}
	}
	// Every node has a controller.log, so that name alone does not show a controller.
	c.given |= named&^controllerLog | lines
	// State changes in server.log, or in a file with no stock name, mean that the config puts all logs in one file.
	if named <= serverLog && lines&stateChangeLog != 0 {
		c.given |= serverLog | cleanerLog | authorizerLog
	}
}

func (c *coverage) gaps() []cluster.Gap {
	var gaps []cluster.Gap
	if !c.hasInfo {
		gaps = append(gaps, cluster.Gap{
			Section: cluster.LogEvents, Cause: cluster.Unknowable,
			Reason: "the logs have no line at INFO, which is where Kafka logs most of what goes wrong",
		})
	}
	for _, l := range logNames {
		if c.given&l.log != 0 {
			continue
		}
		reason := fmt.Sprintf("the logs show no sign of a %s.log; give --logs the whole folder of each node", l.name)
		if l.log == controllerLog {
			reason = "the logs show no active controller; " +
				"give --logs the whole folder of each node, controllers included"
		}
		file := cluster.Resource{Kind: cluster.KindFile, Name: l.name + ".log"}
		gaps = append(gaps, cluster.Gap{Resource: file, Cause: cluster.Unknowable, Reason: reason})
	}
	return gaps
}
