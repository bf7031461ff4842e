package access

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"
)

// tlsConfig is what the ssl.* keys say.
type tlsConfig struct {
	roots *x509.CertPool // nil for the system's
	// trustStore describes the trust store for errors, if there is one.
	trustStore    string
	identities    []tls.Certificate
	skipHostCheck bool

	minVersion, maxVersion uint16
	suites                 []uint16
}

func readTLS(s settings) (*tlsConfig, error) {
	const hostKey = "ssl.endpoint.identification.algorithm"
	t := &tlsConfig{skipHostCheck: s.has(hostKey) && s.text(hostKey) == ""}
	if err := cmp.Or(
		s.checkOneOf(hostKey, "https"),
		s.checkOneOf("ssl.keymanager.algorithm", "SunX509", "NewSunX509", "PKIX"),
		s.checkOneOf("ssl.trustmanager.algorithm", "PKIX", "SunX509", "X509"),
		s.checkOneOf("ssl.protocol", "TLSv1.3", "TLSv1.2", "TLS"),
		s.checkOneOf("ssl.truststore.type", "JKS", "PKCS12", "PEM"),
		s.checkOneOf("ssl.keystore.type", "JKS", "PKCS12", "PEM"),
		t.readVersions(s),
	); err != nil {
		return nil, err
	}
	key, roots, err := readTrustStore(s)
	if err != nil {
		return nil, err
	}
	if len(roots) > 0 {
		t.roots = x509.NewCertPool()
		t.trustStore = "the trust store at " + s.place(key)
		for _, root := range roots {
			t.roots.AddCert(root)
		}
	}
	t.identities, err = readKeyStore(s)
	return t, err
}

// readVersions reads the TLS versions and cipher suites. Like Java, it never goes below TLS 1.2.
func (t *tlsConfig) readVersions(s settings) error {
	const versionsKey, suitesKey = "ssl.enabled.protocols", "ssl.cipher.suites"
	enabled := func(name string) bool { return s.text(versionsKey) == "" || slices.Contains(s.list(versionsKey), name) }
	var versions []uint16
	if enabled("TLSv1.2") {
		versions = append(versions, tls.VersionTLS12)
	}
	if enabled("TLSv1.3") && !strings.EqualFold(s.text("ssl.protocol"), "TLSv1.2") {
		versions = append(versions, tls.VersionTLS13)
	}
	if len(versions) == 0 {
		return s.keyErrorf(versionsKey, "and ssl.protocol leave neither TLSv1.2 nor TLSv1.3")
	}
	if names := s.list(suitesKey); len(names) > 0 {
		var suiteVersions []uint16
		for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
			if slices.Contains(names, suite.Name) {
				t.suites = append(t.suites, suite.ID)
				suiteVersions = append(suiteVersions, suite.SupportedVersions...)
			}
		}
		versions = slices.DeleteFunc(versions, func(v uint16) bool { return !slices.Contains(suiteVersions, v) })
		if len(versions) == 0 {
			return s.keyErrorf(suitesKey, "has no suite that kafvet supports for the enabled versions of TLS")
		}
	}
	t.minVersion, t.maxVersion = slices.Min(versions), slices.Max(versions)
	return nil
}

func (t *tlsConfig) forHost(host string) *tls.Config {
	return &tls.Config{
		ServerName: host, Certificates: t.identities,
		MinVersion: t.minVersion, MaxVersion: t.maxVersion, CipherSuites: t.suites,
		// verify replaces Go's own check, which can neither skip only the host name nor look for it where Java does.
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return t.verify(host, state) },
	}
}

// certificateError is a reason not to trust a server.
type certificateError string

func (e certificateError) Error() string { return string(e) }

func certificateErrorf(format string, args ...any) error {
	return certificateError(fmt.Sprintf(format, args...))
}

func (t *tlsConfig) verify(host string, state tls.ConnectionState) error {
	chain := state.PeerCertificates // never empty, or the handshake would already have failed
	opts := x509.VerifyOptions{Roots: t.roots, Intermediates: x509.NewCertPool()}
	for _, cert := range chain[1:] {
		opts.Intermediates.AddCert(cert)
	}
	if _, err := chain[0].Verify(opts); err != nil {
		return t.explainChain(chain, err)
	}
	// Under TLS 1.3, Go ignores CipherSuites and offers all its suites.
	if len(t.suites) > 0 && !slices.Contains(t.suites, state.CipherSuite) {
		return certificateErrorf("it chose %s, which ssl.cipher.suites does not list", tls.CipherSuiteName(state.CipherSuite))
	}
	if t.skipHostCheck {
		return nil
	}
	return verifyHost(host, *chain[0])
}

func (t *tlsConfig) explainChain(chain []*x509.Certificate, err error) error {
	if problem := validityProblem(chain); problem != "" {
		return certificateErrorf("its certificate %s", problem)
	}
	if algorithm := chain[0].SignatureAlgorithm; algorithm == x509.SHA1WithRSA || algorithm == x509.ECDSAWithSHA1 {
		return certificateErrorf("its certificate is signed with SHA-1, which is not supported")
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return certificateErrorf("unknown CA: its certificate comes from %q, which is not in %s",
			chain[len(chain)-1].Issuer, cmp.Or(t.trustStore, "the system's store; set ssl.truststore.location"))
	}
	return certificateErrorf("its certificate is not trusted: %v", err)
}

// validityProblem describes the first certificate that is not valid now, if there is one.
func validityProblem(chain []*x509.Certificate) string {
	for _, cert := range chain {
		switch now := time.Now(); {
		case now.After(cert.NotAfter):
			return fmt.Sprintf("%q expired on %s", cert.Subject, cert.NotAfter.UTC().Format(time.RFC3339))
		case now.Before(cert.NotBefore):
			return fmt.Sprintf("%q is not valid before %s", cert.Subject, cert.NotBefore.UTC().Format(time.RFC3339))
		}
	}
	return ""
}

// verifyHost checks the host name. Like Java, it falls back on the common name if the certificate has no DNS names.
func verifyHost(host string, cert x509.Certificate) error {
	if len(cert.DNSNames) == 0 && cert.Subject.CommonName != "" && net.ParseIP(cert.Subject.CommonName) == nil {
		cert.DNSNames = []string{cert.Subject.CommonName}
	}
	if cert.VerifyHostname(host) == nil {
		return nil
	}
	names := slices.Clone(cert.DNSNames)
	for _, ip := range cert.IPAddresses {
		names = append(names, ip.String())
	}
	if len(names) > 5 {
		names = append(names[:5], "...")
	}
	return certificateErrorf("wrong host name: its certificate is for %q, not %s", names, host)
}
