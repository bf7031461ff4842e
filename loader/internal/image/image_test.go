package image

import "testing"

func TestVersion(t *testing.T) {
	for image, want := range map[string]string{
		"apache/kafka:3.9.1":                  "3.9",
		"apache/kafka-native:latest":          "",
		"confluentinc/cp-kafka:6.2.15":        "2.8",
		"confluentinc/cp-kafka:7.8.0.arm64":   "3.8",
		"confluentinc/cp-server:8.1.0":        "4.1",
		"bitnamilegacy/kafka:3.6-debian-11":   "3.6",
		"docker.io/bitnami/kafka:3":           "",
		"wurstmeister/kafka:2.13-2.8.1":       "2.8",
		"localhost:5000/apache/kafka:4.0@sha": "4.0",
		"example/kafka:3.9":                   "",
	} {
		if got := Parse(image).Version(); got != want {
			t.Errorf("%s: version %q, want %q", image, got, want)
		}
	}
}

func TestFloatingName(t *testing.T) {
	for image, floats := range map[string]bool{
		"apache/kafka":                            true,
		"localhost:5000/bitnami/kafka:latest":     true,
		"confluentinc/cp-server:latest":           true,
		"confluentinc/cp-kafka:latest-ubi8":       true,
		"confluentinc/cp-kafka:latest.arm64":      true,
		"confluentinc/cp-kafka:latest-ubi9.amd64": true,
		"confluentinc/cp-kafka:latest-7.9":        false,
		"confluentinc/cp-kafka:7.9.0":             false,
		"confluentinc/cp-kafka:${TAG}":            false,
		"confluentinc/cp-kafka@sha256:0a1b":       false,
		"confluentinc/cp-enterprise-kafka:latest": false,
		"wurstmeister/kafka":                      false,
		"example/kafka:latest":                    false,
	} {
		if got := Parse(image).FloatingName(); (got == image) != floats || !floats && got != "" {
			t.Errorf("%s: got %q, and it floats: %v", image, got, floats)
		}
	}
}
