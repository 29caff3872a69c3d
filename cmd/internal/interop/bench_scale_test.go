//go:build interop

package interop

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const replayPackage = "mcpcall/cmd/internal/interop/bench/replay"

// recording returns a folder from which replay serves count tools.
func recording(b *testing.B, count int) string {
	const tool = `{"name":"search_%d",` +
		`"description":"Find the notes of shelf %[1]d that contain a phrase. Returns snippets with their paths.",` +
		`"inputSchema":{"type":"object","properties":{` +
		`"phrase":{"type":"string","description":"What to look for."},` +
		`"order":{"type":"string","enum":["newest","best"]},` +
		`"limit":{"type":"integer","minimum":1,"default":20}},"required":["phrase"]},` +
		`"annotations":{"readOnlyHint":true}}`
	const discovery = `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`
	tools := make([]string, count)
	for i := range tools {
		// 7919 is a prime, so each number comes once, and out of order.
		tools[i] = fmt.Sprintf(tool, i*7919%count)
	}
	dir := b.TempDir()
	writeFile(b, filepath.Join(dir, "server/discover"), discovery)
	writeFile(b, filepath.Join(dir, "tools/list"), `{"tools":[`+strings.Join(tools, ",")+"]}")
	return dir
}

// BenchmarkScale sets a server with 50,000 tools against one with 5,000. Each
// lock is a first one, and each check finds no change.
func BenchmarkScale(b *testing.B) {
	bin := build(b, "mcpcall", replayPackage)
	mcpcall := filepath.Join(bin, "mcpcall")
	emptyHome(b)
	var lists, locks, checks []contender
	for _, count := range []int{5_000, 50_000} {
		name := strconv.Itoa(count/1000) + "k"
		dir := recording(b, count)
		target := []string{"--", filepath.Join(bin, "replay"), dir}
		total := fmt.Sprintf("%d tools", count)
		with := func(verb, lock string) []string {
			return slices.Concat([]string{mcpcall, verb, "--lock", filepath.Join(dir, lock)}, target)
		}
		timeCommand(b, with("lock", "approved.json"), total)
		afresh := []string{"sh", "-c", `rm -f "$0" && exec "$@"`, filepath.Join(dir, "first.json")}
		list := append([]string{mcpcall}, target...)
		firstLock := slices.Concat(afresh, with("lock", "first.json"))
		lists = append(lists, contender{name: name, command: list, want: total})
		locks = append(locks, contender{name: name, command: firstLock, want: total})
		checks = append(checks, contender{name: name, command: with("check", "approved.json"), want: total})
	}
	b.Run("list", func(b *testing.B) { compare(b, lists...) })
	b.Run("lock", func(b *testing.B) { compare(b, locks...) })
	b.Run("check", func(b *testing.B) { compare(b, checks...) })
}
