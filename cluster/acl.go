package cluster

// ACL is one entry of the cluster's access control list.
// Its values are spelt as Kafka spells them, such as TOPIC, PREFIXED, ALTER_CONFIGS and ALLOW.
type ACL struct {
	Principal    string `json:"principal"`
	Host         string `json:"host"`
	Permission   string `json:"permission"`
	Operation    string `json:"operation"`
	ResourceType string `json:"resource_type"`
	ResourceName string `json:"resource_name"`
	PatternType  string `json:"pattern_type"`
	// Declared is the line that declares the ACL, if a file does.
	Declared Position `json:"declared,omitzero"`
}
