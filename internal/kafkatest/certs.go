package kafkatest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"
)

// Identity is a certificate and its key.
type Identity struct {
	Key *ecdsa.PrivateKey
	// Chain starts with the identity's own certificate, and ends with its root CA's.
	Chain []*x509.Certificate
}

// NewCA returns a root CA that lasts ten years.
func NewCA(tb testing.TB, name string) *Identity {
	tb.Helper()
	return new(Identity).IssueCA(tb, name, time.Now().AddDate(10, 0, 0))
}

// IssueCA returns an intermediate CA.
func (id *Identity) IssueCA(tb testing.TB, name string, end time.Time) *Identity {
	tb.Helper()
	return id.sign(tb, name, &x509.Certificate{
		NotAfter: end, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
}

// Issue returns an identity for a client, or for a server with these host names and addresses.
func (id *Identity) Issue(tb testing.TB, name string, end time.Time, hosts ...string) *Identity {
	tb.Helper()
	template := &x509.Certificate{NotAfter: end}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return id.sign(tb, name, template)
}

func (id *Identity) sign(tb testing.TB, name string, template *x509.Certificate) *Identity {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(tb, err)
	template.Subject = pkix.Name{CommonName: name}
	template.NotBefore = time.Now().AddDate(-1, 0, 0)
	parent, signer := template, key
	if id.Key != nil {
		parent, signer = id.Chain[0], id.Key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	check(tb, err)
	cert, err := x509.ParseCertificate(der)
	check(tb, err)
	return &Identity{Key: key, Chain: append([]*x509.Certificate{cert}, id.Chain...)}
}

// ChainPEM returns the certificates.
func (id *Identity) ChainPEM() string {
	var text []byte
	for _, cert := range id.Chain {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw})...)
	}
	return string(text)
}

// KeyPEM returns the key, as PKCS #8 with no password.
func (id *Identity) KeyPEM() string {
	der, _ := x509.MarshalPKCS8PrivateKey(id.Key) // it knows every ECDSA key
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// TLS returns the identity for a server in Go.
func (id *Identity) TLS() tls.Certificate {
	identity := tls.Certificate{PrivateKey: id.Key}
	for _, cert := range id.Chain {
		identity.Certificate = append(identity.Certificate, cert.Raw)
	}
	return identity
}

// KeyStore returns the settings with which a listener or a client presents the identity.
func (id *Identity) KeyStore() Settings {
	return Settings{
		"ssl.keystore.type":              "PEM",
		"ssl.keystore.key":               InlinePEM(id.KeyPEM()),
		"ssl.keystore.certificate.chain": InlinePEM(id.ChainPEM()),
	}
}

// TrustStore returns the settings with which a listener or a client trusts a CA.
func (id *Identity) TrustStore() Settings {
	return Settings{"ssl.truststore.type": "PEM", "ssl.truststore.certificates": InlinePEM(id.ChainPEM())}
}

// InlinePEM returns PEM as a value with continuation lines, from which Java drops the line ends.
// One is kept between blocks, as Kafka sees only the last of the certificates on one line.
func InlinePEM(text string) string {
	return strings.NewReplacer("\n-----BEGIN", "\\n\\\n  -----BEGIN", "\n", " \\\n  ").Replace(strings.TrimSpace(text))
}
