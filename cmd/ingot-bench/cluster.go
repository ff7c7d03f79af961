package main

import (
	"crypto/sha1"
	"fmt"

	"github.com/valkey-io/valkey-go"

	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

func init() {
	register("cluster/narrow", func(b *bench) { benchCluster(b, narrow.slice(0, b.scaled(500_000))) })
	register("cluster/wide", func(b *bench) { benchCluster(b, wide.slice(0, b.scaled(300_000))) })
}

// replaceScript is the least that replaces a hash atomically and leaves a key of another type alone,
// which is what an imported row promises.
const replaceScript = `local kind = redis.call('TYPE', KEYS[1]).ok
if kind == 'hash' then redis.call('UNLINK', KEYS[1]) elseif kind ~= 'none' then return 0 end
redis.call('HSET', KEYS[1], unpack(ARGV))
return 1`

var replaceDigest = fmt.Sprintf("%x", sha1.Sum([]byte(replaceScript)))

// A replacer appends the commands that replace one hash.
type replacer func(build valkey.Builder, commands []valkey.Completed, key string, pairs []string) []valkey.Completed

func replaceByScript(build valkey.Builder, commands []valkey.Completed, key string, pairs []string) []valkey.Completed {
	return append(commands, build.Evalsha().Sha1(replaceDigest).Numkeys(1).Key(key).Arg(pairs...).Build())
}

// replaceByMulti overwrites a key of any type.
func replaceByMulti(build valkey.Builder, commands []valkey.Completed, key string, pairs []string) []valkey.Completed {
	return append(commands, build.Multi().Build(), build.Unlink().Key(key).Build(),
		build.Arbitrary("HSET", key).Args(pairs...).Build(), build.Exec().Build())
}

// benchCluster compares `ingot import` through one front with valkey-go writing straight into a
// cluster of three primaries and three replicas. Both wait for the disks of primaries and replicas.
func benchCluster(b *bench, t table) {
	rate := b.line("rate", rowsPerSecond, atLeast(0.6))
	start := func() (*valkeytest.Cluster, *server) {
		cluster := must(valkeytest.NewCluster(b.peerBinary(valkeySide), b.tempDir(), append([]string{"--auto-aof-rewrite-percentage", "0"}, forWrites.peer...)...))
		b.cleanup(cluster.Close)
		return cluster, b.start(ingotSide, mode{}, "--backend", cluster.URL())
	}
	direct := func(name string, replace replacer) func() {
		return func() {
			cluster, front := start()
			rate.add(name, float64(t.rows)/seconds(func() { loadCluster(b, cluster, t, replace) }))
			front.verify(t)
		}
	}
	b.repeat(func() {
		_, front := start()
		rate.add(ingotSide, front.load(t))
		front.verify(t)
	}, direct("valkey-go, script", replaceByScript), direct("valkey-go, MULTI", replaceByMulti))
}

// loadCluster has several workers each pipeline its share of the rows to the primaries, a batch at a
// time, with the confirmations at the end of each pipeline.
func loadCluster(b *bench, cluster *valkeytest.Cluster, t table, replace replacer) {
	const workers, batchRows = 3, 10_000
	parallel(workers, func(worker int) {
		var clients []valkey.Client
		for _, addr := range cluster.Addrs() {
			options := peerOptions(addr)
			options.DisableAutoPipelining = true
			client := must(valkey.NewClient(options))
			defer client.Close()
			check(client.Do(b.ctx, client.B().ScriptLoad().Script(replaceScript).Build()).Error())
			clients = append(clients, client)
		}
		build := clients[0].B()
		pipelines := make([][]valkey.Completed, len(clients))
		var r row
		var pairs []string
		for first := worker * batchRows; first < t.rows; first += workers * batchRows {
			for i := first; i < min(first+batchRows, t.rows); i++ {
				t.read(&r, t.first+i)
				pairs = pairs[:0]
				for field, name := range t.fields {
					pairs = append(pairs, name, string(r.cell(field)))
				}
				key := t.key(&r)
				owner := valkeytest.FirstOwner(key)
				pipelines[owner] = replace(build, pipelines[owner], key, pairs)
			}
			parallel(len(clients), func(owner int) {
				results := clients[owner].DoMulti(b.ctx, append(pipelines[owner],
					build.Arbitrary("WAIT", "1", "0").Build(), build.Arbitrary("WAITAOF", "1", "1", "0").Build())...)
				for _, result := range results {
					check(result.Error())
				}
				pipelines[owner] = pipelines[owner][:0]
			})
		}
	})
}
