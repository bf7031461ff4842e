package plan

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/quote"
)

// RecoveryRound holds the elections that need the same brokers stopped. It ends with those brokers running again.
type RecoveryRound struct {
	Stop       []int32     `json:"stop"`
	Partitions []Partition `json:"partitions"`
	// Objections say why the gate would refuse the stop after the earlier rounds. HarmedTopics are the topics at risk.
	Objections   []string `json:"objections,omitempty"`
	HarmedTopics []string `json:"harmed_topics,omitempty"`
	// Steps is empty if the stop would leave no controller quorum to hold the elections.
	Steps []RecoveryStep `json:"steps"`

	offline     []*OfflinePartition
	losesQuorum bool
}

// RecoveryStep is one thing for the operator to do.
type RecoveryStep struct {
	Action  RecoveryAction `json:"action"`
	Text    string         `json:"text"`
	Command string         `json:"command,omitempty"`
}

// RecoveryAction is the kind of a step.
type RecoveryAction string

// The actions, in the order of a round.
const (
	AskGate       RecoveryAction = "gate"
	StopBrokers   RecoveryAction = "stop"
	ConfirmChoice RecoveryAction = "confirm"
	ElectUnclean  RecoveryAction = "elect"
	StartBrokers  RecoveryAction = "start"
)

// planRounds groups the elections by the brokers to stop, and orders the groups. A later stop can harm a partition that
// an earlier round brought back, so each stop is judged on the cluster as the earlier rounds leave it.
func planRounds(doc *cluster.Document, partitions []OfflinePartition, opts RecoveryOptions) []RecoveryRound {
	var noStop, accepted, refused []RecoveryRound
	for _, round := range groupByStop(partitions) {
		round.judge(doc, opts)
		switch {
		case len(round.Stop) == 0:
			noStop = append(noStop, round)
		case round.Objections == nil:
			accepted = append(accepted, round)
		default:
			refused = append(refused, round)
		}
	}
	// The elections that need no stop come first, unless that makes the gate refuse a stop.
	rounds := slices.Concat(noStop, accepted, refused)
	if refusals := judgeInOrder(doc, rounds, opts); refusals > len(refused) && noStop != nil {
		if later := slices.Concat(accepted, noStop, refused); judgeInOrder(doc, later, opts) < refusals {
			rounds = later
		}
	}
	for i := range rounds {
		rounds[i].Steps = rounds[i].steps(doc, opts.GateArgs)
	}
	return append([]RecoveryRound{}, rounds...)
}

func groupByStop(partitions []OfflinePartition) (rounds []RecoveryRound) {
	for i := range partitions {
		p := &partitions[i]
		if !p.needsElection() {
			continue
		}
		at := slices.IndexFunc(rounds, func(r RecoveryRound) bool { return slices.Equal(r.Stop, p.StopFirst) })
		if at < 0 {
			at = len(rounds)
			rounds = append(rounds, RecoveryRound{Stop: p.StopFirst})
		}
		rounds[at].Partitions = append(rounds[at].Partitions, p.Partition)
		rounds[at].offline = append(rounds[at].offline, p)
	}
	return rounds
}

// judgeInOrder judges each round after those before it, and returns how many the gate refuses.
func judgeInOrder(doc *cluster.Document, rounds []RecoveryRound, opts RecoveryOptions) (refusals int) {
	for i := range rounds {
		rounds[i].judge(doc, opts)
		if rounds[i].Objections != nil {
			refusals++
		}
		if !rounds[i].losesQuorum {
			doc = rounds[i].applyTo(doc)
		}
	}
	return refusals
}

func (r *RecoveryRound) judge(doc *cluster.Document, opts RecoveryOptions) {
	r.Objections, r.HarmedTopics, r.losesQuorum = nil, nil, false
	if len(r.Stop) == 0 {
		return
	}
	switch blocked, err := opts.Judge(doc, r.Stop); {
	case err != nil:
		r.Objections = []string{"kafvet cannot tell whether the stop is safe: " + err.Error()}
	case blocked != nil:
		r.Objections, r.HarmedTopics, r.losesQuorum = blocked.Reasons, blocked.Topics, blocked.LosesQuorum
	}
}

// applyTo returns a copy of the document in which the round is over, and the live replicas have caught up.
func (r *RecoveryRound) applyTo(doc *cluster.Document) *cluster.Document {
	elected := map[Partition]*OfflinePartition{}
	for _, o := range r.offline {
		elected[o.Partition] = o
	}
	after := *doc
	after.Nodes, after.Topics = slices.Clone(doc.Nodes), slices.Clone(doc.Topics)
	for i := range after.Topics {
		topic := &after.Topics[i]
		topic.Partitions = slices.Clone(topic.Partitions)
		for j := range topic.Partitions {
			p := &topic.Partitions[j]
			if o := elected[Partition{topic.Name, p.ID}]; o != nil {
				p.Leader, p.ISR, p.Recovery = *o.Best, nil, nil
				for _, replica := range o.Replicas {
					p.ISR = append(p.ISR, replica.ID)
				}
			}
		}
	}
	after.Derive()
	return &after
}

func (r *RecoveryRound) steps(doc *cluster.Document, gateArgs []string) []RecoveryStep {
	steps := []RecoveryStep{}
	if r.losesQuorum {
		return steps
	}
	kafka := r.connection(doc)
	kafvet := func(words ...string) []string {
		return slices.Concat([]string{"kafvet"}, words, kafka.Connection("kafvet"))
	}
	confirm := "Check that Kafka would now elect each broker named below."
	if len(r.Stop) > 0 {
		gate := append(kafvet("gate"), "--stop", quote.List(r.Stop, ","), "--ignore-offline", "--wait", "10m")
		steps = append(steps,
			RecoveryStep{AskGate, "Ask whether the other partitions can spare " + withNoun("broker", r.Stop) + ".",
				quote.Command(append(gate, gateArgs...)...)},
			RecoveryStep{Action: StopBrokers, Text: "Stop " + withNoun("broker", r.Stop) + "."},
		)
		confirm += " Expect a warning about what you have stopped."
	}
	steps = append(steps, RecoveryStep{ConfirmChoice, confirm, quote.Command(kafvet("plan", "recover")...)})
	for _, o := range r.offline {
		steps = append(steps, RecoveryStep{
			ElectUnclean,
			fmt.Sprintf("Elect broker %d for %s, which then ends at offset %d.",
				*o.Best, o.Partition, *o.replica(*o.Best).EndOffset),
			toolCommand(kafka, "kafka-leader-election.sh",
				"--election-type", "UNCLEAN", "--topic", o.Topic, "--partition", fmt.Sprint(o.Partition.Partition)),
		})
	}
	if len(r.Stop) > 0 {
		steps = append(steps, RecoveryStep{Action: StartBrokers, Text: "Start " + withNoun("broker", r.Stop) + " again."})
	}
	return steps
}

// connection returns the connection for the round's commands. It adds a broker that stays up to the bootstrap servers,
// as those may name only brokers that the round stops.
func (r *RecoveryRound) connection(doc *cluster.Document) cluster.Kafka {
	kafka := doc.Kafka
	survivor := doc.Node(fmt.Sprint(*r.offline[0].Best))
	if len(r.Stop) == 0 || survivor == nil || survivor.Port == 0 || kafka.BootstrapServer == "" {
		return kafka
	}
	address := net.JoinHostPort(survivor.Host, fmt.Sprint(survivor.Port))
	if !slices.Contains(strings.Split(kafka.BootstrapServer, ","), address) {
		kafka.BootstrapServer += "," + address
	}
	return kafka
}
