//go:build unix

package valkey_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

func TestWritesWaitForReplicas(t *testing.T) {
	t.Parallel()
	primary := valkeytest.Start(t, valkeytest.Valkey, "--appendonly", "yes", "--appendfsync", "always")
	host, port, _ := strings.Cut(primary.Addr, ":")
	replica := valkeytest.Start(t, valkeytest.Valkey, "--replicaof", host, port)
	check(t, primary.Do("SET", "first", "write").Error())
	check(t, valkeytest.Eventually(func() error { return replica.Do("GET", "first").Error() }))
	safe, hasty := serve(t, "--backend", primary.URL()), serve(t, "--backend", primary.URL()+"?confirm=none")
	if info := must(pb.NewAdminServiceClient(safe.client.Conn()).Info(t.Context(), &pb.InfoRequest{})); info.GetDurability() != "disk+replicas" {
		t.Errorf("the durability is %q", info.GetDurability())
	}

	check(t, syscall.Kill(replica.Pid(), syscall.SIGSTOP))
	hasty.expect(t, `{"setBit":{"key":"b","offset":1,"value":true}}`, `{"setBit":{"previous":false}}`)
	for _, write := range []string{
		`{"setBit":{"key":"b","offset":1,"value":true}}`, // changes nothing, but saw the unconfirmed bit
		`{"getDel":{"key":"missing"}}`,
		`{"incrBy":{"key":"n"}}`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		_, err := safe.batch.Batch(ctx, parse(t, &pb.BatchRequest{}, `{"operations":[`+write+`]}`))
		if cancel(); status.Code(err) != codes.DeadlineExceeded {
			t.Errorf("%s gave %v while the replica was stopped", write, err)
		}
	}
	safe.expect(t, `{"getBit":{"key":"b","offset":1}}`, `{"getBit":{"value":true}}`)

	importer := must(safe.client.NewImporter(t.Context(), ingot.ImportOptions{Fields: []string{"f"}}))
	check(t, importer.Add("row", "v"))
	check(t, valkeytest.Eventually(func() error { return primary.Do("HGET", "row", "f").Error() }))
	time.Sleep(200 * time.Millisecond)
	if next := importer.Summary().NextRow; next != 0 {
		t.Errorf("the next row is %d while the replica is stopped", next)
	}
	check(t, syscall.Kill(replica.Pid(), syscall.SIGCONT))
	must(importer.Close())
	if got := must(replica.Do("HGET", "row", "f").ToString()); got != "v" {
		t.Errorf("the replica has %q", got)
	}
}

// replyDropper passes connections on to a server, and cuts one off after it has sent some text.
func replyDropper(t *testing.T, server, text string) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	var dropped atomic.Bool
	relay := func(client net.Conn) {
		defer client.Close()
		upstream, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		defer upstream.Close()
		go func() { _, _ = io.Copy(client, upstream) }()
		for buffer := make([]byte, 64<<10); err == nil; {
			var n int
			if n, err = client.Read(buffer); bytes.Contains(buffer[:n], []byte(text)) && !dropped.Swap(true) {
				client.Close()
			}
			_, _ = upstream.Write(buffer[:n])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

func TestAWriteWhoseReplyIsLostIsNotSentAgain(t *testing.T) {
	t.Parallel()
	node := valkeytest.Start(t, valkeytest.Valkey)
	f := serve(t, "--backend", "valkey://"+replyDropper(t, node.Addr, "INCRBY"))
	f.expect(t, `{"incrBy":{"key":"n"}}`, `{"error":{"reason":"ERROR_REASON_OUTCOME_UNKNOWN"}}`)
	check(t, valkeytest.Eventually(func() error { return node.Do("GET", "n").Error() }))
	f.expect(t, `{"incrBy":{"key":"n"}}`, `{"incrBy":{"value":2}}`)
}

func TestAFullServerRefusesGrowthButDeletes(t *testing.T) {
	t.Parallel()
	node := valkeytest.Start(t, valkeytest.Valkey, "--appendonly", "yes", "--appendfsync", "always")
	f := serve(t, "--backend", node.URL())
	for _, key := range []string{"a", "b", "c"} {
		check(t, node.Do("HSET", key, "f", "v").Error())
	}
	check(t, node.Do("CONFIG", "SET", "maxmemory", "1").Error())
	const full = `{"error":{"reason":"ERROR_REASON_OUT_OF_MEMORY"}}`
	f.expect(t, `{"incrBy":{"key":"n"}}, {"incrBy":{"key":"n","bounds":{}}}, {"incrBy":{"key":"n","expiry":{"ttl":"9s"}}}`, full+","+full+","+full)
	f.expect(t, `{"delKeys":{"keys":["a"]}}, {"hGetDel":{"key":"b","fields":["f"]}}`, `{"delKeys":{"deleted":1}}, {"hGetDel":{"values":[{"text":"v"}]}}`)
	must(f.client.Import(t.Context(), ingot.ImportOptions{Fields: []string{"f"}}, func(im *ingot.Importer) error { return im.Delete("c") }))
	if _, err := f.client.Import(t.Context(), ingot.ImportOptions{Fields: []string{"f"}}, func(im *ingot.Importer) error { return im.Add("d", "v") }); err == nil {
		t.Error("a row went into a full server")
	}
	f.expect(t, `{"dbSize":{}}`, `{"dbSize":{"count":0}}`)
}

func TestUnsweptFieldsNeverComeBack(t *testing.T) {
	t.Parallel()
	for _, server := range []string{valkeytest.Redis, valkeytest.Valkey} {
		node := valkeytest.Start(t, server, "--enable-debug-command", "local")
		f := serve(t, "--backend", node.URL())
		check(t, node.Do("DEBUG", "SET-ACTIVE-EXPIRE", "0").Error())
		for _, key := range []string{"expire", "session", "insert"} {
			f.expect(t, `{"hSet":{"key":"`+key+`","fields":[{"name":"f","text":"old"}],"fieldExpiry":{"ttl":"0.02s"}}}`, `{"hSet":{"added":1}}`)
		}
		time.Sleep(30 * time.Millisecond)
		must(f.client.Import(t.Context(), ingot.ImportOptions{Fields: []string{"g"}, Mode: ingot.Insert}, func(im *ingot.Importer) error {
			return im.Add("insert", "new")
		}))
		f.expect(t, `{"hExpire":{"key":"expire","fields":["f"],"fieldExpiry":{"ttl":"9s"}}}, {"hGetAll":{"key":"insert"}},
			{"hSet":{"key":"session","fields":[{"name":"g","text":"new"}],"ifKeyExists":true}}`,
			`{"hExpire":{"outcomes":["EXPIRE_OUTCOME_MISSING"]}}, {"hGetAll":{"fields":[{"name":"g","text":"new"}]}}, {"hSet":{"added":0,"written":false}}`)
	}
}
