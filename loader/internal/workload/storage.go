package workload

import (
	"path"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/image"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/yamlnode"
)

// ephemeralStorage returns the field that puts some of a node's data on storage that is deleted with the pod, or nil.
func (c *container) ephemeralStorage(file *nodeconfig.File) *nodeconfig.Entry {
	for _, dir := range file.DataDirs() {
		folder := path.Clean(dir.Value)
		// A folder under /tmp is already reported because of its name.
		if _, isTemporary := image.Within(folder, "/tmp"); isTemporary || !path.IsAbs(folder) {
			continue
		}
		m, isMounted := c.mountAt(folder)
		switch volume := c.pod.ephemeralVolume(m.volume); {
		case c.hasUnknownMount():
			return &nodeconfig.Entry{Key: "volumeMounts", Unknown: "the path of one of the container's mounts is not known"}
		case !isMounted:
			return &nodeconfig.Entry{Key: "volumeMounts", File: c.spec.Path(), Line: c.spec.Line}
		case volume != nil:
			return volume
		}
	}
	return nil
}

// misplacedData returns the mount which shows that a node's data will be lost with the pod, or nil.
func (c *container) misplacedData(file *nodeconfig.File) *cluster.MisplacedData {
	if c.hasUnknownMount() {
		return nil
	}
	var mounts []image.DataMount
	for _, item := range c.spec.Get("volumeMounts").Items() {
		name := item.Get("name").Text()
		own, isTemplate := c.pod.podVolume(name), c.pod.claimTemplate(name).Exists()
		isClaim := isTemplate || own.Get("persistentVolumeClaim").Exists()
		if item.Get("readOnly").Text() != "true" {
			mounts = append(mounts, image.DataMount{
				Position: kubeobject.Position(item), Target: path.Clean(item.Get("mountPath").Text()),
				InMemory:     !isTemplate && own.Get("emptyDir", "medium").Text() == "Memory",
				IsPersistent: c.pod.ephemeralVolume(name) == nil, IsVolume: isClaim,
			})
		}
	}
	keepsHostName := c.pod.kind() == "StatefulSet" || c.pod.kind() == "Pod" ||
		c.pod.spec.Get("hostname").Exists() || c.pod.spec.Get("hostNetwork").Exists()
	return c.MisplacedData(file, mounts, keepsHostName)
}

func (c *container) hasUnknownMount() bool {
	return slices.ContainsFunc(c.spec.Get("volumeMounts").Items(), func(item yamlnode.Field) bool {
		return item.Get("mountPath").Unknown() != ""
	})
}

// ephemeralVolume returns the field that ties a volume's life to the pod's, or nil. A StatefulSet's claim template
// replaces a volume of the same name.
func (p *pod) ephemeralVolume(name string) *nodeconfig.Entry {
	if p.claimTemplate(name).Exists() {
		return nil
	}
	volume := p.podVolume(name)
	if len(volume.Members()) == 1 && volume.Partial() == "" { // with only a name, Kubernetes makes it an emptyDir
		return &nodeconfig.Entry{Key: "emptyDir", File: volume.Path(), Line: volume.Line}
	}
	for _, f := range volume.Members() {
		if f.Key == "emptyDir" || f.Key == "ephemeral" {
			return &nodeconfig.Entry{Key: f.Key, File: f.Path(), Line: f.Line}
		}
	}
	return nil
}
