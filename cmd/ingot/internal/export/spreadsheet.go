package export

import (
	"bytes"
	"regexp"
)

const formulaSigns = "=+-@＝＋－＠"

var (
	// A spreadsheet set to another delimiter starts a new cell after a semicolon, tab or line break,
	// whatever the quotes. Some also skip blanks, control characters and quotes before a formula's sign.
	formulaStart = regexp.MustCompile(`(^|[;\t\r\n])[\pZ\pC"]*[=+\-@＝＋－＠]`)
	signedNumber = regexp.MustCompile(`^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
)

// disarm puts an apostrophe wherever a spreadsheet could begin to read a formula.
func disarm(cell []byte) []byte {
	if !bytes.ContainsAny(cell, formulaSigns) || signedNumber.Match(cell) {
		return cell
	}
	return formulaStart.ReplaceAllFunc(cell, func(match []byte) []byte {
		at := bytes.LastIndexAny(match, ";\t\r\n") + 1
		return bytes.Join([][]byte{match[:at], match[at:]}, []byte{'\''})
	})
}
