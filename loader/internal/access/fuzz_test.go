package access

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kafvet/kafvet/internal/kafkatest"
)

func FuzzJAAS(f *testing.F) {
	f.Add(`M required a="b\"\134" c='d' /* e */ f=g; // h`)
	f.Add("KafkaClient {\n M optional a=b;\n};")
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = parseModule(tokenize(text), "c", value{})
		_, _ = parseJAASFile("c", []byte(text))
		m, err := parseModule(tokenize(`M required password="`+quoted.Replace(text)+`";`), "c", value{})
		if got := m.rawText("password"); utf8.ValidString(text) && (err != nil || got != text) {
			t.Errorf("the password %q came back as %q, %v", text, got, err)
		}
	})
}

func FuzzSettings(f *testing.F) {
	f.Add([]byte(plainLogin + "\\\n username=a;\nssl.key.password\\u0041"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := parseSettings("c", data)
		if err == nil {
			err = checkKeys(s)
		}
		if err != nil && (!strings.HasPrefix(err.Error(), "c:") || strings.Contains(err.Error(), "\n")) {
			t.Errorf("%q is not one line that names the file", err)
		}
	})
}

func FuzzPEM(f *testing.F) {
	ca := kafkatest.NewCA(f, "root")
	f.Add(ca.KeyPEM() + ca.ChainPEM())
	f.Add(strings.ReplaceAll(ca.ChainPEM(), "\n", " "))
	f.Add("-----BEGIN ENCRYPTED PRIVATE KEY----- " +
		"MCcwGwYKKoZIhvcNAQwBAzANBAgxMjM0NTY3OAIBAgQIMTIzNDU2Nzg= -----END ENCRYPTED PRIVATE KEY-----")
	f.Fuzz(func(t *testing.T, text string) {
		found, err := decodePEM(text, storeOptions{keyPassword: "x", wantsKeys: true})
		if err != nil {
			return
		}
		if identities, err := found.identities(); err == nil && len(identities) != len(found.keys) {
			t.Errorf("%d identities for %d keys", len(identities), len(found.keys))
		}
	})
}
