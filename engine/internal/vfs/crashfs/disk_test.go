package crashfs

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"syscall"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// outcomes lists what a scenario leaves behind under many seeds.
func outcomes(scenario func(seed uint64) string) []string {
	seen := map[string]bool{}
	for seed := range uint64(300) {
		seen[scenario(seed)] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

func TestPowerCutKeepsAnySubsetOfSectors(t *testing.T) {
	got := outcomes(func(seed uint64) string {
		disk := New(seed, map[string][]byte{"f": bytes.Repeat([]byte("o"), 3*sectorBytes)})
		f, err := disk.Dir().Open("f", true)
		must(t, err)
		_, err = f.WriteAt([]byte("s"), 0)
		must(t, err, f.Sync())
		_, err = f.WriteAt(bytes.Repeat([]byte("n"), 2*sectorBytes), sectorBytes)
		must(t, err)
		disk.CutPower()
		if err := f.Sync(); !errors.Is(err, ErrGone) {
			t.Fatalf("Sync after the cut: %v", err)
		}
		data := disk.Files()["f"]
		return string([]byte{data[0], data[sectorBytes], data[2*sectorBytes]})
	})
	if want := []string{"snn", "sno", "son", "soo"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPowerCutKeepsAnySubsetOfNameChanges(t *testing.T) {
	got := outcomes(func(seed uint64) string {
		disk := New(seed, map[string][]byte{"a": nil, "x": nil})
		dir := disk.Dir()
		must(t, dir.Rename("a", "b"), dir.Remove("x"))
		disk.CutPower()
		return fmt.Sprint(slices.Sorted(maps.Keys(disk.Files())))
	})
	if want := []string{"[a x]", "[a]", "[b x]", "[b]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecondSyncDoesNotSaveWhatTheFirstDropped(t *testing.T) {
	got := outcomes(func(seed uint64) string {
		disk := New(seed, map[string][]byte{"f": []byte("old")})
		f, err := disk.Dir().Open("f", true)
		must(t, err)
		_, err = f.WriteAt([]byte("new"), 0)
		disk.SetHook(func(Op, string) error { return syscall.EIO })
		failure := f.Sync()
		disk.SetHook(nil)
		must(t, err, f.Sync())
		before := disk.Files()["f"]
		disk.CutPower()
		return fmt.Sprintf("%v %s %s", errors.Is(failure, syscall.EIO), before, disk.Files()["f"])
	})
	if want := []string{"true new new", "true new old"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
