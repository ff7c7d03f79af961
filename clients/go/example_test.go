package ingot_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
)

var ctx = context.Background()

func Example() {
	client, err := ingot.Dial(addr) // Such as "127.0.0.1:7379".
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()

	if _, err := client.HSet(ctx, "user:1", "name", "Alice", "age", "30"); err != nil {
		log.Panic(err)
	}
	name, err := client.HGet(ctx, "user:1", "name") // Nil when missing.
	fmt.Println(name, err)

	_, err = client.IncrBy(ctx, "user:1", 1)
	fmt.Println(errors.Is(err, ingot.ErrWrongType))
	// Output:
	// Alice <nil>
	// true
}

func ExampleClient_Import() {
	users := [][]string{{"user:2", "bob", "25"}, {"user:3", "carol", "42"}}
	options := ingot.ImportOptions{
		Fields: []string{"name", "age"},
		ID:     "users-2027-01-02", // With an ID the import outlives a restart of the server.
	}
	summary, err := client.Import(ctx, options, func(importer *ingot.Importer) error {
		for _, user := range users {
			if err := importer.Add(user[0], user[1:]...); err != nil {
				return err
			}
		}
		return nil
	})
	fmt.Println(summary.Written, err)
	// Output: 2 <nil>
}

// Commit a queue's offset only after Flush. After a crash some rows apply twice, but none is lost.
func ExampleImporter_Flush() {
	type message struct{ key, status string }
	polls := [][]message{{{"order:1", "paid"}, {"order:2", "paid"}}, {{"order:1", "sent"}}}
	commit := func(messages []message) error {
		_, err := fmt.Println("committed", len(messages))
		return err
	}

	options := ingot.ImportOptions{Fields: []string{"status"}, Mode: ingot.Merge}
	_, err := client.Import(ctx, options, func(importer *ingot.Importer) error {
		for _, messages := range polls {
			for _, m := range messages {
				if err := importer.Add(m.key, m.status); err != nil {
					return err
				}
			}
			if err := importer.Flush(ctx); err != nil { // Returns once the rows are durable.
				return err
			}
			if err := commit(messages); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		log.Panic(err)
	}
	// Output:
	// committed 2
	// committed 1
}

func ExampleClient_Run() {
	var batch ingot.Batch
	batch.SetBit("visitors", 1042, true)
	visitors := batch.BitCount("visitors")
	if err := client.Run(ctx, &batch); err != nil {
		log.Panic(err)
	}
	fmt.Println(visitors.Value())
	// Output: 1
}

func ExampleClient_Transact() {
	if err := client.Set(ctx, "stock", "1"); err != nil {
		log.Panic(err)
	}
	var sell ingot.Batch
	left := sell.IncrBy("stock", -1)
	sold, err := client.Transact(ctx, ingot.Transaction{
		If:   []ingot.Guard{ingot.Key("stock").Integer(ingot.Greater, 0)},
		Then: &sell,
	})
	fmt.Println(sold, left.Value(), err)
	// Output: true 0 <nil>
}

func ExampleClient_Scan() {
	if err := client.Set(ctx, "page:home", "<html>"); err != nil {
		log.Panic(err)
	}
	for key, err := range client.Scan(ctx, "page:*", ingot.TypeAny) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(key)
	}
	// Output: page:home
}

func ExampleTryLock() {
	lock, err := ingot.TryLock(ctx, "lock:report", 30*time.Second, client) // Several clients make it Redlock.
	if err != nil {
		log.Panic(err)
	}
	work, cancel := context.WithDeadline(ctx, lock.Until())
	defer cancel()
	fmt.Println(client.Set(work, "report", "done"), lock.Unlock(ctx))
	// Output: <nil> <nil>
}

func ExampleClient_AllowSliding() {
	for range 3 {
		allowance, err := client.AllowSliding(ctx, "limit:alice", 2, time.Minute) // Or AllowFixed.
		fmt.Println(allowance.Allowed, allowance.Remaining, err)
	}
	// Output:
	// true 1 <nil>
	// true 0 <nil>
	// false 0 <nil>
}
