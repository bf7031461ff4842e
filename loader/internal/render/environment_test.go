package render

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for files, want := range map[string]string{
		"values-prod.yaml staging.values.yml env/qa.tfvars":              "prod staging qa",
		"values/eu/prod.yaml values/us/prod.yaml values/eu/dev.yaml":     "eu/prod us/prod dev",
		"envs/prod/values.yaml inventory/dev/group_vars/all.yml":         "prod dev",
		"kafka/overlays/prod kafka/overlays/dev":                         "prod dev",
		"values-prod.yaml prod.yaml":                                     "values-prod.yaml prod.yaml",
		"prod.tfvars.json values-prod-eu.yaml values.mainland.yaml envy": "prod prod-eu mainland envy",
		".": "",
	} {
		if got := strings.Join(EnvironmentNames(strings.Fields(files)), " "); got != want {
			t.Errorf("Names(%s) = %q, want %q", files, got, want)
		}
	}
}
