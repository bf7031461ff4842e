package audit

import "github.com/kafvet/kafvet/cluster"

// inheritSuppressions suppresses a finding in each environment of a cluster if it is suppressed at the same line in the
// cluster's defaults. A waiver or a baseline written before the cluster had environments names only the defaults.
func inheritSuppressions(audits []*clusterAudit) {
	type sameFinding struct {
		rule, message string
		resource      cluster.Resource
		location      Location
	}
	keyOf := func(f *Finding) sameFinding {
		key := sameFinding{rule: f.Rule, message: f.Message, resource: f.Resource, location: *f.Location}
		if f.Resource.Kind == cluster.KindCluster {
			key.resource.Name = ""
		}
		return key
	}
	for _, defaults := range audits {
		if defaults.Environment != "" || defaults.RenderedFrom == nil {
			continue
		}
		accepted := map[sameFinding]Finding{}
		for _, rr := range defaults.results {
			for _, f := range rr.suppressed {
				if f.Location != nil {
					accepted[keyOf(&f)] = f
				}
			}
		}
		for _, ca := range audits {
			if ca.Name != defaults.Name+"@"+ca.Environment {
				continue
			}
			for _, rr := range ca.results {
				rr.suppress(func(f *Finding) string {
					if f.Location == nil {
						return ""
					}
					same := accepted[keyOf(f)]
					f.InBaseline, f.Expires = same.InBaseline, same.Expires
					return same.Reason
				})
			}
		}
	}
}
