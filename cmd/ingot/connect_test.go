package main

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/server/ingottest"
)

func TestEveryClientCommandSendsItsToken(t *testing.T) {
	files := site{t: t}
	s := newSite(t, "--token-file", files.file("tokens", "admin boss\nread guest\n"))
	rows, backup := s.file("a.csv", "id,a\n1,x\n"), filepath.Join(t.TempDir(), "backup")
	t.Setenv("INGOT_TOKEN", "boss")
	dump := s.file("empty.dump", s.output("dump"))
	for _, command := range [][]string{
		{"import", rows, "--key=u:{id}"},
		{"import-bits", rows, "--key=bits", "--offset=id"},
		{"export"},
		{"dump"},
		{"restore", dump},
		{"info"},
		{"backup", backup},
	} {
		t.Setenv("INGOT_TOKEN", "")
		s.refuses("or else from INGOT_TOKEN", nil, command...)
		t.Setenv("INGOT_TOKEN", "boss")
		s.output(command...)
		s.ok(nil, os.RemoveAll(backup))
		t.Setenv("INGOT_TOKEN", "stale")
		s.output(append(command, "--token-file", s.file("token", "\uFEFFboss\r\n"))...)
	}
	s.refuses("the token is not known", nil, "info")
	s.refuses("not even its role", nil, "info", "--token-file", s.file("line", "admin boss\n"))

	t.Setenv("INGOT_TOKEN", "guest")
	if stdout, _, _ := s.run(strings.NewReader("HGET u:1 a\nDEL u:1\n"), "shell"); !strings.HasPrefix(stdout, "\"x\"\n(error) ERR this needs the write role") {
		t.Errorf("the shell printed %q", stdout)
	}
	if stdout, stderr, err := s.run(nil, "info"); err != nil || !strings.Contains(stdout, "durability") || !strings.Contains(stderr, "admin role") {
		t.Errorf("info printed %q and %q: %v", stdout, stderr, err)
	}
}

func TestClientCommandsSpeakTLS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	files := site{t: t}
	files.ok(nil, err)
	certFile := files.file("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	keyFile := files.file("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	server := ingottest.Start(t, "--memory-only", "--tls-cert", certFile, "--tls-key", keyFile)
	s := siteOf(t, server)
	s.output("info", "--tls-ca", certFile)
	s.refuses("certificate", nil, "info", "--tls")
	s.refuses("check that a server runs at "+server.Addr, strings.NewReader("PING\n"), "shell")
}

func TestAnAddressNeedsItsPort(t *testing.T) {
	// dial makes no connection.
	if _, err := (&clientFlags{addr: "localhost"}).dial(); err == nil || !strings.Contains(err.Error(), "a host and a port") {
		t.Errorf("got %v", err)
	}
}
