package ingot_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/ingottest"
)

// scenarioValue is a value in any of the scenario's spellings.
type scenarioValue []byte

func (v *scenarioValue) UnmarshalJSON(data []byte) (err error) {
	var text string
	var form struct {
		Hex, Repeat string
		Times       int
	}
	switch {
	case string(data) == "null":
		*v = nil
	case json.Unmarshal(data, &text) == nil:
		*v = []byte(text)
	default:
		if err = json.Unmarshal(data, &form); err == nil {
			*v, err = hex.DecodeString(form.Hex)
			*v = append(*v, strings.Repeat(form.Repeat, form.Times)...)
		}
	}
	return err
}

type scenarioStep struct {
	Op, Key, Field, Match, ImportID string
	Keys                            []string
	Value                           scenarioValue
	Fields, Want                    json.RawMessage
	By                              int64 `json:",string"`
	TTLMs, MaxRejects               int64
	Offset                          uint64
	Bit, IfMissing                  bool
	Error                           ingot.Reason
	Rows                            []scenarioRows
	Rejects                         *scenarioRejects
}

type scenarioRows struct {
	Key                          string
	Values                       []scenarioValue
	Count                        int
	Delete, Flush, RestartServer bool
}

type scenarioRejects struct {
	Count int
	First struct {
		Row         uint64
		Key, Reason string
	}
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	check(t, decoder.Decode(&value))
	return value
}

func TestScenario(t *testing.T) {
	scenario := decode[struct {
		About []string
		Cases []struct {
			Name  string
			Steps []scenarioStep
		}
	}](t, got(os.ReadFile("../scenario.json")).ok(t))
	for _, scene := range scenario.Cases {
		t.Run(scene.Name, func(t *testing.T) {
			server, c := start(t)
			for i, step := range scene.Steps {
				t.Logf("step %d: %s", i, step.Op)
				step.run(t, server, c)
			}
		})
	}
}

// expect compares an outcome with the step's. Want is the type that its JSON decodes to.
func expect[Want any](t *testing.T, s scenarioStep, value Want, err error) {
	t.Helper()
	if s.Error != "" {
		fails(t, err, s.Error)
		return
	}
	got(value, err).is(t, decode[Want](t, s.Want))
}

func (s scenarioStep) run(t *testing.T, server *ingottest.Process, c *ingot.Client) {
	switch ctx := t.Context(); s.Op {
	case "set":
		var options ingot.SetOptions
		if s.TTLMs != 0 {
			options.Expiry = ingot.TTL(time.Duration(s.TTLMs) * time.Millisecond)
		}
		if s.IfMissing {
			options.Condition = ingot.IfMissing()
		}
		result, err := c.SetWith(ctx, s.Key, string(s.Value), options)
		expect(t, s, result.Written, err)
	case "get":
		value, err := c.Get(ctx, s.Key)
		expect(t, s, scenarioValue(value), err)
	case "hset":
		var pairs []string
		for name, value := range decode[map[string]scenarioValue](t, s.Fields) {
			pairs = append(pairs, name, string(value))
		}
		added, err := c.HSet(ctx, s.Key, pairs...)
		expect(t, s, added, err)
	case "hget":
		value, err := c.HGet(ctx, s.Key, s.Field)
		expect(t, s, scenarioValue(value), err)
	case "hmget":
		values, err := c.HMGet(ctx, s.Key, decode[[]string](t, s.Fields)...)
		var converted []scenarioValue
		for _, value := range values {
			converted = append(converted, scenarioValue(value))
		}
		expect(t, s, converted, err)
	case "hgetall":
		fields, err := c.HGetAll(ctx, s.Key)
		converted := map[string]scenarioValue{}
		for name, value := range fields {
			converted[name] = []byte(value)
		}
		expect(t, s, converted, err)
	case "incrby":
		sum, err := c.IncrBy(ctx, s.Key, s.By)
		expect(t, s, strconv.FormatInt(sum, 10), err)
	case "setbit":
		previous, err := c.SetBit(ctx, s.Key, s.Offset, s.Bit)
		expect(t, s, previous, err)
	case "bitcount":
		count, err := c.BitCount(ctx, s.Key)
		expect(t, s, count, err)
	case "ttl":
		lifetime, err := c.TTL(ctx, s.Key)
		states := map[[2]bool]string{{false, false}: "missing", {true, false}: "persistent", {true, true}: "expiring"}
		expect(t, s, states[[2]bool{lifetime.Exists, lifetime.Expires}], err)
	case "del":
		count, err := c.Del(ctx, s.Keys...)
		expect(t, s, count, err)
	case "dbsize":
		count, err := c.DBSize(ctx)
		expect(t, s, count, err)
	case "scan":
		keys, err := collect(c.Scan(ctx, s.Match, ingot.TypeAny))
		slices.Sort(keys)
		expect(t, s, append([]string{}, keys...), err)
	case "import":
		s.runImport(t, server, c)
	default:
		t.Fatalf("unknown op %q", s.Op)
	}
}

func (s scenarioStep) runImport(t *testing.T, server *ingottest.Process, c *ingot.Client) {
	var rejects scenarioRejects
	options := ingot.ImportOptions{Fields: decode[[]string](t, s.Fields), ID: s.ImportID, MaxRejects: s.MaxRejects}
	options.OnReject = func(r ingot.Reject) error {
		if rejects.Count++; rejects.Count == 1 {
			rejects.First.Row, rejects.First.Key = r.Row, r.Key
			rejects.First.Reason = strings.TrimPrefix(fmt.Sprint(r.Reason), "REJECT_REASON_")
		}
		return nil
	}
	summary, err := c.Import(t.Context(), options, func(importer *ingot.Importer) error {
		for _, rows := range s.Rows {
			if err := rows.feed(t.Context(), server, importer); err != nil {
				return err
			}
		}
		return nil
	})
	if s.Error != "" {
		fails(t, err, s.Error)
	} else {
		check(t, err)
	}
	if s.Rejects != nil {
		same(t, rejects, *s.Rejects)
	}
	if s.Want != nil {
		counts := map[string]uint64{"written": summary.Written, "deleted": summary.Deleted, "rejected": summary.Rejected, "nextRow": summary.NextRow}
		for name, want := range decode[map[string]uint64](t, s.Want) {
			same(t, fmt.Sprint(name, counts[name]), fmt.Sprint(name, want))
		}
	}
}

func (r scenarioRows) feed(ctx context.Context, server *ingottest.Process, importer *ingot.Importer) error {
	switch {
	case r.Flush:
		return importer.Flush(ctx)
	case r.Delete:
		return importer.Delete(r.Key)
	case r.RestartServer:
		server.Kill()
		server.Restart()
		return nil
	}
	for i := range max(r.Count, 1) {
		row := ingot.Row{Key: strings.ReplaceAll(r.Key, "#", strconv.Itoa(i))}
		for _, value := range r.Values {
			if len(value) > 0 {
				value = bytes.ReplaceAll(value, []byte("#"), []byte(strconv.Itoa(i)))
			}
			row.Values = append(row.Values, value)
		}
		if err := importer.AddRow(row); err != nil {
			return err
		}
	}
	return nil
}
