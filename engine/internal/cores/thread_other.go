//go:build !linux

package cores

func leaveCore() {}

func yieldCore() {}
