package setting

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/kafvet/kafvet/cluster"
	"github.com/kafvet/kafvet/internal/catalog"
)

var (
	keyShape   = regexp.MustCompile(`^[A-Za-z][\w-]*(\.[\w-]+)+$`)
	secretName = regexp.MustCompile(`(?i)passw|passphrase|pwd|secret|credential|jaas|user\.info|` +
		`(^|[._-])(pass|pw|pin|key|apikey|token|license)$`)
	// A stray backslash can pull a secret's line into any value, and a URL can hold one.
	secretText = regexp.MustCompile(`(?i)(passw|passphrase|pwd|secret|credential|jaas|token|key|user_)[\w.-]*\s*=|` +
		`(password|secret|jaas\.config)\s*[:\s]\s*[^/\s]|://[^/@\s,]+:[^/@\s,]+@|-----BEGIN`)
)

// IsKey reports whether a name looks like a config key. Anything else in a key's position may be a piece of a secret,
// left on its own line by a missing backslash.
func IsKey(name string) bool {
	return catalog.LatestKey(catalog.Broker, name) != nil || keyShape.MatchString(name)
}

// Withheld returns a value that is given, but may be a secret.
func Withheld(place cluster.Place) Given {
	return Given{
		Layer:  cluster.Layer{Place: place},
		Cause:  cluster.Withheld,
		Reason: "the value may be a secret, so kafvet does not keep it",
	}
}

// HoldsSecret reports whether a value looks as if a secret had got into it.
func HoldsSecret(text string) bool {
	return strings.ContainsAny(text, "=:- \t\n\f\r") && secretText.MatchString(text) // most values have none of these
}

// IsSecretKey reports whether a key's value is a secret, by its type or else its name.
func IsSecretKey(name string) bool {
	if key := catalog.LatestKey(catalog.Broker, name); key != nil {
		return key.Type == catalog.Password
	}
	if key := unprefixedKey(name); key != nil && key.Type == catalog.Password {
		return true
	}
	isTopicKey := catalog.LatestKey(catalog.Topic, name) != nil // none is a secret, and a large cluster has many
	return !isTopicKey && secretName.MatchString(name)
}

// Uncatalogued parses the value of a key that the release does not define. Like Kafka, it treats such a value as a
// secret, unless it can tell that it is not one.
func Uncatalogued(place cluster.Place, text string) Given {
	text = catalog.Trim(text)
	if IsSecretKey(place.Key) || HoldsSecret(text) {
		return Withheld(place)
	}
	if key := unprefixedKey(place.Key); key != nil {
		if value, err := key.Parse(text); err == nil {
			return At(place, value)
		}
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return At(place, cluster.ValueOf(n))
	}
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return At(place, cluster.ValueOf(strings.EqualFold(text, "true")))
	}
	isConnectionKey := strings.HasSuffix(place.Key, ".bootstrap.servers") ||
		strings.HasSuffix(place.Key, ".security.protocol")
	if catalog.Unlisted(place.Key) || isConnectionKey {
		return At(place, cluster.ValueOf(text))
	}
	return Withheld(place)
}

// unprefixedKey returns the Kafka key at the end of a name, or nil. For listener.name.internal.ssl.keystore.type, that
// is ssl.keystore.type.
func unprefixedKey(name string) *catalog.Key {
	for ok := true; ok; _, name, ok = strings.Cut(name, ".") {
		if key := catalog.LatestKey(catalog.Broker, name); key != nil {
			return key
		}
	}
	return nil
}
