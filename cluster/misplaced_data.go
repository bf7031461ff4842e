package cluster

// MisplacedData describes a mount that fails to keep a container's data. Its position is the mount's.
type MisplacedData struct {
	Cause MisplacedCause `json:"cause"`
	// Dir is the folder of the data, and Mount the mount's path in the container.
	Dir   string `json:"dir"`
	Mount string `json:"mount"`
	Position
}

// MisplacedCause is a way in which a mount fails to keep data.
type MisplacedCause string

// The causes.
const (
	InMemory       MisplacedCause = "tmpfs"         // the mount is a tmpfs
	BesideVolume   MisplacedCause = "beside-volume" // the mount is a data volume, but the folder is on no volume
	NamedAfterHost MisplacedCause = "host-name"     // the folder is on the volume, but its name changes with the container
)
