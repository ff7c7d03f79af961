package export

import "testing"

func TestDisarm(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", "＝1+1": "'＝1+1",
		"  =1": "'  =1", "\x00=1": "'\x00=1", "\t=1": "\t'=1", "\r\n=1": "\r\n'=1",
		"a;=1;=2": "a;'=1;'=2", `a;"=1`: `a;'"=1`, "a\n\t @x": "a\n\t' @x", "-1\n=2": "'-1\n'=2",
		"-5": "-5", "+1.5e-3": "+1.5e-3", "a@example.com": "a@example.com", "2027-01-02": "2027-01-02", "": "",
	} {
		if got := string(disarm([]byte(cell))); got != want {
			t.Errorf("disarm(%q) = %q, want %q", cell, got, want)
		}
	}
}

func TestEscapeControls(t *testing.T) {
	got := string(escapeControls([]byte("é\x1b[2J\u009b\xff\r\t\n")))
	if want := `é\x1b[2J\u009b\xff\r` + "\t\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
