package valkey_test

import (
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/server/valkey"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

func expectRefusal(t *testing.T, url, cause string) {
	t.Helper()
	_, err := valkey.Open(t.Context(), url, slog.New(slog.DiscardHandler))
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("got error %v, want one that says %q and holds no password", err, cause)
	}
}

func TestUnfitServersAreRefused(t *testing.T) {
	t.Parallel()
	node := valkeytest.Start(t, valkeytest.Valkey, "--maxmemory-policy", "volatile-lru")
	expectRefusal(t, node.URL(), "maxmemory-policy volatile-lru")
	expectRefusal(t, node.URL()+","+node.Addr, "not part of a cluster")
	host, port, _ := strings.Cut(node.Addr, ":")
	expectRefusal(t, valkeytest.Start(t, valkeytest.Valkey, "--replicaof", host, port).URL(), "is a replica")
	node.Kill()
	expectRefusal(t, node.URL(), "cannot connect")
}

func TestTLSAndPasswords(t *testing.T) {
	t.Parallel()
	// net/http/httptest has a ready certificate for 127.0.0.1.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	certificate := donor.TLS.Certificates[0]
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "pem")
		check(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	cert, key := write("CERTIFICATE", certificate.Certificate[0]), write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)))
	port := must(valkeytest.FreePort())
	node := valkeytest.Start(t, valkeytest.Valkey, "--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")
	check(t, node.Do("ACL", "SETUSER", "ingot", "on", ">hunter/2", "+@all", "~user:*", "~\xffingot:*").Error())

	expectRefusal(t, "valkeys://ingot:hunter/2@127.0.0.1:"+port, "certificate")
	expectRefusal(t, "valkeys://ingot:hunter/3@127.0.0.1:"+port+"?ca="+cert, "WRONGPASS")
	f := serve(t, "--backend", "valkeys://ingot:hunter/2@127.0.0.1:"+port+"?ca="+cert)
	f.expect(t, `{"incrBy":{"key":"user:1"}}, {"incrBy":{"key":"other"}}, {"dbSize":{}}`,
		`{"incrBy":{"value":1}}, {"error":{"reason":"ERROR_REASON_PERMISSION_DENIED"}}, {"dbSize":{"count":1}}`)
	if f.Stop(); strings.Contains(f.Log(), "hunter") {
		t.Errorf("the log holds the password:\n%s", f.Log())
	}
}
