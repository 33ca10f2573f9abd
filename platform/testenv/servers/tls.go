package servers

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// User is the name that goes with [Options.Password] on Kafka.
const User = "hotboard"

// SecureAddr returns the host:port that [Options.Password] opened.
func (s *Server) SecureAddr() string { return s.secureAddr }

// CAFile returns the path of the certificate that a client of SecureAddr must trust.
func (s *Server) CAFile() string { return filepath.Join(s.dir, "certificate.pem") }

// keyFile holds the private key, and then the certificate.
func (s *Server) keyFile() string { return filepath.Join(s.dir, "key.pem") }

// secure gives the server a second port and a self-signed certificate.
func (s *Server) secure(ctx context.Context) (port string, err error) {
	if port, err = freePort(ctx); err != nil {
		return "", err
	}
	s.secureAddr = net.JoinHostPort(host, port)

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return "", err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "hotboard test server"}, IPAddresses: []net.IP{net.ParseIP(host)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return "", err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return "", err
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	return port, errors.Join(
		os.WriteFile(s.CAFile(), certificate, 0o600),
		os.WriteFile(s.keyFile(), append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), certificate...), 0o600),
	)
}
