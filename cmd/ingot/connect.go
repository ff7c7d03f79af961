package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/grpc/codes"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// clientFlags says how a command reaches the server.
type clientFlags struct {
	addr                                 string
	useTLS                               bool
	caFile, certFile, keyFile, tokenFile string
}

func addClientFlags(cmd *cobra.Command) *clientFlags {
	f, flags := &clientFlags{}, cmd.Flags()
	flags.StringVar(&f.addr, "addr", ingot.DefaultAddr, "the server's `host:port`")
	flags.BoolVar(&f.useTLS, "tls", false, "connect with TLS (implied by the other --tls flags)")
	flags.StringVar(&f.caFile, "tls-ca", "", "trust the certificates in this PEM `file` instead of the system's")
	flags.StringVar(&f.certFile, "tls-cert", "", "present the client certificate in this PEM `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.StringVar(&f.tokenFile, "token-file", "", "read the token from this `file` instead of INGOT_TOKEN")
	return f
}

func (f *clientFlags) dial() (*ingot.Client, error) {
	if !strings.Contains(f.addr, ":") { // gRPC would try port 443
		return nil, fmt.Errorf("--addr is %q: give a host and a port, such as %s", f.addr, ingot.DefaultAddr)
	}
	token, err := f.token()
	if err != nil {
		return nil, err
	}
	options := []ingot.Option{ingot.WithToken(token)}
	if f.useTLS || f.caFile != "" || f.certFile != "" || f.keyFile != "" {
		config, err := f.tlsConfig()
		if err != nil {
			return nil, err
		}
		options = append(options, ingot.WithTLS(config))
	}
	return ingot.Dial(f.addr, options...)
}

func (f *clientFlags) token() (string, error) {
	if f.tokenFile == "" {
		return strings.TrimSpace(os.Getenv("INGOT_TOKEN")), nil
	}
	data, err := os.ReadFile(f.tokenFile)
	if err != nil {
		return "", fmt.Errorf("--token-file: %w", err)
	}
	words := strings.Fields(strings.TrimPrefix(string(data), "\uFEFF"))
	if len(words) != 1 {
		return "", fmt.Errorf("--token-file: %s must hold one token and nothing else, not even its role", f.tokenFile)
	}
	return words[0], nil
}

func (f *clientFlags) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if f.caFile != "" {
		pem, err := os.ReadFile(f.caFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--tls-ca: %s holds no PEM certificate", f.caFile)
		}
	}
	if (f.certFile == "") != (f.keyFile == "") {
		return nil, errors.New("--tls-cert and --tls-key go together")
	}
	if f.certFile != "" {
		certificate, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

// connectionAdvice names the flags behind a failure that gRPC or the server put in its own terms.
func connectionAdvice(flags *pflag.FlagSet, err error) []string {
	addr := flags.Lookup("addr")
	switch failure, isCall := errors.AsType[*ingot.Error](err); {
	case addr == nil || !isCall:
	case failure.Reason == ingot.ErrUnauthenticated:
		return []string{"the token comes from --token-file, or else from INGOT_TOKEN"}
	case failure.Reason == "" && failure.Code == codes.Unavailable:
		return []string{fmt.Sprintf("check that a server runs at %s (--addr), and that the --tls flags suit it", addr.Value)}
	}
	return nil
}
