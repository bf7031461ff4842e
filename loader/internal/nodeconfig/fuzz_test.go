package nodeconfig

import (
	"testing"

	"github.com/kafvet/kafvet/internal/catalog"
)

func FuzzListeners(f *testing.F) {
	f.Add("broker,controller", "A://:9092,C://[::1]:9093", "A://h:9092", "A:SASL_SSL,C:PLAINTEXT", "1@h:9093", uint8(0))
	f.Add("broker", "PLAINTEXT://0.0.0.0:99999999999", "://:-1", "A", "x@,2@h", uint8(3))
	f.Add("", "SSL://1.2.3.4:1,A://[::]:1", "", "ssl:ssl,a:ssl", "", uint8(0))
	f.Fuzz(func(t *testing.T, roles, bound, advertised, protocols, voters string, release uint8) {
		file := File{Path: "server.properties"}
		for i, pair := range [][2]string{
			{"process.roles", roles}, {"node.id", "1"}, {listenersKey, bound}, {advertisedKey, advertised},
			{protocolMapKey, protocols}, {"controller.quorum.voters", voters}, {controllerNamesKey, "C"},
			{interBrokerNameKey, "A"},
		} {
			file.Entries = append(file.Entries, Entry{Key: pair[0], Value: pair[1], Line: i + 1})
		}
		file.Host()
		file.MetadataAddresses()
		releases := catalog.Releases()
		for _, line := range file.Read(releases[int(release)%len(releases)]).Lines {
			if line.File != file.Path || line.Line < 1 || line.Line > len(file.Entries) || line.Detail == "" {
				t.Errorf("an objection has no place or no reason: %+v", line)
			}
		}
	})
}
