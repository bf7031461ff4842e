package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	addressPattern          = regexp.MustCompile(`^(?:[0-9a-zA-Z\-%._]*://)?\[?([0-9a-zA-Z\-%._:]*)\]?:([0-9]+)$`)
	looseAddressPattern     = regexp.MustCompile(`^.*?\[?([0-9a-zA-Z\-%._:]*)\]?:([0-9]+)$`)
	throttledReplicaPattern = regexp.MustCompile(`^(\d+:\d+|\*)?$`)
)

// checkFormat repeats the validators that Kafka writes as code, which the catalogue cannot hold as data.
func (k *Key) checkFormat(text string) error {
	switch k.Format {
	case "voters":
		id, rest, _ := strings.Cut(strings.TrimRight(text, "@"), "@")
		if _, err := strconv.ParseInt(id, 10, 32); err != nil || strings.Contains(rest, "@") || !k.isAddress(rest) {
			return errors.New("must be a list of ID@HOST:PORT")
		}
	case "addresses":
		if !k.isAddress(text) {
			return errors.New("must be a list of HOST:PORT")
		}
	case "replicas":
		if !throttledReplicaPattern.MatchString(text) {
			return errors.New("must be * or a list of PARTITION:BROKER")
		}
	case "version":
		if !k.isVersion(text) {
			return fmt.Errorf("must be a Kafka version that this release knows, such as %s", k.Last)
		}
	}
	return nil
}

func (k *Key) isAddress(text string) bool {
	pattern := addressPattern
	if k.LooseHosts {
		pattern = looseAddressPattern
	}
	m := pattern.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	_, err := strconv.ParseUint(m[2], 10, 16)
	return err == nil
}

// isVersion ignores a patch number, as Kafka does: 3.6.1 is 3.6, and 0.10.2.1 is 0.10.2.
func (k *Key) isVersion(text string) bool {
	parts, significant := strings.Split(text, "."), 2
	if strings.HasPrefix(text, "0.") {
		significant = 3
	}
	short := strings.Join(parts[:min(significant, len(parts))], ".")
	return slices.ContainsFunc(k.Allowed, func(known string) bool {
		return known == short || strings.HasPrefix(known, short+"-IV")
	})
}
