package sockets

import (
	"net/netip"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Listeners returns every address and port that a TCP socket listens on.
func Listeners() ([]netip.AddrPort, error) {
	ipv4, err := listenersOf(windows.AF_INET, windowsIPv4)
	if err != nil {
		return nil, err
	}
	ipv6, err := listenersOf(windows.AF_INET6, windowsIPv6)
	return append(ipv4, ipv6...), err
}

func listenersOf(family uintptr, layout windowsRow) ([]netip.AddrPort, error) {
	const ownerPIDListener = 3 // TCP_TABLE_OWNER_PID_LISTENER
	const maxAttempts = 5      // the table may grow between two calls
	getTable := windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")
	if err := getTable.Find(); err != nil {
		return nil, err
	}
	size := uint32(16 << 10)
	for attempt := 1; ; attempt++ {
		table := make([]byte, size)
		status, _, _ := getTable.Call(
			uintptr(unsafe.Pointer(&table[0])),
			uintptr(unsafe.Pointer(&size)),
			0, // unsorted
			family,
			ownerPIDListener,
			0, // reserved
		)
		if status == 0 {
			return parseWindows(table, layout)
		}
		err := windows.Errno(status)
		if err != windows.ERROR_INSUFFICIENT_BUFFER || attempt == maxAttempts {
			return nil, err
		}
	}
}
