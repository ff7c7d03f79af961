package ingot_test

import (
	"errors"
	"fmt"
	"log"
	"reflect"
	"testing"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/ingottest"
)

// addr is a server that the examples share, and client a connection to it.
var (
	addr   string
	client *ingot.Client
)

// wholeRun stands in for a test that lasts as long as the test binary.
type wholeRun struct {
	testing.TB
	cleanups []func()
}

func (*wholeRun) Helper()                           {}
func (*wholeRun) Failed() bool                      { return false }
func (*wholeRun) Fatal(args ...any)                 { log.Panic(args...) }
func (*wholeRun) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (w *wholeRun) Cleanup(f func())                { w.cleanups = append(w.cleanups, f) }

func TestMain(m *testing.M) {
	run := &wholeRun{}
	defer func() {
		for _, cleanup := range run.cleanups {
			cleanup()
		}
	}()
	addr = ingottest.Start(run, "--memory-only").Addr
	client = dial(run, addr)
	m.Run()
}

func dial(t testing.TB, addr string, options ...ingot.Option) *ingot.Client {
	t.Helper()
	c, err := ingot.Dial(addr, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func start(t testing.TB, flags ...string) (*ingottest.Process, *ingot.Client) {
	t.Helper()
	server := ingottest.Start(t, flags...)
	return server, dial(t, server.Addr)
}

// outcome is what a call returned.
type outcome[T any] struct {
	value T
	err   error
}

func got[T any](value T, err error) outcome[T] { return outcome[T]{value, err} }

func (o outcome[T]) ok(t testing.TB) T {
	t.Helper()
	check(t, o.err)
	return o.value
}

func (o outcome[T]) is(t testing.TB, want T) {
	t.Helper()
	same(t, o.ok(t), want)
}

func (o outcome[T]) fails(t testing.TB, want error) {
	t.Helper()
	fails(t, o.err, want)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.500s, want %.500s", fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

func collect[T any](items func(func(T, error) bool)) (all []T, err error) {
	for item, err := range items {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}
