package loader

import (
	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/render/ansible"
	"github.com/kafvet/kafvet/loader/internal/render/helm"
	"github.com/kafvet/kafvet/loader/internal/render/kustomize"
	"github.com/kafvet/kafvet/loader/internal/render/openshift"
)

// renderers run in this order. If a renderer can use another's sources, it must come before that renderer.
var renderers = []render.Renderer{
	ansible.Renderer{},
	helm.Renderer{},
	kustomize.Renderer{},
	openshift.Renderer{},
}
