package cluster

import "strings"

// SCRAMUser is a user's SCRAM credential for one mechanism. Kafka shows no password, key or salt.
type SCRAMUser struct {
	Name       string `json:"name"`
	Mechanism  string `json:"mechanism"` // SCRAM-SHA-256 or SCRAM-SHA-512
	Iterations int32  `json:"iterations"`
}

// Quota holds the limits on a user, a client id, a pair of those, or an IP address.
type Quota struct {
	Entity []QuotaEntity `json:"entity"`
	// Values are the limits, by Kafka's keys, such as producer_byte_rate.
	Values map[string]float64 `json:"values"`
	// Declared is the line that declares the quota, if a file does.
	Declared Position `json:"declared,omitzero"`
}

// Name says what the quota applies to, such as "user alice, default client-id".
func (q Quota) Name() string {
	var parts []string
	for _, entity := range q.Entity {
		if entity.Name == nil {
			parts = append(parts, "default "+entity.Type)
		} else {
			parts = append(parts, entity.Type+" "+*entity.Name)
		}
	}
	return strings.Join(parts, ", ")
}

// QuotaEntity is a part of what a quota applies to. It has a name, or is the default for its type.
type QuotaEntity struct {
	Type    string  `json:"type"` // user, client-id or ip
	Name    *string `json:"name,omitempty"`
	Default bool    `json:"default,omitempty"`
}
