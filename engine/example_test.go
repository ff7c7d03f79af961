package engine_test

import (
	"context"
	"fmt"
	"os"

	"github.com/ingotdb/ingot/engine"
)

// A program can embed the store, with no server.
func Example() {
	dir, err := os.MkdirTemp("", "ingot")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	store, err := engine.Open(engine.Options{Dir: dir})
	if err != nil {
		panic(err)
	}
	defer store.Close()

	// Both commands are isolated from others, and are recovered together or not at all.
	var visits int64
	commit, err := store.Update([]string{"user:1", "visits"}, func(tx *engine.Tx) (err error) {
		if _, _, err = tx.HSet("user:1", []engine.Field{{Name: "name", Value: []byte("Alice")}}, engine.HSetOptions{}); err == nil {
			visits, _, err = tx.IncrBy("visits", 1, nil, engine.CounterExpiry{})
		}
		return err
	})
	if err == nil {
		err = commit.Wait(context.Background()) // Now they are on disk.
	}
	if err != nil {
		panic(err)
	}

	_, err = store.View([]string{"user:1"}, func(tx *engine.Tx) error {
		name, err := tx.HGet("user:1", "name")
		fmt.Println(string(name), visits)
		return err
	})
	if err != nil {
		panic(err)
	}
	// Output: Alice 1
}
