package access

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"golang.org/x/text/encoding/charmap"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/kafvet/kafvet/internal/textfile"
)

// store is what a trust store or a key store holds.
type store struct {
	certs []*x509.Certificate
	keys  []crypto.PrivateKey
	// trusted holds the certs that are trusted if this is used as a trust store.
	trusted []*x509.Certificate
}

// storeOptions say how to open a store. Its private keys are decoded only if wantsKeys is set.
type storeOptions struct {
	storePassword, keyPassword string
	wantsKeys                  bool
}

var (
	errStorePassword = errors.New("wrong store password")
	errKeyPassword   = errors.New("wrong key password")
)

// readTrustStore returns the certificates to trust, if any are given, and the setting that gives them.
func readTrustStore(s settings) (key string, roots []*x509.Certificate, err error) {
	const (
		inline   = "ssl.truststore.certificates"
		location = "ssl.truststore.location"
		password = "ssl.truststore.password"
	)
	var found store
	switch {
	case s.text(inline) != "" && s.text(location) != "":
		return "", nil, s.keyErrorf(inline, "and %s%s cannot both be set", s.prefix, location)
	case s.text(inline) != "":
		key = inline
		found, err = decodePEM(s.text(inline), storeOptions{})
	case s.text(location) != "":
		key = location
		data, readErr := s.loadFile(location)
		if readErr != nil {
			return "", nil, readErr
		}
		found, err = decodeStore(data, storeOptions{storePassword: s.text(password)})
	case s.text(password) != "":
		return "", nil, s.keyErrorf(password, "is set, but %s%s is not", s.prefix, location)
	default:
		return "", nil, nil
	}
	if err == nil && len(found.trusted) == 0 {
		err = errors.New("it holds no certificate")
	}
	return key, found.trusted, s.storeError(err, key, password)
}

// readKeyStore returns each key with its chain.
func readKeyStore(s settings) ([]tls.Certificate, error) {
	const (
		inline   = "ssl.keystore.key"
		chain    = "ssl.keystore.certificate.chain"
		location = "ssl.keystore.location"
		password = "ssl.keystore.password"
	)
	opts := storeOptions{
		storePassword: s.text(password),
		keyPassword:   cmp.Or(s.text("ssl.key.password"), s.text(password)),
		wantsKeys:     true,
	}
	var found store
	var err error
	key := inline
	switch {
	case s.text(inline) != "" && s.text(location) != "":
		return nil, s.keyErrorf(inline, "and %s cannot both be set", location)
	case s.text(inline) != "" && s.text(chain) == "":
		return nil, s.keyErrorf(inline, "is set, but %s is not", chain)
	case s.text(inline) != "":
		if _, err := decodePEM(s.text(chain), storeOptions{}); err != nil {
			return nil, s.storeError(err, chain, password)
		}
		found, err = decodePEM(s.text(inline)+"\n"+s.text(chain), opts)
	case s.text(chain) != "":
		return nil, s.keyErrorf(chain, "is set, but %s is not", inline)
	case s.text(location) != "":
		key = location
		data, readErr := s.loadFile(location)
		if readErr != nil {
			return nil, readErr
		}
		found, err = decodeStore(data, opts)
	case s.text(password) != "":
		return nil, s.keyErrorf(password, "is set, but %s is not", location)
	default:
		return nil, nil
	}
	if err != nil {
		return nil, s.storeError(err, key, password)
	}
	identities, err := found.identities()
	return identities, s.storeError(err, key, password)
}

// storeError returns an error that points at the password's line if that is wrong, and otherwise at the store's.
func (s settings) storeError(err error, key, password string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errKeyPassword):
		password = "ssl.key.password"
	case !errors.Is(err, errStorePassword):
		return s.keyErrorf(key, "cannot be used: %v", err)
	}
	if s.text(password) == "" {
		return s.keyErrorf(key, "needs a password, and %s%s is not set", s.prefix, password)
	}
	return s.keyErrorf(password, "is the wrong password for %s%s", s.prefix, key)
}

// decodeStore detects the format from the content, because Java opens JKS and PKCS12 stores under either type.
func decodeStore(data []byte, opts storeOptions) (found store, err error) {
	err = catchPanic(func() error {
		switch text := textfile.Decode(data); {
		case bytes.HasPrefix(data, []byte{0xFE, 0xED, 0xFE, 0xED}):
			found, err = decodeJKS(data, opts)
		case bytes.Contains(text, []byte("-BEGIN")):
			found, err = decodePEM(string(text), opts)
		case bytes.HasPrefix(data, []byte{0x30}):
			found, err = decodePKCS12(data, opts)
		default:
			err = errors.New("it is not JKS, PKCS12 or PEM")
		}
		return err
	})
	return found, err
}

func decodeJKS(data []byte, opts storeOptions) (store, error) {
	var found store
	jks := keystore.New(keystore.WithOrderedAliases())
	switch err := jks.Load(bytes.NewReader(data), latin1(opts.storePassword)); {
	case err == nil:
	case !strings.Contains(err.Error(), "invalid digest"):
		return found, errDamaged
	case opts.storePassword != "": // without a password, Java reads the entries and skips the checksum
		return found, errStorePassword
	}
	for _, alias := range jks.Aliases() {
		chain, _ := jks.GetPrivateKeyEntryCertificateChain(alias) // it fails for a certificate entry, handled next
		if entry, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			chain = append(chain, entry.Certificate)
		}
		for i, raw := range chain {
			if err := found.addCertificate(raw.Content, i == 0); err != nil {
				return found, err
			}
		}
		if opts.wantsKeys && jks.IsPrivateKeyEntry(alias) {
			entry, err := jks.GetPrivateKeyEntry(alias, latin1(opts.keyPassword))
			if err != nil {
				return found, errKeyPassword
			}
			key, err := parseKey(entry.PrivateKey)
			if err != nil {
				return found, err
			}
			found.keys = append(found.keys, key)
		}
	}
	return found, nil
}

// latin1 encodes a password for the keystore library, which treats each byte as one Java character.
func latin1(password string) []byte {
	encoded, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(password))
	if err != nil {
		return []byte(password)
	}
	return encoded
}

func decodePKCS12(data []byte, opts storeOptions) (store, error) {
	if certs, err := pkcs12.DecodeTrustStore(data, opts.storePassword); err == nil {
		return store{certs: certs, trusted: certs}, nil
	}
	key, first, rest, err := pkcs12.DecodeChain(data, opts.storePassword)
	switch {
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return store{}, errStorePassword
	case err == nil:
		certs := append([]*x509.Certificate{first}, rest...)
		return store{certs: certs, trusted: certs, keys: []crypto.PrivateKey{key}}, nil
	case strings.Contains(err.Error(), "exactly one key"):
		return store{}, errors.New("it is PKCS12 with several keys, which is not supported")
	case strings.Contains(err.Error(), "private key missing"):
		return store{}, errors.New("it holds no key, and no certificate that Java would trust; keytool -importcert adds one")
	}
	return store{}, errors.New("it is damaged, or is not PKCS12 of a kind that is supported")
}

func (s *store) addCertificate(der []byte, trusted bool) error {
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return errors.New("it holds a certificate that cannot be read")
	}
	s.certs = append(s.certs, cert)
	if trusted {
		s.trusted = append(s.trusted, cert)
	}
	return nil
}

// identities pairs each key with its certificate and the chain of issuers, which a store may hold in any order.
func (s *store) identities() ([]tls.Certificate, error) {
	if len(s.keys) == 0 {
		return nil, errors.New("it holds no private key")
	}
	var identities []tls.Certificate
	for _, key := range s.keys {
		signer, ok := key.(crypto.Signer)
		at := slices.IndexFunc(s.certs, func(cert *x509.Certificate) bool {
			public, known := cert.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
			return ok && known && public.Equal(signer.Public())
		})
		if at < 0 {
			return nil, errors.New("no certificate belongs to the private key")
		}
		identity := tls.Certificate{PrivateKey: key, Leaf: s.certs[at]}
		for at >= 0 && len(identity.Certificate) < len(s.certs) {
			cert := s.certs[at]
			identity.Certificate = append(identity.Certificate, cert.Raw)
			if bytes.Equal(cert.RawIssuer, cert.RawSubject) {
				break
			}
			at = slices.IndexFunc(s.certs, func(issuer *x509.Certificate) bool {
				return bytes.Equal(issuer.RawSubject, cert.RawIssuer) &&
					issuer.CheckSignature(cert.SignatureAlgorithm, cert.RawTBSCertificate, cert.Signature) == nil
			})
		}
		identities = append(identities, identity)
	}
	return identities, nil
}
