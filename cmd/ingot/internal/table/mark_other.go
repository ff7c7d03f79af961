//go:build !amd64

package table

var mark = markPortably
