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
	// maxSmallFileSize is the size up to which every file is offered to every format.
	maxSmallFileSize = 4 << 20
	// headSize is how much of a larger file the formats see before it is read.
	headSize = 64 << 10
)

// errNotKafka means that a large file shows no sign of being Kafka input.
var errNotKafka = errors.New("no sign of Kafka")

// kafkaMarkers are strings that occur in Kafka inputs, including those that kafvet cannot judge, but not in server
// logs. Searching for them is far quicker than trying each format.
var kafkaMarkers = strings.Fields(`strimzi.io/ platform.confluent.io .jikkou.io/ KafkaTopic AWS::MSK::
	replicationFactor: kafka_topic" aws_msk_ KAFKA_ /kafka: "collected_at" PartitionCount: Isr: synonyms={ LeaderEpoch:
	LOG-END-OFFSET process.roles= zookeeper.connect= log.dirs= bootstrap.servers=
	kafka.banzaicloud.io/ kafka.nais.io/ kafka.services.k8s.aws/ kafka.crossplane.io/ kafka.aws.upbound.io/
	managedkafka.cnrm. redpanda.com/v KafkaChannel KafkaUser kafka_broker_ kafka-topics kafka-configs kafka-acls
	"log_dirs" "replicationFactor" min.insync.replicas: min.insync.replicas"`)

// load reads a file. A large one that may be Kafka's is either read to its end or refused.
func (r *reader) load(entry source.Entry) (source.File, error) {
	file, err := entry.Open()
	if err != nil {
		return source.File{}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	whole, err := file.ReadHead(maxSmallFileSize)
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
	canStream := func(f Format) bool {
		streamer, ok := f.(Streamer)
		return ok && streamer.CanStream(head)
	}
	claimsHead := func(f Format) bool {
		listing, ok := f.(Listing)
		return ok && listing.ClaimsHead(head)
	}
	if slices.ContainsFunc(r.Formats, canStream) && file.Truncate(headSize, textfile.MaxListingSize) {
		return nil
	}
	if slices.ContainsFunc(r.Formats, claimsHead) {
		return withAdvice(file.Path, file.ReadUpTo(textfile.MaxListingSize), "; save a file for each cluster")
	}
	if file.Named {
		return file.ReadUpTo(textfile.MaxSize)
	}
	if textfile.IsBinary(head.Text) || path.Ext(file.Path) == ".log" {
		return errNotKafka
	}
	err := file.ReadUpTo(textfile.MaxSize)
	if err != nil && !textfile.Refused(err) {
		return err
	}
	likely := path.Ext(file.Path) == ".properties" || r.formatOf(head) != nil || r.sniff(head) != nil
	if !likely && !source.ContainsAny(io.MultiReader(bytes.NewReader(file.Text), file.Reader), kafkaMarkers...) {
		return errNotKafka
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
