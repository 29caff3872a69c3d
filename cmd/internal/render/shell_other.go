//go:build !windows

package render

func userShell() shell { return posix }
