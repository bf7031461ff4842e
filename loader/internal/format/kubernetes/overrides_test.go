package kubernetes

import (
	"slices"
	"testing"

	"github.com/kafvet/kafvet/loader/internal/render"
	"github.com/kafvet/kafvet/loader/internal/source"
)

func TestLastAssignmentIsFound(t *testing.T) {
	for _, before := range []string{
		`--set a=1,"heapOpts=-Xmx1g -Xms1g",`,
		`--set password=$(openssl rand -hex 4),`,
		`--description "PR # 12" --set `,
	} {
		text := "helm install bus bitnami/kafka " + before + "broker.replicaCount=1"
		command := installCommand{script: source.File{Text: []byte(text)}, end: len(text)}
		if got := command.overrides(); !slices.Contains(got, override{"broker.replicaCount", "1", 1}) {
			t.Errorf("after %s: got %v", before, got)
		}
	}
}

func TestVariableInLaterSet(t *testing.T) {
	for later, want := range map[string]string{
		`"$MORE"`:                            render.Unknown,
		`"$MORE"; then`:                      render.Unknown,
		`"$MORE")`:                           render.Unknown,
		`"$${MORE}"`:                         render.Unknown,
		`"${MORE// /,}"`:                     render.Unknown,
		`"${MORE:-broker.replicaCount=1}"`:   render.Unknown,
		`"${MORE}image.tag=4"`:               render.Unknown,
		`image.tag=4${MORE:+,$MORE}`:         render.Unknown,
		`"$POOL.replicaCount=1"`:             render.Unknown,
		`"${POOL}.resourcesPreset=large"`:    "3",
		`$(POOL).resourcesPreset=large`:      "3",
		`"$POOL.extraEnvVars[0].name=A"`:     "3",
		`ips="$(awk '{print $1,$2}' hosts)"`: "3",
		`a=1 --set-literal 'password=a,$b'`:  "3",
		`"controller.$KEY=1"`:                "3",
		`"broker.addresses={${IP1},${IP2}}"`: "3",
	} {
		text := "helm install bus bitnami/kafka --set broker.replicaCount=3 --set " + later
		command := installCommand{script: source.File{Text: []byte(text)}, end: len(text)}
		if got := command.overrides()[0].value; got != want {
			t.Errorf("before --set %s: got %s, want %s", later, got, want)
		}
	}
}
