//go:build !linux

package cores

func currentCore() int { return 0 }

func leaveCore() {}

func yieldCore() {}
