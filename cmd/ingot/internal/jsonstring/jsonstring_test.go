package jsonstring

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestASCIIIsSpelledAsByEncodingJSON(t *testing.T) {
	for b := range byte(utf8.RuneSelf) {
		text := []byte{'a', b, 'z'}
		var want strings.Builder
		encoder := json.NewEncoder(&want)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(string(text)); err != nil {
			t.Fatal(err)
		}
		got := string(Append(nil, text))
		if got+"\n" != want.String() || IsPlain(text) != (len(got) == len(text)+2) {
			t.Errorf("got %s and plain %t, want %s", got, IsPlain(text), &want)
		}
	}
}

func TestOtherBytesStay(t *testing.T) {
	const text = "é\xff\u2028"
	if got := string(AppendEscaped(nil, []byte(text))); got != text || IsPlain([]byte(text)) {
		t.Errorf("got %q and plain %t for %q", got, IsPlain([]byte(text)), text)
	}
}
