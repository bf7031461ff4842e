package inventory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kafvet/kafvet/loader/internal/source"
)

func TestHostsOfSeveralGroupsCountOnceTowardsTheLimit(t *testing.T) {
	const text = "a: {hosts: {'k[1:6000]': }}\nb: {hosts: {'k[1:6000]': }}\n"
	inv, err := Read(source.NewFile("hosts.yml", []byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	if got := len(inv.Hosts("b")); got != 6000 {
		t.Errorf("the second group has %d hosts, want 6000", got)
	}

	_, err = Read(source.NewFile("hosts.yml", []byte(text+"c: {hosts: {'other[1:6000]': }}\n")))
	if err == nil || !strings.Contains(err.Error(), "limit of 10,000 hosts") {
		t.Errorf("12,000 hosts gave %v", err)
	}
}

func TestSameHostsInManyGroupsReachALimit(t *testing.T) {
	var text []byte
	for i := range 500 {
		text = fmt.Appendf(text, "g%d: {hosts: {'k[1:9900]': }}\n", i)
	}
	if _, err := Read(source.NewFile("hosts.yml", text)); err == nil || !strings.Contains(err.Error(), "200,000") {
		t.Errorf("got %v", err)
	}
}
