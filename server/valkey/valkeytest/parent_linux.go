package valkeytest

import (
	"os/exec"
	"syscall"
)

// endWithParent keeps a test that crashes from leaving its servers behind.
func endWithParent(process *exec.Cmd) {
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
