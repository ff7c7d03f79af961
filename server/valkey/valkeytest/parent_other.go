//go:build !linux

package valkeytest

import "os/exec"

func endWithParent(*exec.Cmd) {}
