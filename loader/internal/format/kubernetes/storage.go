package kubernetes

import (
	"cmp"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// strimziVolumes returns the claims of a pool's storage, or nil if they are not all known. Each has the name that
// Strimzi uses as the prefix of its PersistentVolumeClaims.
func strimziVolumes(storage yamlnode.Field) []cluster.Volume {
	disks := []yamlnode.Field{storage}
	isJBOD := storage.Get("type").Literal() == "jbod"
	if isJBOD {
		disks = storage.Get("volumes").Items()
		if storage.Get("volumes").Partial() != "" {
			return nil
		}
	}
	volumes := []cluster.Volume{}
	for _, disk := range disks {
		kind, id := disk.Get("type").Literal(), disk.Get("id").Literal()
		if kind == "ephemeral" {
			continue
		}
		if kind != "persistent-claim" || isJBOD && id == "" {
			return nil
		}
		name := "data"
		if isJBOD {
			name += "-" + id
		}
		volume := kubeobject.Claim(name, kubeobject.Position(disk), disk.Get("size").Entry())
		if f := disk.Get("deleteClaim"); isTrue(f) || f.Unknown() != "" {
			volume.DeleteClaim = &cluster.Field{
				Position: kubeobject.Position(f), Value: "deleteClaim: true", Unknown: !isTrue(f),
			}
		}
		volumes = append(volumes, volume)
	}
	return volumes
}

// confluentVolumes returns the claim of a Kafka or a KRaftController, or nil if the resource does not give its size.
func confluentVolumes(r *resource) []cluster.Volume {
	capacity := r.specField("dataVolumeCapacity")
	if capacity.Entry() == nil {
		return nil
	}
	return []cluster.Volume{kubeobject.Claim("data", kubeobject.Position(capacity), capacity.Entry())}
}

// ephemeralStorage returns the field that makes, or may make, the storage or one of its volumes ephemeral. It returns
// nil if the storage is certainly persistent.
func ephemeralStorage(storage yamlnode.Field) *nodeconfig.Entry {
	var uncertain *nodeconfig.Entry
	volumes := storage.Get("volumes")
	if storage.Get("type").Text() == "jbod" && volumes.Partial() != "" {
		uncertain = &nodeconfig.Entry{Key: volumes.Key, File: volumes.Path(), Line: volumes.Line, Unknown: volumes.Partial()}
	}
	for _, volume := range append(volumes.Items(), storage) {
		f := volume.Get("type")
		e := cmp.Or(f.Entry(), &nodeconfig.Entry{Key: f.Key, Line: f.Line, Unknown: "the storage has no type"})
		e.File = f.Path()
		if e.Unknown != "" {
			uncertain = e
		} else if e.Value == "ephemeral" {
			return e
		}
	}
	return uncertain
}
