package platforms

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NAISField is a field of a NAIS Topic's config that sets one of Kafka's topic keys.
type NAISField struct {
	Name, Key string
	// Default is what the operator sets where the field is absent, if it sets anything.
	Default string

	// ifNegative is the key's value when the field is negative. Only fields in hours have it.
	ifNegative string
	isPercent  bool
}

// NAISFields are all such fields.
var NAISFields = []NAISField{
	{Name: "cleanupPolicy", Key: "cleanup.policy", Default: "delete"},
	{Name: "deleteRetentionHours", Key: "delete.retention.ms", ifNegative: "0"},
	{Name: "localRetentionBytes", Key: "local.retention.bytes"},
	{Name: "localRetentionHours", Key: "local.retention.ms", ifNegative: "-2"},
	{Name: "maxCompactionLagMs", Key: "max.compaction.lag.ms"},
	{Name: "maxMessageBytes", Key: "max.message.bytes", Default: "1048588"},
	{Name: "minCleanableDirtyRatioPercent", Key: "min.cleanable.dirty.ratio", isPercent: true},
	{Name: "minCompactionLagMs", Key: "min.compaction.lag.ms"},
	{Name: "minimumInSyncReplicas", Key: "min.insync.replicas", Default: "2"},
	{Name: "retentionBytes", Key: "retention.bytes", Default: "-1"},
	{Name: "retentionHours", Key: "retention.ms", Default: "168", ifNegative: "-1"},
	{Name: "segmentHours", Key: "segment.ms", Default: "168", ifNegative: "3600000"},
}

// NAISFieldFor returns the field that sets a topic key, and false if there is none.
func NAISFieldFor(key string) (NAISField, bool) {
	if at := slices.IndexFunc(NAISFields, func(f NAISField) bool { return f.Key == key }); at >= 0 {
		return NAISFields[at], true
	}
	return NAISField{}, false
}

// ToKafka converts the field's value to the key's. A value that it cannot parse is returned unchanged.
func (f NAISField) ToKafka(value string) string {
	if percent, err := strconv.Atoi(strings.TrimSuffix(value, "%")); err == nil && f.isPercent {
		return strconv.FormatFloat(float64(percent)/100, 'f', -1, 64)
	}
	switch hours, err := strconv.ParseInt(value, 10, 40); {
	case err != nil, f.ifNegative == "":
		return value
	case hours < 0:
		return f.ifNegative
	default:
		return strconv.FormatInt(hours*time.Hour.Milliseconds(), 10)
	}
}

// FromKafka converts the key's value to the field's. It rounds hours up, so that no record is deleted sooner.
func (f NAISField) FromKafka(value string) string {
	n, err := strconv.ParseFloat(value, 64)
	switch {
	case err != nil:
	case f.isPercent:
		return strconv.FormatFloat(n*100, 'f', 0, 64)
	case f.ifNegative != "" && n > 0:
		return strconv.FormatFloat(math.Ceil(n/float64(time.Hour.Milliseconds())), 'f', 0, 64)
	}
	return value
}
