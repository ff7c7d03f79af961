package valkey

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestURLsAreRead(t *testing.T) {
	for url, want := range map[string]config{
		"valkey://a":                          {addrs: []string{"a:6379"}, confirm: "disk"},
		"redis://a:1,[::1]:2,b/?confirm=none": {addrs: []string{"a:1", "[::1]:2", "b:6379"}, confirm: "none"},
		"valkey://me:p@/s?#%25@a:1/3":         {addrs: []string{"a:1"}, username: "me", password: "p@/s?#%", database: 3, confirm: "disk"},
	} {
		got, err := parseURL(url)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(config{})); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", url, err, diff)
		}
	}
}

func TestBadURLsAreRefusedWithoutThePassword(t *testing.T) {
	for _, url := range []string{
		"", ":hunter2@a", "http://:hunter2@a", "valkey://", "valkey://hunter2@a", "valkey://me:hunter2", "valkey://:hunter2%@a",
		"valkey://:hunter2@a,", "valkey://a/hunter2", "valkey://a?password=hunter2", "valkey://a?confirm=hunter2",
		"valkey://:hunter2@a?ca=ca.pem", "valkeys://:hunter2@a?ca=absent.pem", "valkeys://:hunter2@a?cert=absent.pem",
	} {
		if _, err := parseURL(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got error %v", url, err)
		}
	}
}
