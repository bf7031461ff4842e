package workload

import (
	"path"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// dataVolumes returns the persistent volumes that hold a node's data, or nil if they are not known. If the data folders
// are not known, a container that mounts exactly one claim is assumed to keep its data there.
func (c *container) dataVolumes(file *nodeconfig.File) []cluster.Volume {
	dirs, isKnown := file.AllDataDirs()
	var names []string
	for _, dir := range dirs {
		if m, ok := c.mountAt(path.Clean(dir)); ok {
			names = append(names, m.volume)
		}
	}
	if !isKnown {
		for _, m := range c.mounts {
			if c.pod.claimTemplate(m.volume).Exists() || c.pod.podVolume(m.volume).Get("persistentVolumeClaim").Exists() {
				names = append(names, m.volume)
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if !isKnown && len(names) != 1 || c.hasUnknownMount() {
		return nil
	}
	volumes := []cluster.Volume{}
	for _, name := range names {
		if c.pod.ephemeralVolume(name) != nil {
			continue
		}
		volume, ok := c.pod.persistentVolume(name)
		if !ok {
			return nil
		}
		volumes = append(volumes, volume)
	}
	return volumes
}

// persistentVolume returns a volume, named by whatever identifies its disk: the claim template, the claim or the host
// path. It returns false if that name is not known.
func (p *pod) persistentVolume(name string) (cluster.Volume, bool) {
	if claim := p.claimTemplate(name); claim.Exists() {
		size := claim.Get("spec", "resources", "requests", "storage").Entry()
		volume := kubeobject.Claim(name, kubeobject.Position(claim), size)
		for _, f := range p.workload.Get("spec", "persistentVolumeClaimRetentionPolicy").Members() {
			if f.Literal() == "Delete" && (f.Key == "whenScaled" || f.Key == "whenDeleted") {
				volume.DeleteClaim = &cluster.Field{Position: kubeobject.Position(f), Value: f.Key + ": Delete"}
			}
		}
		return volume, claim.Get("metadata", "name").Unknown() == ""
	}
	declared := p.podVolume(name)
	for _, keys := range [][]string{{"persistentVolumeClaim", "claimName"}, {"hostPath", "path"}} {
		if f := declared.Get(keys...); f.Exists() {
			return cluster.Volume{Position: kubeobject.Position(f), Name: f.Text()}, f.Literal() != ""
		}
	}
	if !declared.Exists() {
		return cluster.Volume{}, false
	}
	return cluster.Volume{Position: kubeobject.Position(declared), Name: name}, true
}

// claimTemplate returns one of a StatefulSet's volumeClaimTemplates. It is absent if none has the name.
func (p *pod) claimTemplate(name string) yamlnode.Field {
	return itemNamed(p.workload.Get("spec", "volumeClaimTemplates"), name, "metadata", "name")
}

// podVolume returns one of the pod's volumes. It is absent if none has the name.
func (p *pod) podVolume(name string) yamlnode.Field {
	return itemNamed(p.spec.Get("volumes"), name, "name")
}

func itemNamed(list yamlnode.Field, name string, keys ...string) yamlnode.Field {
	for _, item := range list.Items() {
		if item.Get(keys...).Text() == name {
			return item
		}
	}
	return list.Get(name) // a list has no keys, so this is absent
}
