//go:build !linux

package transport

import "os"

func unreadBytes(*os.File) (count int, known bool) { return 0, false }

// AdoptOrphans does nothing on this system. On Linux, stop ends descendants
// that left a server's process group.
func AdoptOrphans() (stop func()) { return func() {} }

func hasNoReader(*os.File) bool { return false }
