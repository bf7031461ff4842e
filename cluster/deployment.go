package cluster

// Deployment is a resource that tells a platform to run the cluster, such as Strimzi's Kafka or Terraform's
// aws_msk_cluster.
type Deployment struct {
	Position
	// Owner names the resource. Renaming it creates a new, empty cluster.
	Owner string `json:"owner"`
	// Replaced, KeptBy and ProtectedBy are as in a topic's [Declaration].
	Replaced    bool   `json:"replaced,omitempty"`
	KeptBy      string `json:"kept_by,omitempty"`
	ProtectedBy string `json:"protected_by,omitempty"`
	// Immutable holds, by name, the arguments that the platform can change only by destroying and recreating the cluster.
	Immutable map[string]Field `json:"immutable,omitempty"`
	// Release is the release of Kafka that it asks for, as X.Y or X.Y.Z.
	Release *Field `json:"release,omitempty"`
}

// Field is a value in a platform's resource that is not a Kafka setting.
type Field struct {
	Position
	Value string `json:"value"`
	// Unknown means that the files do not show the value.
	// Value is then the expression that computes it, if that is safe to show.
	Unknown bool `json:"unknown,omitempty"`
	// Hidden means that an edit can change the real value while Value stays the same, as with a sensitive variable.
	Hidden bool `json:"hidden,omitempty"`
}

// Volume is a disk on which a platform keeps a node's data.
type Volume struct {
	Position
	// Name is unique among the node's volumes. Renaming a volume creates a new, empty disk.
	Name string `json:"name"`
	// Size is its size with a unit, such as 100Gi, and Bytes that as a number.
	Size  *Field `json:"size,omitempty"`
	Bytes int64  `json:"bytes,omitempty"`
	// DeleteClaim is the field that tells the platform to delete the disk with its node.
	// Its value is text such as "deleteClaim: true".
	DeleteClaim *Field `json:"delete_claim,omitempty"`
}
