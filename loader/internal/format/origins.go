package format

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/textfile"
	"github.com/kafvet/kafvet/loader/internal/nodeconfig"
	"github.com/kafvet/kafvet/loader/internal/source"
)

// originMapper moves what the formats found in rendered files to the source lines from which it was rendered. Parts may
// share slices and pointers, so it changes only copies.
type originMapper struct {
	rendered map[string]source.File // by path
	// sourceFiles holds the files to which something was moved.
	sourceFiles map[string]bool
}

func newOriginMapper(files []source.File) *originMapper {
	o := &originMapper{rendered: map[string]source.File{}, sourceFiles: map[string]bool{}}
	for _, file := range files {
		o.rendered[file.Path] = file
	}
	return o
}

func (o *originMapper) files() []string { return slices.Sorted(maps.Keys(o.sourceFiles)) }

// locate returns where the key and the value of a line were written.
func (o *originMapper) locate(path string, line int) (key, value cluster.Position) {
	origin := source.OriginAt(path, line)
	if file, ok := o.rendered[path]; ok {
		origin = file.Origin(line)
	}
	o.sourceFiles[origin.Key.File], o.sourceFiles[origin.Value.File] = true, true
	return cluster.Position(origin.Key), cluster.Position(origin.Value)
}

// start returns where the first line of a part was written.
func (o *originMapper) start(path string, line int) (string, int) {
	key, _ := o.locate(path, line)
	return key.File, key.Line
}

func (o *originMapper) moveParts(parts Parts) Parts {
	return Parts{
		Nodes:    mapSlice(parts.Nodes, func(n *nodeconfig.File) *nodeconfig.File { return new(o.moveNode(*n)) }),
		Clusters: mapSlice(parts.Clusters, o.moveCluster),
		Topics:   mapSlice(parts.Topics, o.moveTopic),
		Access:   mapSlice(parts.Access, o.moveAccess),
		Clients:  mapSlice(parts.Clients, o.moveClientConfig),
	}
}

func (o *originMapper) moveCluster(c Cluster) Cluster {
	c.Nodes = mapSlice(c.Nodes, o.moveNode)
	c.Deployments = mapSlice(c.Deployments, o.moveDeployment)
	c.Voters = o.moveEntry(c.File, c.Voters)
	c.TopicDefaults = o.moveEntries(c.File, c.TopicDefaults)
	c.FloatingImage = o.moveField(c.FloatingImage)
	c.File, c.Line = o.start(c.File, c.Line)
	return c
}

func (o *originMapper) moveNode(n nodeconfig.File) nodeconfig.File {
	n.Entries = o.moveEntries(n.Path, n.Entries)
	n.OtherVariables = o.moveEntries(n.Path, n.OtherVariables)
	n.Defaults = o.moveEntries(n.Path, n.Defaults)
	n.Lines = mapSlice(n.Lines, o.moveLine)
	n.Derived = o.moveEntries(n.Path, n.Derived)
	n.Ephemeral = o.moveEntry(n.Path, n.Ephemeral)
	n.Replicas = o.moveField(n.Replicas)
	n.Volumes = mapSlice(n.Volumes, o.moveVolume)
	if n.MisplacedData != nil {
		n.MisplacedData = new(*n.MisplacedData)
		_, n.MisplacedData.Position = o.locate(n.MisplacedData.File, n.MisplacedData.Line)
	}
	if n.Managed != nil {
		n.Managed = new(*n.Managed)
		if network := n.Managed.Network; network != nil {
			listeners := mapSlice(network.Listeners, o.moveListener)
			n.Managed.Network = &nodeconfig.Network{Listeners: listeners, Unknown: network.Unknown}
		}
	}
	n.Path, n.Start = o.start(n.Path, n.Line())
	return n
}

func (o *originMapper) moveClientConfig(config ClientConfig) ClientConfig {
	config.Clients = mapSlice(config.Clients, o.moveClient)
	if len(config.Clients) > 0 {
		config.File = config.Clients[0].File
	}
	return config
}

func (o *originMapper) moveClient(c cluster.Client) cluster.Client {
	c.Origins = maps.Clone(c.Origins)
	for key, origin := range c.Origins {
		if origin.Line > 0 {
			_, at := o.locate(origin.File, origin.Line)
			origin.File, origin.Line = at.File, at.Line
			c.Origins[key] = origin
		}
	}
	c.Secrets = mapSlice(c.Secrets, func(secret cluster.Secret) cluster.Secret {
		_, secret.Position = o.locate(secret.File, secret.Line)
		return secret
	})
	c.File, c.Line = o.start(c.File, c.Line)
	return c
}

func (o *originMapper) moveListener(l cluster.Listener) cluster.Listener {
	l.File, l.Line = o.start(l.File, l.Line)
	return l
}

func (o *originMapper) moveTopic(t Topic) Topic {
	t.Partitions, t.Replicas = o.moveEntry(t.File, t.Partitions), o.moveEntry(t.File, t.Replicas)
	t.Entries = o.moveEntries(t.File, t.Entries)
	t.Lines = mapSlice(t.Lines, o.moveLine)
	t.File, t.Line = o.start(t.File, t.Line)
	return t
}

func (o *originMapper) moveAccess(a Access) Access {
	a.ACLs = mapSlice(a.ACLs, func(acl cluster.ACL) cluster.ACL {
		_, acl.Declared = o.locate(acl.Declared.File, acl.Declared.Line)
		return acl
	})
	a.Quotas = mapSlice(a.Quotas, func(quota cluster.Quota) cluster.Quota {
		_, quota.Declared = o.locate(quota.Declared.File, quota.Declared.Line)
		return quota
	})
	a.File, a.Line = o.start(a.File, a.Line)
	return a
}

func (o *originMapper) moveDeployment(d cluster.Deployment) cluster.Deployment {
	d.Release = o.moveField(d.Release)
	d.Immutable = maps.Clone(d.Immutable)
	for name, field := range d.Immutable {
		d.Immutable[name] = *o.moveField(&field)
	}
	d.File, d.Line = o.start(d.File, d.Line)
	return d
}

func (o *originMapper) moveVolume(v cluster.Volume) cluster.Volume {
	v.Size, v.DeleteClaim = o.moveField(v.Size), o.moveField(v.DeleteClaim)
	v.File, v.Line = o.start(v.File, v.Line)
	return v
}

func (o *originMapper) moveField(field *cluster.Field) *cluster.Field {
	if field == nil {
		return nil
	}
	moved := *field
	_, moved.Position = o.locate(field.File, field.Line)
	return &moved
}

func (o *originMapper) moveEntries(defaultFile string, entries []nodeconfig.Entry) []nodeconfig.Entry {
	return mapSlice(entries, func(e nodeconfig.Entry) nodeconfig.Entry { return *o.moveEntry(defaultFile, &e) })
}

func (o *originMapper) moveEntry(defaultFile string, e *nodeconfig.Entry) *nodeconfig.Entry {
	if e == nil || e.Line == 0 {
		return e
	}
	moved := *e
	key, value := o.locate(cmp.Or(e.File, defaultFile), e.Line)
	if e.KeyAt.Line > 0 {
		key, _ = o.locate(e.KeyAt.File, e.KeyAt.Line)
	}
	moved.File, moved.Line, moved.KeyAt = value.File, value.Line, key
	return &moved
}

// moveLine reports an invalid value at the line of the value, and any other problem at the line of the key.
func (o *originMapper) moveLine(line cluster.Line) cluster.Line {
	at, value := o.locate(line.File, line.Line)
	if line.Problem == cluster.Invalid {
		at = value
	}
	line.File, line.Line = at.File, at.Line
	return line
}

func (o *originMapper) moveUnread(unread Unread) Unread {
	if unread.Text == nil {
		unread.Text = o.rendered[unread.File].Text
	}
	unread.File, unread.Line = o.start(unread.File, unread.Line)
	return unread
}

func (o *originMapper) moveError(err error) error {
	fileErr, ok := errors.AsType[*textfile.Error](err)
	if !ok {
		return err
	}
	moved := &textfile.Error{Err: fileErr.Err}
	moved.File, moved.Line = o.start(fileErr.File, fileErr.Line)
	return moved
}

// mapSlice returns a copy of a slice with change applied to every item. Nil stays nil.
func mapSlice[T any](items []T, change func(T) T) []T {
	changed := slices.Clone(items)
	for i, item := range changed {
		changed[i] = change(item)
	}
	return changed
}
