package patch

import (
	"strings"
	"testing"
)

func TestSecretLines(t *testing.T) {
	// A line starts with ! if no diff may show it.
	const text = ` log.dirs=/srv/kafka
!#ssl.key.password=old
 acme.threads=4
!acme.login=x
!sasl.jaas.config=Module required \
!name="x";
 # CAUTION: a comment
 env:
!  - name: STORE_PASS
!    value: "1234"
   - name: KAFKA_NUM_PARTITIONS
     value: "3"
!  - value: x
 KAFKA_CFG_LISTENERS: PLAINTEXT://:9092
!url: https://user:x@host
!tls.key: |
!  abc
 replicas: 3
!password = <<EOT
!x
!EOT
 }
 ---
!data: {a: b}
!kind: Secret
 ---
 kind: KafkaTopic
`
	var lines []string
	var want []bool
	for line := range strings.Lines(text) {
		lines = append(lines, line[1:])
		want = append(want, line[0] == '!')
	}
	for i, got := range secretLines(lines) {
		if got != want[i] {
			t.Errorf("secret is %v for %q", got, lines[i])
		}
	}
}
