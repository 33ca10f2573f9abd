package app

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"slices"

	"github.com/hotboard/hotboard/platform/bus"
)

// Connections say how Kafka and Redis are reached safely. PostgreSQL has all of that in its URL.
type Connections struct {
	KafkaTLS      bool   `help:"Reach Kafka over TLS."`
	KafkaCAFile   string `placeholder:"FILE" help:"Trust these PEM certificates for Kafka, instead of the system's. Implies TLS."`
	KafkaSASL     string `default:"" enum:",PLAIN,SCRAM-SHA-256,SCRAM-SHA-512" placeholder:"MECHANISM" help:"Sign in to Kafka by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."`
	KafkaUser     string `placeholder:"NAME" help:"The user for SASL."`
	KafkaPassword string `placeholder:"SECRET" help:"The password for SASL."`
	RedisCAFile   string `placeholder:"FILE" help:"Trust these PEM certificates for a rediss:// URL, instead of the system's."`
}

func (c Connections) check() error {
	parts := []string{c.KafkaSASL, c.KafkaUser, c.KafkaPassword}
	return must(cmp.Or(parts...) == "" || !slices.Contains(parts, ""),
		"kafka-sasl", "must be set together with HOTBOARD_KAFKA_USER and HOTBOARD_KAFKA_PASSWORD")
}

func (c Connections) kafkaSecurity() (bus.KafkaSecurity, error) {
	security := bus.KafkaSecurity{Mechanism: c.KafkaSASL, User: c.KafkaUser, Password: c.KafkaPassword}
	roots, err := readRoots("kafka-ca-file", c.KafkaCAFile)
	if c.KafkaTLS || roots != nil {
		security.TLS = &tls.Config{RootCAs: roots}
	}
	return security, err
}

// readRoots returns the certificates in the file that a setting names. Without one it returns nil, which means the system's.
func readRoots(flag, path string) (roots *x509.CertPool, err error) {
	if path == "" {
		return roots, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, badSetting(flag, err)
	}
	if roots = x509.NewCertPool(); !roots.AppendCertsFromPEM(text) {
		return nil, badSetting(flag, errors.New("the file holds no PEM certificate"))
	}
	return roots, nil
}
