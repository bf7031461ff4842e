package access

import (
	"bytes"
	"crypto"
	"crypto/cipher"
	"crypto/des"
	"crypto/sha1"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/youmark/pkcs8"
	"golang.org/x/text/encoding/unicode"
)

// pemBlock replaces package pem, which needs line breaks. A properties value that spans lines has lost them.
var pemBlock = regexp.MustCompile(`-+BEGIN\s+([A-Z0-9\s]+?)-+((?s:.*?))-+END\s[A-Z0-9\s]+-+`)

func decodePEM(text string, opts storeOptions) (store, error) {
	var found store
	blocks := pemBlock.FindAllStringSubmatch(text, -1)
	if len(blocks) == 0 || len(blocks) != strings.Count(text, "-BEGIN") {
		return found, errors.New("it is not whole PEM; " +
			"in a properties file, every line of it but the last must end in a backslash")
	}
	for _, block := range blocks {
		label := strings.Join(strings.Fields(block[1]), " ")
		isKey := strings.HasSuffix(label, "PRIVATE KEY") && opts.wantsKeys
		if !isKey && !strings.HasSuffix(label, "CERTIFICATE") {
			continue
		}
		der, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(block[2]), ""))
		var key crypto.PrivateKey
		switch {
		case strings.Contains(block[2], "DEK-Info"):
			err = errKeyCipher
		case err != nil:
			err = errDamaged
		case !isKey:
			err = found.addCertificate(der, true)
		case label == "ENCRYPTED PRIVATE KEY":
			key, err = decryptKey(der, opts.keyPassword)
		default:
			key, err = parseKey(der)
		}
		if err != nil {
			return found, err
		}
		if isKey {
			found.keys = append(found.keys, key)
		}
	}
	return found, nil
}

func parseKey(der []byte) (crypto.PrivateKey, error) {
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key, nil
	}
	return nil, errors.New("its key is damaged, or is not RSA, ECDSA or Ed25519")
}

var (
	oidPBES2        = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 13}
	oidSHA1With3DES = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 1, 3}

	errKeyCipher = errors.New("its key is encrypted in a way that is not supported; openssl pkcs8 -topk8 converts it")
)

// decryptKey supports two schemes: OpenSSL's default, and PBE-SHA1-3DES, which is the strongest that Kafka can read
// on many releases of Java.
func decryptKey(der []byte, password string) (key crypto.PrivateKey, err error) {
	var encrypted struct {
		Scheme pkix.AlgorithmIdentifier
		Data   []byte
	}
	if _, err := asn1.Unmarshal(der, &encrypted); err != nil {
		return nil, errDamaged
	}
	err = catchPanic(func() error {
		switch {
		case password == "":
			return errKeyPassword
		case encrypted.Scheme.Algorithm.Equal(oidSHA1With3DES):
			key, err = decrypt3DES(encrypted.Scheme.Parameters.FullBytes, encrypted.Data, password)
			return err
		case !encrypted.Scheme.Algorithm.Equal(oidPBES2):
			return errKeyCipher
		}
		key, _, err = pkcs8.ParsePrivateKey(der, []byte(password))
		switch {
		case err == nil:
			return nil
		case strings.Contains(err.Error(), "incorrect password"):
			return errKeyPassword
		}
		return errKeyCipher
	})
	return key, err
}

func decrypt3DES(parameters, data []byte, password string) (crypto.PrivateKey, error) {
	var p struct {
		Salt   []byte
		Rounds int
	}
	if _, err := asn1.Unmarshal(parameters, &p); err != nil || p.Rounds > 1e7 || len(data)%des.BlockSize != 0 {
		return nil, errDamaged
	}
	secret, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(password + "\x00"))
	if err != nil {
		return nil, errKeyPassword
	}
	const forKey, forIV = 1, 2
	block, err := des.NewTripleDESCipher(derivePKCS12Key(forKey, 24, p.Salt, secret, p.Rounds))
	if err != nil {
		return nil, err
	}
	plain := make([]byte, len(data))
	cipher.NewCBCDecrypter(block, derivePKCS12Key(forIV, des.BlockSize, p.Salt, secret, p.Rounds)).CryptBlocks(plain, data)
	key, err := x509.ParsePKCS8PrivateKey(plain) // it stops before the padding
	if err != nil {
		return nil, errKeyPassword
	}
	return key, nil
}

// derivePKCS12Key is the key derivation of RFC 7292, appendix B.2, which the PKCS12 library does not export.
func derivePKCS12Key(purpose byte, size int, salt, secret []byte, rounds int) []byte {
	const block = sha1.BlockSize
	fill := func(b []byte) []byte { return bytes.Repeat(b, block)[:(len(b)+block-1)/block*block] }
	input := slices.Concat(fill([]byte{purpose}), fill(salt), fill(secret))
	var derived []byte
	for len(derived) < size {
		sum := sha1.Sum(input)
		for range rounds - 1 {
			sum = sha1.Sum(sum[:])
		}
		derived = append(derived, sum[:]...)
		addend := fill(sum[:])
		for number := range slices.Chunk(input[block:], block) {
			carry := 1
			for i := block - 1; i >= 0; i-- {
				carry += int(number[i]) + int(addend[i])
				number[i] = byte(carry)
				carry >>= 8
			}
		}
	}
	return derived[:size]
}
