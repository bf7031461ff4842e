package format

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/source"
)

const (
	// smallFile is the size up to which every file is offered to every format.
	smallFile = 4 << 20
	// headSize is how much of a larger file the formats see before it is read.
	headSize = 64 << 10
)

// errNoSign means that a file is large, and shows no sign of being Kafka's.
var errNoSign = errors.New("no sign of Kafka")

// kafkaSigns are words found in Kafka's inputs, including those that kafvet cannot judge, and not in server logs. They are far quicker
// to look for than a format is.
var kafkaSigns = strings.Fields(`strimzi.io/ platform.confluent.io .jikkou.io/ KafkaTopic AWS::MSK:: replicationFactor:
	kafka_topic" aws_msk_ KAFKA_ /kafka: "collected_at" PartitionCount: Isr: synonyms={ LeaderEpoch: LOG-END-OFFSET
	process.roles= zookeeper.connect= log.dirs= bootstrap.servers=
	kafka.banzaicloud.io/ kafka.nais.io/ kafka.services.k8s.aws/ kafka.crossplane.io/ kafka.aws.upbound.io/ managedkafka.cnrm.
	redpanda.com/v KafkaChannel KafkaUser kafka_broker_ kafka-topics kafka-configs kafka-acls "log_dirs" "replicationFactor"
	min.insync.replicas: min.insync.replicas"`)

// load reads a file. A large one that may be Kafka's is either read to its end or refused.
func (r *reader) load(entry source.Entry) (source.File, error) {
	file, err := entry.Open()
	if err != nil {
		return source.File{}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	whole, err := file.ReadHead(smallFile)
	if err == nil && !whole {
		err = r.readLarge(file)
	}
	if err != nil {
		return source.File{}, err
	}
	return file.File, nil
}

func (r *reader) readLarge(file *source.Reader) error {
	head := file.File
	head.Text = head.Text[:headSize]
	streams := func(f Format) bool { s, ok := f.(Streamer); return ok && s.Streams(head) }
	if slices.ContainsFunc(r.Formats, streams) && file.CutAt(headSize, textfile.MaxListingSize) {
		return nil
	}
	if slices.ContainsFunc(r.Formats, func(f Format) bool { l, ok := f.(Listing); return ok && l.Starts(head) }) {
		return withAdvice(file.Path, file.ReadUpTo(textfile.MaxListingSize), "; save a file for each cluster")
	}
	if file.Named {
		return file.ReadUpTo(textfile.MaxSize)
	}
	if textfile.IsBinary(head.Text) || path.Ext(file.Path) == ".log" {
		return errNoSign
	}
	err := file.ReadUpTo(textfile.MaxSize)
	if err != nil && !textfile.Refused(err) {
		return err
	}
	likely := path.Ext(file.Path) == ".properties" || r.claimant(head) != nil || r.sniff(head) != nil
	if !likely && !source.Contains(io.MultiReader(bytes.NewReader(file.Text), file.Reader), kafkaSigns...) {
		return errNoSign
	}
	return withAdvice(file.Path, err, ", and may be Kafka's; split it, or list it under exclude in the config")
}

// withAdvice adds advice to the error for a file that is too large.
func withAdvice(path string, err error, advice string) error {
	if !textfile.Refused(err) {
		return err
	}
	return textfile.Errorf(path, 0, "%w%s", errors.Unwrap(err), advice)
}
