package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// TLSFiles names PEM files. New connections follow changes to them within a second.
type TLSFiles struct {
	Cert, Key string
	// ClientCA, when set, makes callers present a certificate that it has signed.
	ClientCA string
}

func (f TLSFiles) credentials(logger *slog.Logger) (credentials.TransportCredentials, error) {
	if f == (TLSFiles{}) {
		return insecure.NewCredentials(), nil
	}
	if f.Cert == "" || f.Key == "" {
		return nil, errors.New("TLS needs both a certificate and its key")
	}
	paths := []string{f.Cert, f.Key}
	if f.ClientCA != "" {
		paths = append(paths, f.ClientCA)
	}
	config, err := newReloading("the TLS files", paths, parseTLS, logger)
	if err != nil {
		return nil, err
	}
	return credentials.NewTLS(&tls.Config{
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return config.get(), nil },
	}), nil
}

func parseTLS(files [][]byte) (*tls.Config, error) {
	certificate, err := tls.X509KeyPair(files[0], files[1])
	if err != nil {
		return nil, err
	}
	// Without tickets, no session from before a reload is resumed after it.
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, SessionTicketsDisabled: true}
	if len(files) > 2 {
		config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		if !config.ClientCAs.AppendCertsFromPEM(files[2]) {
			return nil, errors.New("the client CA file holds no PEM certificate")
		}
	}
	return config, nil
}
