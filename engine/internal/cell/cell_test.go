package cell

import (
	"bytes"
	"strings"
	"testing"
)

func TestEncodingIsTheDocumentedOne(t *testing.T) {
	for value, want := range map[string]string{
		"":                       "\x00",
		"abc":                    "\x03abc",
		"0":                      "\x80",
		"99":                     "\xe3",
		"100":                    "\xe4\x64",
		"65536":                  "\xe6\x00\x00\x01",
		"9999999999999999999":    "\xeb\xff\xff\xe7\x89\x04\x23\xc7\x8a",
		"18446744073709551616":   "\x1418446744073709551616",
		"0043":                   "\x040043",
		"-1":                     "\x02-1",
		strings.Repeat("x", 128): "\xec\x80\x01" + strings.Repeat("x", 128),
	} {
		if got := AppendValue(nil, []byte(value)); string(got) != want {
			t.Errorf("%q is encoded as %q, want %q", value, got, want)
		}
	}
}

func FuzzValuesReadBack(f *testing.F) {
	for _, value := range []string{"", "0", "00", "7", "1e3", "255", "256", "12a45", "4294967296", strings.Repeat("9", 200)} {
		f.Add([]byte(value), uint64(len(value))<<38)
	}
	f.Fuzz(func(t *testing.T, value []byte, deadline uint64) {
		deadlineMs := int64(deadline % (1 << 46))
		data := AppendNull(AppendValue(AppendDeadline(nil, deadlineMs), value))
		c, gotDeadline, rest := Cut(data)
		if got := c.Value(new(Digits)); !bytes.Equal(got, value) || gotDeadline != deadlineMs {
			t.Fatalf("%q until %d read back as %q until %d", value, deadlineMs, got, gotDeadline)
		}
		if c, _, rest := Cut(rest); c != nil || len(rest) != 0 {
			t.Fatalf("the null after %q read back as %q, leaving %q", value, c, rest)
		}
	})
}
