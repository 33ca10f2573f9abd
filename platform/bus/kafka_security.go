package bus

import (
	"crypto/tls"

	"github.com/IBM/sarama"
	"github.com/xdg-go/scram"
)

// KafkaSecurity says how connections to Kafka are protected. The zero value is not at all.
type KafkaSecurity struct {
	// TLS is nil for plain text.
	TLS *tls.Config
	// Mechanism is PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, or empty for no SASL.
	Mechanism, User, Password string
}

var scramHashes = map[string]scram.HashGeneratorFcn{sarama.SASLTypeSCRAMSHA256: scram.SHA256, sarama.SASLTypeSCRAMSHA512: scram.SHA512}

func (s KafkaSecurity) apply(c *sarama.Config) {
	c.Net.TLS.Enable, c.Net.TLS.Config = s.TLS != nil, s.TLS
	sasl := &c.Net.SASL
	sasl.Enable, sasl.Mechanism = s.Mechanism != "", sarama.SASLMechanism(s.Mechanism)
	sasl.User, sasl.Password = s.User, s.Password
	sasl.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{hash: scramHashes[s.Mechanism]} }
}

// scramClient implements sarama.SCRAMClient.
type scramClient struct {
	*scram.ClientConversation
	hash scram.HashGeneratorFcn
}

func (c *scramClient) Begin(user, password, authzID string) error {
	// Kafka hashes a password as it is, without SASLprep, whose errors would also quote it.
	client, err := c.hash.NewClientUnprepped(user, password, authzID)
	if err == nil {
		c.ClientConversation = client.NewConversation()
	}
	return err
}
