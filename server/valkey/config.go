package valkey

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// What a write waits for before it is acknowledged, as the URL's confirm option names it.
const (
	confirmDisk     = "disk"
	confirmReplicas = "replicas"
	confirmNone     = "none"
)

// config is what a backend URL says.
type config struct {
	addrs              []string
	username, password string
	database           int
	tls                *tls.Config
	confirm            string
}

// parseURL reads SCHEME://[[USER]:PASSWORD@]HOST[:PORT][,HOST[:PORT]...][/DB][?OPTIONS].
//
// No error quotes the URL: with a typing mistake, any part of it may be the password.
func parseURL(text string) (config, error) {
	var c config
	scheme, rest, _ := strings.Cut(text, "://")
	switch scheme {
	case "valkey", "redis":
	case "valkeys", "rediss":
		c.tls = &tls.Config{MinVersion: tls.VersionTLS12}
	default:
		return c, errors.New("it must start with valkey://, or with valkeys:// for TLS")
	}
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		username, password, hasPassword := strings.Cut(rest[:at], ":")
		var usernameErr, passwordErr error
		c.username, usernameErr = url.PathUnescape(username)
		c.password, passwordErr = url.PathUnescape(password)
		if !hasPassword || usernameErr != nil || passwordErr != nil {
			return c, errors.New("write credentials as USER:PASSWORD@ or :PASSWORD@, with %25 for a percent sign")
		}
		rest = rest[at+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, database, _ := strings.Cut(rest, "/")
	for hostPort := range strings.SplitSeq(hosts, ",") {
		parsed, err := url.Parse("//" + hostPort)
		if err != nil || parsed.Hostname() == "" {
			return c, errors.New("write each server as HOST or HOST:PORT, with commas between them")
		}
		c.addrs = append(c.addrs, net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "6379")))
	}
	var err error
	if c.database, err = strconv.Atoi(cmp.Or(database, "0")); err != nil || c.database < 0 {
		return c, errors.New("its path must be a database number")
	}
	return c, c.readOptions(query)
}

func (c *config) readOptions(query string) error {
	options, err := url.ParseQuery(query)
	for name := range options {
		if !slices.Contains([]string{"confirm", "ca", "cert", "key"}, name) {
			err = errors.ErrUnsupported
		}
	}
	if err != nil {
		return errors.New("its options are confirm, ca, cert and key")
	}
	c.confirm = cmp.Or(options.Get("confirm"), confirmDisk)
	if !slices.Contains([]string{confirmDisk, confirmReplicas, confirmNone}, c.confirm) {
		return errors.New("confirm must be disk, replicas or none")
	}
	hasCertificate := options.Has("cert") || options.Has("key")
	if c.tls == nil && (hasCertificate || options.Has("ca")) {
		return errors.New("ca, cert and key need valkeys://")
	}
	if options.Has("ca") {
		authorities, err := os.ReadFile(options.Get("ca"))
		if err != nil {
			return fmt.Errorf("ca: %w", err)
		}
		if c.tls.RootCAs = x509.NewCertPool(); !c.tls.RootCAs.AppendCertsFromPEM(authorities) {
			return errors.New("the ca file holds no PEM certificate")
		}
	}
	if hasCertificate {
		certificate, err := tls.LoadX509KeyPair(options.Get("cert"), options.Get("key"))
		if err != nil {
			return fmt.Errorf("cert and key: %w", err)
		}
		c.tls.Certificates = []tls.Certificate{certificate}
	}
	return nil
}
