package valkey_test

import (
	"errors"
	"strings"
	"testing"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

func TestAnExportDropsNoHashSilently(t *testing.T) {
	t.Parallel()
	node := valkeytest.Start(t, valkeytest.Valkey)
	check(t, node.Do("HSET", "odd", "name", "alice", strings.Repeat("n", backend.MaxNameBytes+1), "v").Error())
	f := serve(t, "--backend", node.URL())
	export := func(fields ...string) (count int, err error) {
		for rows, err := range f.client.ExportRows(t.Context(), ingot.ExportOptions{Fields: fields}) {
			if err != nil {
				return count, err
			}
			count += rows.Len()
		}
		return count, nil
	}
	if _, err := export(); !errors.Is(err, ingot.ErrLimitExceeded) || !strings.Contains(err.Error(), `"odd"`) {
		t.Errorf("got error %v, want one that names the key", err)
	}
	if count, err := export("name"); count != 1 || err != nil {
		t.Errorf("got %d rows and error %v for one field, want the row", count, err)
	}
}
