package server_test

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server"
	"github.com/ingotdb/ingot/server/ingottest"
)

const tokenLines = "# Who may do what.\r\nread secret-of-read\r\n\r\nwrite secret-of-write\nadmin\tsecret-of-admin"

var roles = []string{"read", "write", "admin"}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (c client) withToken(token string) client {
	c.ctx = metadata.AppendToOutgoingContext(c.ctx, "authorization", "Bearer "+token)
	return c
}

func TestEveryRPCWithEveryRole(t *testing.T) {
	// A new RPC must be added here, with what it needs for an empty request.
	needs := map[string]string{}
	for role, names := range map[string]string{
		"read": `HGet HMGet HGetAll HExists HLen HStrLen HKeys HVals HRandField HScan HTtl GetRows Get MGet StrLen GetRange Digest Lcs
			GetBit GetBits BitCount BitPos BitField ListBits Query GetRoaring Exists Type Ttl Scan RandomKey DbSize Inspect
			Batch Pipeline Transaction GetImport ExportRows Dump Info`,
		"write": `HSet HGetEx HGetDel HDel HIncrBy HIncrByFloat HExpire HPersist Set GetEx GetDel MSet Append SetRange IncrBy IncrByFloat
			DelEx SetBit SetBits BitOp SetRoaring ImportBits Del Expire Persist Rename Copy DeleteMatching ImportRows StreamRows Restore`,
		"admin": `FlushAll ListImports CancelImport Backup`,
	} {
		for _, name := range strings.Fields(names) {
			needs[name] = role
		}
	}
	process := ingottest.Start(t, "--token-file", writeFile(t, filepath.Join(t.TempDir(), "tokens"), tokenLines), "--log-level", "debug")
	c := dial(t, process.Addr)
	expectRole := func(need, name, request string) {
		for have, role := range roles {
			caller, wantDenied := c.withToken("secret-of-"+role), have < slices.Index(roles, need)
			expect := func(how string, denied bool) {
				if denied != wantDenied {
					t.Errorf("%s %s with the %s role: denied is %t", name, how, role, denied)
				}
			}
			reason := reasonOf(caller.try(name, request))
			expect("alone", reason == "PERMISSION_DENIED" || reason == "UNAUTHENTICATED")
			if field := operationCase(methodNamed(name)); field != nil {
				const denied = pb.ErrorReason_ERROR_REASON_PERMISSION_DENIED
				list := `[{"` + field.JSONName() + `":` + request + `}]`
				expect("in a batch", caller.do("Batch", `{"operations":`+list+`}`).(*pb.BatchResponse).Results[0].GetError().GetReason() == denied)
				expect("in a pipeline", caller.do("Pipeline", `{"operations":`+list+`}`).(*pb.PipelineResponse).Results[0].GetError().GetReason() == denied)
				expect("in a transaction", reasonOf(caller.try("Transaction", `{"onFailure":`+list+`}`)) == "PERMISSION_DENIED")
				expect("in a pipeline's transaction", caller.do("Pipeline", `{"transaction":{"onSuccess":`+list+`}}`).(*pb.PipelineResponse).Error.GetReason() == denied)
			}
		}
	}
	for _, method := range methods() {
		name := string(method.Name())
		if needs[name] == "" {
			t.Errorf("this test has no role for %s", name)
		}
		expectFailure(t, c.try(name, `{}`), "UNAUTHENTICATED", "a token is required")
		expectFailure(t, c.withToken("secret-of-nobody").try(name, `{}`), "UNAUTHENTICATED", "not known")
		expectRole(needs[name], name, `{}`)
	}
	expectRole("write", "HGetAll", `{"key":"k","keyExpiry":{"ttl":"1s"}}`)
	expectRole("write", "BitField", `{"key":"k","steps":[{"bits":8,"offset":0},{"bits":8,"offset":0,"set":1}]}`)
	expectRole("write", "Query", `{"queries":[{"expression":{"key":"k"},"store":"d"}]}`)
	expectRole("write", "Set", `{"key":"k","value":{"text":"secret value"}}`)
	expectRole("write", "IncrBy", `{"key":"k"}`)

	if c.health("") != serving {
		t.Error("health is not serving")
	}
	reflection := must(reflectionpb.NewServerReflectionClient(c.conn).ServerReflectionInfo(c.ctx))
	_ = reflection.Send(&reflectionpb.ServerReflectionRequest{MessageRequest: &reflectionpb.ServerReflectionRequest_ListServices{}})
	if listed := must(reflection.Recv()).GetListServicesResponse().GetService(); len(listed) != 10 {
		t.Errorf("reflection lists %v", listed)
	}
	c.conn.Close()
	process.Stop()
	if log := process.Log(); strings.Contains(log, "secret") || !strings.Contains(log, "grpc.method=HSet") {
		t.Error("the debug log holds a token or a value, or no calls")
	}
}

func TestTokensAreReloaded(t *testing.T) {
	t.Parallel()
	path := writeFile(t, filepath.Join(t.TempDir(), "tokens"), "read old")
	f := setup{options: server.Options{TokenFile: path}}.serve(t)
	f.withToken("old").do("DbSize", `{}`)
	writeFile(t, path, "read new")
	eventually(t, "the old token is refused", func() bool { return reasonOf(f.withToken("old").try("DbSize", `{}`)) == "UNAUTHENTICATED" })
	writeFile(t, path, "half-written")
	time.Sleep(1100 * time.Millisecond)
	f.withToken("new").do("DbSize", `{}`)
}

func TestBadTokenFiles(t *testing.T) {
	for text, cause := range map[string]string{
		"":                          "no token",
		"secret":                    "line 1 must be",
		"read secret\nnone secret2": "line 2 must be",
		"read secret\nadmin secret": "line 2 repeats",
		"read secreté":              "not printable ASCII",
	} {
		_, err := server.New(server.Options{TokenFile: writeFile(t, filepath.Join(t.TempDir(), "tokens"), text)})
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

// identity is a self-signed certificate, which serves as its own authority.
type identity struct{ certPEM, keyPEM string }

func newIdentity(name string) identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	return identity{
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})),
	}
}

func TestMutualTLSWithReload(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	install := func(own, trusted identity) []string {
		return []string{
			"--tls-cert", writeFile(t, filepath.Join(dir, "cert"), own.certPEM),
			"--tls-key", writeFile(t, filepath.Join(dir, "key"), own.keyPEM),
			"--tls-client-ca", writeFile(t, filepath.Join(dir, "ca"), trusted.certPEM),
		}
	}
	oldServer, oldClient, newServer, newClient := newIdentity("a"), newIdentity("b"), newIdentity("c"), newIdentity("d")
	process := ingottest.Start(t, install(oldServer, oldClient)...)
	connect := func(trusted, own identity) client {
		config := &tls.Config{RootCAs: x509.NewCertPool()}
		config.RootCAs.AppendCertsFromPEM([]byte(trusted.certPEM))
		if own != (identity{}) {
			config.Certificates = []tls.Certificate{must(tls.X509KeyPair([]byte(own.certPEM), []byte(own.keyPEM)))}
		}
		return dial(t, process.Addr, grpc.WithTransportCredentials(credentials.NewTLS(config)))
	}
	works := func(c client) bool {
		_, err := pb.NewKeysServiceClient(c.conn).DbSize(c.ctx, &pb.DbSizeRequest{})
		return err == nil
	}
	lasting := connect(oldServer, oldClient)
	if !works(lasting) || works(connect(oldServer, identity{})) || works(connect(oldServer, newClient)) || works(dial(t, process.Addr)) {
		t.Fatal("the server does not take exactly the trusted client")
	}
	install(newServer, newClient)
	eventually(t, "the new files are in use", func() bool { return works(connect(newServer, newClient)) })
	if works(connect(newServer, oldClient)) || !works(lasting) {
		t.Error("after a reload, the old client must be refused, and an open connection must last")
	}

	out, err := ingot(t, "info", "--addr", process.Addr, "--tls-ca", filepath.Join(dir, "cert"),
		"--tls-cert", writeFile(t, filepath.Join(dir, "client-cert"), newClient.certPEM), "--tls-key", writeFile(t, filepath.Join(dir, "client-key"), newClient.keyPEM))
	if err != nil || !strings.Contains(out, "always") {
		t.Error(cmp.Or(out, "no output"), err)
	}
}
