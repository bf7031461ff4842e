package cluster

// MetadataVersion is the name of the feature that says in which format a KRaft cluster keeps its metadata.
const MetadataVersion = "metadata.version"

// Feature is the level of one of a KRaft cluster's features.
type Feature struct {
	Level int `json:"level"`
	// Name is what Kafka calls a level of metadata.version, such as 3.9-IV0. It is absent for a level that kafvet
	// does not know, and for other features.
	Name string `json:"name,omitempty"`
}

// Upgrade describes how another release of Kafka would treat the cluster.
type Upgrade struct {
	// To is that release, as X.Y. From is the oldest release that a node runs now, and is absent if it is only a guess.
	To   string `json:"to"`
	From string `json:"from,omitempty"`
	// Asked means that the user asked about the upgrade. Otherwise the next pull of FloatingImage would bring it.
	Asked         bool   `json:"asked,omitempty"`
	FloatingImage *Field `json:"floating_image,omitempty"`
	// MinMetadataVersion is the oldest metadata.version that the release can read.
	MinMetadataVersion *Feature `json:"min_metadata_version,omitempty"`
	// Settings are those that the release would refuse or drop, or that could not be validated against it.
	Settings []UpgradeSetting `json:"settings"`
	// Defaults are the changed defaults of the keys that some broker leaves unset.
	Defaults []ChangedDefault `json:"defaults,omitempty"`
}

// UpgradeSetting is a setting of a node, a topic or the whole cluster that an upgrade affects.
type UpgradeSetting struct {
	Resource Resource `json:"resource"`
	// Place has the key. Its file is absent where only a running cluster shows the setting.
	Place
	// Value is absent where it is not known, or may be a secret.
	Value Value `json:"value,omitzero"`
	// Problem is [Invalid], [Removed] or [Unresolved], and Detail and Fix are as in a [Line]. For a removed key, Fix
	// says how to keep its effect.
	Problem Problem `json:"problem"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
	// Minimum is the lowest value that the release accepts. It is set if Value is below it.
	Minimum Value `json:"minimum,omitzero"`
	// ReplacedBy are the keys that replace a removed one, and that could already be set but are not.
	ReplacedBy []string `json:"replaced_by,omitempty"`
}

// ChangedDefault is a broker key whose default differs between two releases.
type ChangedDefault struct {
	Key string `json:"key"`
	Old Value  `json:"old"`
	New Value  `json:"new"`
	// OldRefused means that the new release does not accept the old default, so it cannot be kept.
	OldRefused bool `json:"old_refused,omitempty"`
	// Nodes names the brokers that rely on the default.
	Nodes []string `json:"nodes"`
}
