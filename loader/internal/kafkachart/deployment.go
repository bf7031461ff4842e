package kafkachart

import (
	"cmp"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/loader/internal/kubeobject"
)

// deployment describes the release as the resource that runs the cluster. The chart's full name is immutable, because
// the names of the claims start with it.
func (r *reader) deployment() cluster.Deployment {
	owner := cmp.Or(r.HelmName, "of Kafka")
	if r.Namespace != "" && r.HelmName != "" {
		owner = r.Namespace + "/" + owner
	}
	return cluster.Deployment{
		Position: r.At, Owner: "Helm release " + owner, KeptBy: r.KeptBy, ProtectedBy: r.ProtectedBy,
		Immutable: map[string]cluster.Field{"the chart's full name": r.fullName()},
	}
}

// fullName follows common.names.fullname in Bitnami's library chart.
func (r *reader) fullName() cluster.Field {
	if e := r.entry("fullnameOverride"); e != nil && e.Value+e.Unknown != "" {
		return *e.Field(r.At.File)
	}
	name := cluster.Field{Position: r.At, Value: "kafka"}
	if e := r.entry("nameOverride"); e != nil && e.Value+e.Unknown != "" {
		name = *e.Field(r.At.File)
	}
	switch release := cmp.Or(r.HelmName, "RELEASE"); {
	case name.Unknown:
	case strings.Contains(release, name.Value):
		name.Value = release
	default:
		name.Value = release + "-" + name.Value
	}
	return name
}

// volumes returns a pool's claim, or nil if the values do not tell.
func (r *reader) volumes(p pool) []cluster.Volume {
	enabled := r.entryOr(p.prefix+"persistence.enabled", "true")
	switch existing := r.entry(p.prefix + "persistence.existingClaim"); {
	case enabled.Value == "false":
		return []cluster.Volume{}
	case !r.versions.within(withPools) && !r.versions.within(oneStatefulSet), enabled.Value != "true":
		return nil
	case existing != nil && existing.Unknown != "":
		return nil
	case existing != nil && existing.Value != "":
		return []cluster.Volume{{Position: existing.At(r.At.File), Name: existing.Value}}
	}
	size := r.entryOr(p.prefix+"persistence.size", "8Gi")
	if size.Line == 0 {
		size.File, size.Line = r.At.File, r.At.Line
	}
	return []cluster.Volume{kubeobject.Claim("data", size.At(r.At.File), &size)}
}
